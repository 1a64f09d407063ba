// gpuprobe_require() with RESULT_VARIABLE, which only asks.
#pragma once

#include "build/answer.hpp"
#include "build/request.hpp"
#include "toolchain/compiler.hpp"

namespace gpuprobe::build {

struct Reply {
  std::string reason;  ///< Why not everything that the build is for meets the requirements; empty
                       ///< when it does.
  ArchList qualified;  ///< The list for the GPUs that do.
};

/// `request` has `asked` among its requirements, and `with` is its answer. `without` is the build's
/// as it is.
Reply reply_to(const Requirements& asked, const Request& request, const Compiler& compiler,
               const Answer& without, const Answer& with);

}  // namespace gpuprobe::build
