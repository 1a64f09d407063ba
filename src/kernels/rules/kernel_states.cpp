#include "kernels/rules/kernel_states.hpp"

#include <algorithm>
#include <tuple>

#include "binary/rules/device_link.hpp"
#include "binary/rules/taken_code.hpp"
#include "kernels/rules/occupancy.hpp"

namespace gpuprobe::kernels {
namespace {

using Slots = std::vector<std::optional<KernelCode>>;

// One fat binary on one GPU.
struct Taken {
  std::optional<std::size_t> index;
  std::string name;
  Verdict verdict = Verdict::fails;
  bool dropped = false;  ///< By the device link whose result the driver takes in its place.
};

Taken take_object(const DeviceCode& code, const FatBinary& fat_binary, const Host& target) {
  Taken taken;
  taken.index = taken_object(fat_binary, target);
  if (taken.index) {
    const CodeObject& object = fat_binary.objects[*taken.index];
    taken.name = object_name(object);
    taken.verdict = verdict_of(cover_object(object, toolkit_of(fat_binary), target));
  }
  if (fat_binary.place == FatBinary::Place::link_input) {
    const std::vector<DeviceLink> links = links_on(code, target);
    taken.dropped = std::all_of(links.begin(), links.end(), [&fat_binary](const DeviceLink& link) {
      return link.taken && !link_keeps(fat_binary, *link.taken);
    });
  }
  return taken;
}

KernelState state_of(Body body, const Slots& slots, Verdict verdict) {
  if (body == Body::trap) return KernelState::trap;
  const auto is_elsewhere = [&slots](Body other) {
    return std::any_of(slots.begin(), slots.end(),
                       [other](const auto& slot) { return slot && slot->body == other; });
  };
  // A kernel that works on other GPUs has been left with only a message or a read for this one.
  const bool left_out = (body == Body::reports || body == Body::waits) &&
                        (is_elsewhere(Body::works) || is_elsewhere(Body::may_work));
  if (body == Body::empty || left_out) return KernelState::empty;
  const bool may_be_left_out = body == Body::may_work && is_elsewhere(Body::works);
  if (body == Body::unknown || body == Body::waits || may_be_left_out ||
      verdict == Verdict::unknown)
    return KernelState::unknown;
  return verdict == Verdict::jit ? KernelState::jit : KernelState::runs;
}

KernelOnGpu kernel_on(const UnitKernels& unit, const std::string& symbol, const Slots& slots,
                      const Taken& taken, const Host& target) {
  KernelOnGpu result;
  if (!taken.index || taken.dropped) return result;
  result.object = taken.name;
  const std::optional<KernelCode>& kernel = slots[*taken.index];
  if (unit.objects[*taken.index].state != ObjectContents::State::read)
    result.state = KernelState::unknown;
  if (!kernel || result.state == KernelState::unknown) return result;
  result.state = state_of(kernel->body, slots, taken.verdict);
  result.is_unjudged = result.state == KernelState::unknown && kernel->body != Body::waits;
  result.resources = kernel->resources;
  const Capability gpu = target.arch.capability();
  if (!unit.assembled.empty()) {
    const auto assembled = unit.assembled.find({*taken.index, gpu, symbol});
    if (assembled != unit.assembled.end()) result.resources = assembled->second;
  }
  result.max_block = largest_block(result.resources, gpu);
  return result;
}

// Where several fat binaries have one kernel, that with the highest claim gives its state: one with
// code for the GPU, then a device link's result, then the one in which it is worst, and needs most.
using Claim = std::tuple<bool, bool, KernelState, Number, std::int64_t>;

Claim claim_of(const KernelOnGpu& kernel, const FatBinary& fat_binary) {
  return {!kernel.object.empty(), fat_binary.place == FatBinary::Place::link_result, kernel.state,
          kernel.resources.registers, kernel.resources.spills.value_or(Spills()).stored};
}

}  // namespace

const char* state_name(KernelState state) {
  constexpr const char* names[] = {"runs", "jit", "unknown", "empty", "trap", "absent"};
  return names[static_cast<int>(state)];
}

bool is_hollow(KernelState state) { return state >= KernelState::empty; }

Hosts own_gpus(const DeviceCode& code) {
  std::set<Capability> capabilities;
  for (const FatBinary& fat_binary : code.fat_binaries) {
    for (const CodeObject& object : fat_binary.objects) {
      if (object.capability && fat_binary.place != FatBinary::Place::link_result)
        capabilities.insert(*object.capability);
    }
  }
  Hosts targets;
  for (const Capability capability : capabilities) targets.emplace_back(capability);
  return targets;
}

std::vector<KernelReport> judge_kernels(const DeviceCode& code, const FileKernels& units,
                                        const Hosts& targets) {
  struct Merged {
    KernelReport report;
    std::vector<Claim> claims;
  };
  std::map<string_view, Merged> by_symbol;
  std::map<const FatBinary*, std::vector<Taken>> by_kind;
  for (const UnitKernels& unit : units) {
    std::vector<Taken>& taken = by_kind[unit.fat_binary];
    for (std::size_t i = taken.size(); i < targets.size(); ++i)
      taken.push_back(take_object(code, *unit.fat_binary, targets[i]));
    for (const auto& [symbol, slots] : unit.kernels) {
      Merged& merged = by_symbol[symbol];
      merged.report.is_own |= is_own_source(*unit.fat_binary);
      merged.report.is_idle_by_design &=
          std::all_of(slots.begin(), slots.end(), [](const auto& kernel) {
            return !kernel || (kernel->body == Body::empty && !kernel->has_parameters);
          });
      merged.report.gpus.resize(targets.size());
      merged.claims.resize(targets.size());
      for (std::size_t i = 0; i < targets.size(); ++i) {
        KernelOnGpu kernel = kernel_on(unit, symbol, slots, taken[i], targets[i]);
        const Claim claim = claim_of(kernel, *unit.fat_binary);
        if (claim <= merged.claims[i]) continue;
        merged.claims[i] = claim;
        merged.report.gpus[i] = std::move(kernel);
      }
    }
  }
  std::vector<KernelReport> reports;
  reports.reserve(by_symbol.size());
  for (auto& [symbol, merged] : by_symbol)
    reports.emplace_back(std::move(merged.report)).symbol = symbol;
  return reports;
}

}  // namespace gpuprobe::kernels
