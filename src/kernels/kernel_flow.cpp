#include "kernels/kernel_flow.hpp"

#include <algorithm>

namespace gpuprobe::kernels {
namespace {

// What some path from a kernel's start comes to.
struct Reached {
  bool exit = false;
  bool trap = false;
  bool work = false;
  bool print = false;
  bool spill = false;
  bool loop = false;
  bool other_code = false;
};

Reached follow_paths(std::size_t count, const std::function<Step(std::size_t)>& step_at) {
  Reached reached;
  std::vector<bool> seen(count);
  std::vector<std::size_t> waiting{0};
  while (!waiting.empty() && !(reached.exit && reached.work)) {
    const std::size_t at = waiting.back();
    waiting.pop_back();
    reached.exit |= at >= count;
    if (at >= count || seen[at]) continue;
    seen[at] = true;
    const Step step = step_at(at);
    bool goes_on = true;
    switch (step.kind) {
      case Step::Kind::compute: break;
      case Step::Kind::spill: reached.spill = true; break;
      case Step::Kind::work: reached.work = true; break;
      case Step::Kind::print: reached.print = true; break;
      case Step::Kind::leave: reached.other_code = reached.work = true; break;
      case Step::Kind::trap:
      case Step::Kind::exit:
        (step.kind == Step::Kind::trap ? reached.trap : reached.exit) = true;
        goes_on = step.conditional;
        break;
      case Step::Kind::branch:
        reached.loop |= step.target <= at;
        // The branch is followed first, because that comes to an exit sooner.
        if (step.conditional) waiting.push_back(at + 1);
        waiting.push_back(step.target);
        goes_on = false;
        break;
    }
    if (goes_on) waiting.push_back(at + 1);
  }
  return reached;
}

}  // namespace

Body classify_body(std::size_t count, const std::function<Step(std::size_t)>& step_at,
                   bool has_error_text) {
  const Reached reached = follow_paths(count, step_at);
  // A kernel that never returns may be meant to run until its program ends.
  if (!reached.exit && reached.trap)
    return reached.loop || reached.other_code ? Body::unknown : Body::trap;
  if (reached.work || reached.loop) return Body::works;
  // It may be meant to check its arguments, or be left with only the test of its index before a
  // trap.
  if (reached.trap) return Body::unknown;
  if (!reached.print) return Body::empty;
  // CUTLASS and flash-attention print a fixed error where they have no code for the GPU.
  return has_error_text && !reached.spill ? Body::empty : Body::prints;
}

bool may_have_lost_its_work(string_view symbol) {
  return !(starts_with(symbol, "_Z") && ends_with(symbol, "v"));
}

bool reads_like_an_error(string_view text) {
  return contains_any(text, {"ERROR", "FATAL", "Aborting", "nsupported", "not supported"});
}

}  // namespace gpuprobe::kernels
