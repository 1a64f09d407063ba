#include "cli/process_table.hpp"

#include "inventory/rules/selection.hpp"

namespace gpuprobe::cli {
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

Table process_table(const std::vector<Process>& processes, std::size_t width, bool names_gpus) {
  Strings titles{"DEVICE", ">PID", ">MEMORY", "USER", ">AGE", "COMMAND"};
  if (names_gpus) titles.insert(titles.begin() + 1, {">NVML", "NAME"});
  Table table(titles);
  for (const Process& process : processes) {
    const Device& device = process.device;
    // The program's folder would crowd out the arguments, which tell one Python from another.
    const string_view command =
        process.command.empty()
            ? string_view(process.name)
            : string_view(process.command).substr(until(process.command, " ").rfind('/') + 1);
    Table::Row row{or_dash(device_address(device)), format("{}", {process.pid}),
                   size_or_dash(process.memory),    or_dash(process.user),
                   age_text(process.age),           or_dash(command)};
    if (names_gpus)
      row.insert(row.begin() + 1, {device.nvml_index ? format("{}", {*device.nvml_index}) : "-",
                                   or_dash(device.name)});
    table.add(row);
  }
  const std::size_t last = titles.size() - 1;
  table.narrow(last, width, 24, Keep::start);
  if (names_gpus) table.narrow(2, width, 9, Keep::end);
  table.narrow(last, width, 8, Keep::start);
  return table;
}

}  // namespace gpuprobe::cli
