// A framework's own answer gives the verdict, and its files give the cause.
#pragma once

#include "packages/rules/package_check.hpp"

namespace gpuprobe::packages {

/// Makes the answer one of the facts about `check`, which is in `all`. `hosts` are the GPUs that
/// this machine can use.
void take_answer(PackageCheck& check, const FrameworkAnswer& answer,
                 const std::vector<PackageCheck>& all, const Hosts& hosts);

}  // namespace gpuprobe::packages
