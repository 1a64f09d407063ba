// What a kernel's instructions amount to, for machine code and PTX alike.
#pragma once

#include <functional>
#include <unordered_map>

#include "kernels/kernel.hpp"

namespace gpuprobe::kernels {

/// An instruction, as far as it matters here.
struct Step {
  enum class Kind {
    compute,        ///< It changes only registers, or memory that ends with the block.
    spill,          ///< It writes the thread's own stack, as a call of printf with values does.
    wait,           ///< It reads other memory or a clock, or sleeps.
    work,           ///< It writes memory that outlives the block.
    generic_write,  ///< Its address may also be in shared memory or on the stack.
    unclear,        ///< An instruction that is not known, or a call that cannot be followed.
    print,
    print_or_trap,  ///< A call into the driver, in a kernel that has both kinds.
    trap,           ///< Also a breakpoint, and the call that fails an assertion.
    exit,
    branch,
    branch_by_table,
    call,
    end_of_call,
  } kind = Kind::compute;
  bool conditional = false;
  std::uint64_t target = 0;  ///< A branch's step, or the key of the routine that is called.
};

/// A kernel, or a function that one calls.
struct Routine {
  std::size_t start = 0;
  std::size_t end = 0;
  std::function<Step(std::size_t)> step_at;
};

/// Follows every path through the kernels of one code object, and into the functions that they
/// call.
class KernelFlow {
 public:
  explicit KernelFlow(std::function<Routine(std::uint64_t key)> routine_of)
      : routine_of_(std::move(routine_of)) {}

  /// `has_error_text` says that what the kernel prints may be an error message.
  Body classify(const Routine& kernel, bool has_error_text);

 private:
  /// A bit for each kind of step that some path comes to. That of a branch stands for a loop.
  using Reached = unsigned;

  Reached follow(const Routine& routine);
  Reached follow_call(std::uint64_t key);

  std::function<Routine(std::uint64_t)> routine_of_;
  std::unordered_map<std::uint64_t, Reached> calls_;
  int depth_ = 0;
  int calls_left_ = 0;
};

/// What holds of `body` in code for debugging, which reaches its own variables as it does any
/// memory.
Body certain_without_optimisation(Body body);

/// What a call amounts to whose function is not in the code object.
Step::Kind kind_of_outside_call(string_view function);

/// False for a kernel without parameters, which may be meant only to print.
bool may_have_lost_its_work(string_view symbol);
bool reads_like_an_error(string_view text);

}  // namespace gpuprobe::kernels
