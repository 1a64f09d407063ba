#include "inventory/rules/selection.hpp"

#include <algorithm>
#include <random>
#include <tuple>
#include "gpu/rules/coverage.hpp"

namespace gpuprobe::inventory {
namespace {

using Order = SelectOptions::Order;

std::optional<double> load_share(const Device& device) {
  if (!device.utilization) return {};
  return static_cast<double>(*device.utilization) / 100;
}

std::optional<double> memory_share(const Device& device) {
  if (!device.memory_used || !device.memory_total) return {};
  return static_cast<double>(*device.memory_used) / static_cast<double>(*device.memory_total);
}

// The number in "1" or "cuda:1".
Number excluded_index(string_view entry, const ComputeApi& api) {
  return parse_number(until(entry, ":") == api.name ? after(entry, ":") : entry);
}

bool is_excluded(const Device& device, const ComputeApi& api, const Strings& entries) {
  return std::any_of(entries.begin(), entries.end(), [&](const std::string& entry) {
    if (const Number index = excluded_index(entry, api)) return index == device.*api.index;
    return starts_with(lower(device.uuid), lower(entry)) ||
           starts_with(lower(device.parent_uuid), lower(entry));
  });
}

// A context takes more memory than this, and an idle GPU less.
bool is_held_by_another(const Device& device) {
  return device.exclusive && device.memory_used > Number(100 << 20);
}

// That is not the same as having no load to report, as a Jetson and a MIG slice have.
bool asking_for_load_failed(const Device& device, const ComputeApi& api, const Machine& machine) {
  if (api.index != &Device::cuda_index || device.integrated ||
      (load_share(device) && memory_share(device)))
    return false;
  return find_code(machine.findings, Code::load_unknown) ||
         std::none_of(machine.devices.begin(), machine.devices.end(),
                      [](const Device& other) { return includes(other.apis, "nvml"); });
}

// Why a GPU is not free; empty when it is.
std::string objection(const Device& device, const ComputeApi& api, const SelectOptions& options) {
  if (is_excluded(device, api, options.exclude)) return "is excluded";
  // A limit above 1 accepts every GPU, as in GPUtil.
  if (is_held_by_another(device) && options.max_memory <= 1) return "is held by another process";
  const std::optional<double> load = load_share(device);
  const std::optional<double> memory = memory_share(device);
  if (options.exclude_unknown && !(load && memory)) return "does not report its load or memory";
  if (load && *load >= options.max_load)
    return format("is {}% busy", {device.utilization.value_or(0)});
  if (memory && *memory >= options.max_memory)
    return format("has {}% of its memory in use", {static_cast<int>(*memory * 100)});
  if (device.memory_free.value_or(0) >= options.min_free) return {};
  return device.memory_free ? format("has only {} free", {size_text(*device.memory_free)})
                            : "does not report its free memory";
}

void check_options(const SelectOptions& options) {
  if (options.limit < 1)
    reject(Code::bad_input, format("the limit is {}", {options.limit}),
           "Ask for at least one GPU.");
  for (const double share : {options.max_load, options.max_memory}) {
    if (!(share >= 0 && share < 2))
      reject(Code::bad_input, "the limit on load or on memory is not a fraction from 0 to 1",
             "Write 30% as 0.3, or 1.1 to accept every GPU.");
  }
  if (!(options.wait >= 0 && options.interval > 0 && options.interval <= 86400))
    reject(Code::bad_input, "the time to wait or its interval is out of range",
           "Wait for 0 seconds or more, at an interval above 0 and up to a day.");
  for (const std::string& entry : options.exclude) {
    if (parse_number(find_api(until(entry, ":")) ? after(entry, ":") : entry) ||
        starts_with(upper(entry), "GPU-") || starts_with(upper(entry), "MIG-"))
      continue;
    reject(Code::bad_input, format("\"{}\" cannot be excluded", {entry}),
           "Give an index, a device such as cuda:1, or a UUID that starts with GPU- or MIG-.");
  }
}

void put_in_order(Devices& devices, const ComputeApi& api, Order order, std::uint32_t seed) {
  const auto rank = [&](const Device& device) {
    const std::int64_t index = (device.*api.index).value_or(0);
    const double share = order == Order::load     ? load_share(device).value_or(2)
                         : order == Order::memory ? memory_share(device).value_or(2)
                                                  : 0;
    return std::make_tuple(device.integrated, share,
                           order == Order::random ? 0
                           : order == Order::last ? -index
                                                  : index);
  };
  if (order == Order::random) std::shuffle(devices.begin(), devices.end(), std::mt19937(seed));
  std::stable_sort(devices.begin(), devices.end(),
                   [&rank](const Device& a, const Device& b) { return rank(a) < rank(b); });
}

}  // namespace

const ComputeApi* find_api(string_view name) {
  for (const ComputeApi& api : compute_apis) {
    if (name == api.name) return &api;
  }
  return nullptr;
}

bool serves(const ComputeApi& api, const Device& device) {
  if (!(device.*api.index) || device.software) return false;
  return api.index == &Device::directml_index ? includes(device.apis, "directml") : device.usable;
}

const ComputeApi& choose_api(const Machine& machine, string_view name) {
  if (const ComputeApi* named = find_api(name)) return *named;
  if (!name.empty())
    reject(Code::bad_input, format("there is no API called \"{}\"", {name}),
           "The APIs are cuda, hip and dml.");
  if (is_cuda_machine(machine)) return compute_apis[0];
  for (const ComputeApi& api : compute_apis) {
    if (count_served(api, machine.devices) > 0) return api;
  }
  return compute_apis[0];
}

int count_served(const ComputeApi& api, const Devices& devices) {
  const auto served = [&api](const Device& device) { return serves(api, device); };
  return static_cast<int>(std::count_if(devices.begin(), devices.end(), served));
}

void note_other_apis(Findings& findings, const Machine& machine, string_view chosen) {
  for (const ComputeApi& api : compute_apis) {
    const int count = count_served(api, machine.devices);
    if (chosen == api.name || count == 0) continue;
    add(findings, Code::other_api,
        format("this answer is for {}; {} can use {}", {chosen, api.name, counted(count, "GPU")}),
        format("Name that API (--api {}) if the program was built for it.", {api.name}));
  }
}

std::string device_address(const Device& device) {
  for (const ComputeApi& api : compute_apis) {
    if (const Number& index = device.*api.index) return format("{}:{}", {api.name, *index});
  }
  return {};
}

Order parse_order(string_view name) {
  const Strings names = {"first", "last", "random", "load", "memory"};
  const auto found = std::find(names.begin(), names.end(), lower(name));
  if (found == names.end())
    reject(Code::bad_input, format("there is no order called \"{}\"", {name}),
           format("The orders are {}.", {join(names, ", ")}));
  return static_cast<Order>(found - names.begin());
}

std::int64_t parse_free_memory(string_view text, std::int64_t unit) {
  const Number size = parse_number(text) ? parse_decimal(text, unit) : parse_size(text);
  if (!size)
    reject(Code::bad_input, format("\"{}\" is not a size", {text}), "Write it as 8GiB or 500MiB.");
  return *size;
}

double parse_wait(string_view text) {
  if (text.empty() || text == "forever") return SelectOptions::forever;
  const Number millis = parse_decimal(text, 1000);
  if (!millis)
    reject(Code::bad_input, format("\"{}\" is not a time to wait", {text}),
           "Give a number of seconds, or forever.");
  return static_cast<double>(*millis) / 1000;
}

Selection select_devices(const Machine& machine, const SelectOptions& options, std::uint32_t seed) {
  check_options(options);
  const ComputeApi& api = choose_api(machine, options.api);
  Selection selection;
  selection.api = api.name;
  Strings objections;
  Strings unasked;
  for (const Device& device : machine.devices) {
    if (!serves(api, device)) continue;
    const std::int64_t index = (device.*api.index).value_or(0);
    const std::string reason = objection(device, api, options);
    if (reason.empty() && (options.max_load <= 1 || options.max_memory <= 1) &&
        asking_for_load_failed(device, api, machine)) {
      unasked.push_back(format("{}:{}", {api.name, index}));
      continue;
    }
    if (reason.empty()) selection.devices.push_back(device);
    if (!reason.empty() && objections.size() < 16)
      objections.push_back(format("{}:{} {}", {api.name, index, reason}));
  }
  put_in_order(selection.devices, api, options.order, seed);
  selection.devices.resize(
      std::min(selection.devices.size(), static_cast<std::size_t>(options.limit)));
  for (const Device& device : selection.devices)
    selection.indices.push_back(static_cast<int>((device.*api.index).value_or(0)));
  selection.ok = !selection.devices.empty();
  if (!unasked.empty())
    add(selection.findings, selection.ok ? Severity::warning : Severity::error, Code::load_unknown,
        format("{} may be busy, since NVML does not give the load", {list_text(unasked, 4)}),
        "Make nvidia-smi work here. To take a GPU anyway, set --max-load and --max-memory to 1.1.");
  if (!selection.ok && !objections.empty()) {
    add(selection.findings, Code::gpus_busy, format("no GPU is free: {}", {join(objections, "; ")}),
        "Wait for one, or relax the limits.");
  }
  return selection;
}

int count_worth_waiting_for(const Machine& machine, const SelectOptions& options) {
  const ComputeApi& api = choose_api(machine, options.api);
  const auto may_become_free = [&](const Device& device) {
    const bool reports = load_share(device) && memory_share(device);
    return serves(api, device) && !is_excluded(device, api, options.exclude) &&
           (reports || !options.exclude_unknown) &&
           device.memory_total.value_or(0) >= options.min_free;
  };
  const auto count = std::count_if(machine.devices.begin(), machine.devices.end(), may_become_free);
  return std::min(options.limit, static_cast<int>(count));
}

bool is_better_choice(const DeviceVerdict& a, const DeviceVerdict& b) {
  const auto rank = [](const DeviceVerdict& entry) {
    const Device& device = entry.device;
    return std::make_tuple(!surely_runs(entry.verdict), device.integrated, entry.verdict,
                           -device.multiprocessors.value_or(0), -device.memory_total.value_or(0));
  };
  return rank(a) < rank(b);
}

}  // namespace gpuprobe::inventory
