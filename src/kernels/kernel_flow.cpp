#include "kernels/kernel_flow.hpp"

namespace gpuprobe::kernels {
namespace {

constexpr unsigned bit_of(Step::Kind kind) { return 1U << static_cast<unsigned>(kind); }

// Nothing that a further path comes to would change what the kernel amounts to.
bool is_settled(unsigned reached) {
  return (reached & bit_of(Step::Kind::work)) != 0 &&
         (reached & (bit_of(Step::Kind::exit) | bit_of(Step::Kind::end_of_call))) != 0;
}

}  // namespace

KernelFlow::Reached KernelFlow::follow_call(std::uint64_t key) {
  constexpr int deepest = 64;
  // This also stands for a function while it is followed, and so ends a recursion.
  constexpr Reached not_followed = bit_of(Step::Kind::unclear) | bit_of(Step::Kind::end_of_call);
  if (const auto known = calls_.find(key); known != calls_.end()) return known->second;
  if (depth_ == deepest || calls_left_ == 0) return not_followed;
  --calls_left_;
  calls_[key] = not_followed;
  ++depth_;
  const Reached reached = follow(routine_of_(key));
  --depth_;
  return calls_[key] = reached;
}

KernelFlow::Reached KernelFlow::follow(const Routine& routine) {
  using Kind = Step::Kind;
  Reached reached = 0;
  std::vector<bool> seen(routine.end);
  std::vector<std::size_t> waiting{routine.start};
  std::size_t first_case = routine.end;
  while (!waiting.empty() && !is_settled(reached)) {
    std::size_t at = waiting.back();
    waiting.pop_back();
    for (bool goes_on = true; goes_on && !is_settled(reached);) {
      if (at >= routine.end) reached |= bit_of(Kind::exit);
      if (at >= routine.end || seen[at]) break;
      seen[at] = true;
      const Step step = routine.step_at(at++);
      switch (step.kind) {
        case Kind::branch:
          if (step.target < at) reached |= bit_of(Kind::branch);
          // The branch is followed first, because that comes to an exit sooner.
          if (step.conditional) waiting.push_back(at);
          at = static_cast<std::size_t>(step.target);
          break;
        case Kind::branch_by_table:  // A compiler keeps no dead code, so all that follows may be a
                                     // case.
          while (first_case > at) waiting.push_back(--first_case);
          break;
        case Kind::call: {
          const Reached inner = follow_call(step.target);
          reached |= inner & ~bit_of(Kind::end_of_call);
          goes_on = step.conditional || (inner & bit_of(Kind::end_of_call)) != 0;
          break;
        }
        case Kind::trap:
        case Kind::exit:
        case Kind::end_of_call: goes_on = step.conditional; [[fallthrough]];
        default: reached |= bit_of(step.kind);
      }
    }
  }
  return reached;
}

Body KernelFlow::classify(const Routine& kernel, bool has_error_text) {
  using Kind = Step::Kind;
  calls_left_ = 1024;
  const Reached reached = follow(kernel);
  const auto has = [reached](Kind kind) { return (reached & bit_of(kind)) != 0; };
  const bool loops = has(Kind::branch);
  // A kernel that never returns may be meant to run until its program ends.
  if (!has(Kind::exit) && has(Kind::trap))
    return loops || has(Kind::unclear) ? Body::unknown : Body::trap;
  if (has(Kind::work)) return Body::works;
  if (has(Kind::generic_write)) return Body::may_work;
  if (has(Kind::unclear)) return Body::unknown;
  // It may be meant to check its arguments, or be left with only the test of its index before a
  // trap.
  if (has(Kind::trap) || has(Kind::print_or_trap))
    return has(Kind::wait) ? Body::reports : Body::unknown;
  if (!has(Kind::print)) return has(Kind::wait) || !has(Kind::exit) ? Body::waits : Body::empty;
  // CUTLASS and flash-attention print a fixed error where they have no code for the GPU.
  return has_error_text && !has(Kind::spill) && !has(Kind::wait) && !loops ? Body::empty
                                                                           : Body::reports;
}

Body certain_without_optimisation(Body body) {
  return body == Body::trap || body == Body::empty ? body : Body::unknown;
}

Step::Kind kind_of_outside_call(string_view function) {
  if (is_one_of(function, {"__assertfail", "__assert_fail"})) return Step::Kind::trap;
  if (function == "vprintf") return Step::Kind::print;
  // The heap, and the device runtime that launches kernels and copies memory.
  const bool is_cudas = is_one_of(function, {"malloc", "free"}) || starts_with(function, "cuda") ||
                        starts_with(function, "__cudaCDP") ||
                        starts_with(function, "__cuda_syscall");
  return is_cudas ? Step::Kind::work : Step::Kind::unclear;
}

bool may_have_lost_its_work(string_view symbol) {
  return !(starts_with(symbol, "_Z") && ends_with(symbol, "v"));
}

bool reads_like_an_error(string_view text) {
  return contains_any(text, {"ERROR", "FATAL", "Aborting", "nsupported", "not supported"});
}

}  // namespace gpuprobe::kernels
