#include "cmake_helper/kernel_rules.hpp"

#include "base/os/file.hpp"
#include "base/records.hpp"

namespace gpuprobe::cmake_helper {
namespace {

// A line for each: "90 H100".
Gpus read_named_gpus(string_view text) {
  Gpus gpus;
  for (const std::string& line : split(text, "\n"))
    gpus.emplace_back(sm(static_cast<int>(parse_number(until(line, " ")).value_or(0))),
                      std::string(after(line, " ")));
  return gpus;
}

void add_to_launch(ExpectedLaunch& expected, const Record& record) {
  const auto& [key, value] = record;
  Launch& launch = expected.launch;
  if (key == "THREADS") launch.threads = parse_launch_count(value, key);
  if (key == "SHARED_MEMORY") launch.shared_memory = parse_launch_memory(value, key);
  if (key == "BLOCKS_PER_SM") launch.blocks_per_sm = parse_launch_count(value, key);
  if (key == "NO_SPILLS") launch.no_spills = true;
  if (key == "ON") expected.on = read_named_gpus(value);
}

}  // namespace

KernelRules read_kernel_rules(const std::string& path) {
  std::string text;
  if (!read_file(path, SIZE_MAX, text))
    reject(Code::probe_failed, format("cannot read {}: {}", {path, text}), "Run CMake again.");
  KernelRules rules;
  std::vector<Capability> excepted_on;
  string_view rest = text;
  // Those of CHECK_KERNELS come before the first launch.
  for (Record record; take_record(rest, record);) {
    if (record.key == "KERNEL") {
      rules.launches.push_back({Pattern(record.value, record.key)});
    } else if (record.key == "EXCEPT_ON") {
      excepted_on.clear();
      for (const Gpu& gpu : read_named_gpus(record.value))
        excepted_on.push_back(gpu.arch.capability());
    } else if (record.key == "EXCEPT") {
      (rules.launches.empty() ? rules.exceptions : rules.launches.back().exceptions)
          .push_back({Pattern(record.value, record.key), excepted_on});
    } else if (!rules.launches.empty()) {
      add_to_launch(rules.launches.back(), record);
    }
  }
  return rules;
}

}  // namespace gpuprobe::cmake_helper
