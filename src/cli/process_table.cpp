#include "cli/process_table.hpp"

#include "decide/selection.hpp"

namespace gpuprobe::detail {
namespace {

std::string age_text(const Number& seconds) {
  constexpr std::int64_t minute = 60;
  constexpr std::int64_t hour = 60 * minute;
  constexpr std::int64_t day = 24 * hour;
  if (!seconds) return "-";
  if (*seconds >= day) return format("{}d{}h", {*seconds / day, *seconds % day / hour});
  if (*seconds >= hour) return format("{}h{}m", {*seconds / hour, *seconds % hour / minute});
  return *seconds >= minute ? format("{}m", {*seconds / minute}) : format("{}s", {*seconds});
}

}  // namespace

Table process_table(const std::vector<Process>& processes, std::size_t width) {
  Table table({"DEVICE", ">NVML", "NAME", ">PID", ">MEMORY", "USER", ">AGE", "COMMAND"});
  for (const Process& process : processes) {
    const Device& device = process.device;
    table.add({or_dash(device_address(device)),
               device.nvml_index ? format("{}", {*device.nvml_index}) : "-", or_dash(device.name),
               format("{}", {process.pid}), size_or_dash(process.memory), or_dash(process.user),
               age_text(process.age),
               or_dash(process.command.empty() ? process.name : process.command)});
  }
  table.narrow(7, width, 24, Keep::start);
  table.narrow(2, width, 9, Keep::start);
  table.narrow(7, width, 8, Keep::start);
  return table;
}

}  // namespace gpuprobe::detail
