// What a kernel's instructions amount to, for machine code and PTX alike.
#pragma once

#include <functional>

#include "kernels/kernel.hpp"

namespace gpuprobe::kernels {

/// An instruction, as far as it matters here.
struct Step {
  enum class Kind {
    compute,  ///< It changes only registers.
    spill,    ///< It writes the thread's own stack, as a call of printf with values does.
    work,     ///< It reads or writes other memory, or has some other effect.
    print,
    trap,  ///< Also a breakpoint, and the call that fails an assertion.
    exit,
    branch,
    leave,  ///< A call or jump that is not followed.
  } kind = Kind::compute;
  bool conditional = false;
  std::size_t target = 0;  ///< Of a branch.
};

/// Follows every path from the first of `count` steps. `has_error_text` says that what the kernel
/// prints may be an error message.
Body classify_body(std::size_t count, const std::function<Step(std::size_t)>& step_at,
                   bool has_error_text);

/// False for a kernel without parameters, which may be meant only to print.
bool may_have_lost_its_work(string_view symbol);
bool reads_like_an_error(string_view text);

}  // namespace gpuprobe::kernels
