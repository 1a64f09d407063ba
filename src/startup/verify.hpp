#pragma once

#include <gpuprobe/gpuprobe.hpp>
#include "startup/module.hpp"

namespace gpuprobe::startup {

/// verify(), with what the program's users are told in place of how to rebuild it. That may be
/// empty.
Verification verify_with_advice(const Build& build, const VerifyOptions& options,
                                const std::string& advice);

}  // namespace gpuprobe::startup
