// What `arch` and `header` share.
#pragma once

#include "build/configure.hpp"
#include "cli/commands.hpp"

namespace gpuprobe::cli {

/// Throws Error for bad input.
Configuration configure_from(const Common& common, const BuildArguments& arguments,
                             Request::Purpose purpose);
int configuration_status(const Answer& answer);

}  // namespace gpuprobe::cli
