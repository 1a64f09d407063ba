// Finds the files in what a user names, and reports on them.
#pragma once

#include "fleet/module.hpp"
#include "images/module.hpp"
#include "kernels/module.hpp"
#include "machine/module.hpp"
#include "packages/module.hpp"

namespace gpuprobe::check {
using namespace fleet;
using namespace images;
using namespace kernels;
using namespace machine;
using namespace packages;
}  // namespace gpuprobe::check
