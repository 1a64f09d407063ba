// What `arch` and `header` share.
#pragma once

#include "cli/commands.hpp"
#include "configure/configure.hpp"

namespace gpuprobe::detail {

/// Throws Error for bad input.
Configuration configure_from(const Common& common, const BuildArguments& arguments,
                             Request::Purpose purpose);
int configuration_status(const Answer& answer);

}  // namespace gpuprobe::detail
