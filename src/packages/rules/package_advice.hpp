// Which build of a package would run.
#pragma once

#include "binary/rules/advice.hpp"
#include "packages/package.hpp"

namespace gpuprobe::packages {

/// For a `package` that was built with `toolkit`. Empty where the advice for any file will do.
std::string package_advice(const Package& package, const Version& toolkit,
                           const Complaint& complaint, const Gpus& working);

}  // namespace gpuprobe::packages
