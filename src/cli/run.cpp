#include <algorithm>
#include <set>

#include "base/os/environment.hpp"
#include "base/os/file.hpp"
#include "base/os/process.hpp"
#include "cli/commands.hpp"
#include "cli/terminal.hpp"
#include "inventory/processes.hpp"
#include "inventory/rules/selection.hpp"
#include "machine/gpus.hpp"
#include "runtime/machine_json.hpp"

namespace gpuprobe::cli {
namespace {

struct GpuUse {
  Device device;
  Number peak;  ///< Of all the command's processes together.
  std::set<std::int64_t> processes;
};

// Sums up what samples show of our descendants.
class Usage {
 public:
  explicit Usage(const Processes& before) {
    for (const Process& process : before.list) strangers_.insert(process.pid);
    take_faults(before);
  }

  void take(const Processes& sample) {
    take_faults(sample);
    std::vector<Number> sums;
    for (const Process& process : sample.list) {
      if (!is_ours(process.pid)) continue;
      auto use = std::find_if(gpus.begin(), gpus.end(), [&](const GpuUse& known) {
        return same_device(known.device, process.device);
      });
      if (use == gpus.end()) use = gpus.insert(use, {process.device, {}, {}});
      use->processes.insert(process.pid);
      sums.resize(gpus.size());
      Number& sum = sums[static_cast<std::size_t>(use - gpus.begin())];
      if (process.memory) sum = sum.value_or(0) + *process.memory;
      use->peak = std::max(use->peak, sum);
    }
  }

  std::vector<GpuUse> gpus;
  Findings doubts;  ///< Why a GPU may have been used unseen.

 private:
  void take_faults(const Processes& sample) {
    if (!sample.ok) add_all(doubts, sample.findings, Severity::warning);
  }

  bool is_ours(std::int64_t process) {
    if (ours_.count(process) != 0) return true;
    if (strangers_.count(process) != 0) return false;
    const bool ours = descends_from(process, own_process_id());
    (ours ? ours_ : strangers_).insert(process);
    if (!ours && !parent_process_id(process)) {
      add(doubts, Code::processes_unknown,
          "a process that cannot be seen from here began to use a GPU while the command ran",
          "In a container the driver may report the host's process ids: start it with --pid=host.");
    }
    return ours;
  }

  std::set<std::int64_t> ours_;
  std::set<std::int64_t> strangers_;
};

std::string usage_text(const Usage& usage, const std::string& program) {
  if (usage.gpus.empty())
    return format(usage.doubts.empty() ? "gpuprobe: {} used no GPU\n"
                                       : "gpuprobe: cannot tell whether {} used a GPU\n",
                  {printable(program)});
  std::string out;
  for (const GpuUse& use : usage.gpus) {
    const std::string address = device_address(use.device);
    out += format("gpuprobe: {} used {}{}: peak memory {}, {} {}\n",
                  {printable(program), address.empty() ? "" : address + ", ",
                   printable(device_label(use.device)), use.peak ? size_text(*use.peak) : "unknown",
                   use.processes.size(), use.processes.size() == 1 ? "process" : "processes"});
  }
  return out;
}

std::string usage_json(const Usage& usage, int status, const Findings& findings) {
  JsonWriter json;
  if (usage.gpus.empty() && !usage.doubts.empty()) {
    json.number("used_gpu", {});
  } else {
    json.flag("used_gpu", !usage.gpus.empty());
  }
  json.number("status", status);
  json.begin_array("devices");
  for (const GpuUse& use : usage.gpus) {
    json.begin_object();
    json.number("peak_memory", use.peak);
    json.number("processes", static_cast<std::int64_t>(use.processes.size()));
    write_device(json, use.device);
    json.end();
  }
  json.end();
  write_findings(json, findings);
  return json.finish();
}

void complete_devices(Usage& usage, const Isolation& isolation) {
  if (usage.gpus.empty()) return;
  const Machine machine = survey_gpus(Depth::thorough, isolation);
  for (GpuUse& use : usage.gpus) use.device = described_in(machine, use.device);
}

}  // namespace

int run_command(const Common& common, const RunArguments& arguments) {
  const Isolation isolation = isolation_of(common);
  if (!arguments.output.empty())
    write_file(arguments.output, "");  // Better to fail before the run.
  std::optional<ProcessWatch> watch(
      std::in_place, std::max(1, static_cast<int>(arguments.interval * 1000)), isolation);
  Usage usage(watch->next());
  ForegroundCommand command(arguments.command);
  if (!command.error().empty()) {
    print_findings({make_finding(
        Code::bad_input, format("cannot run {}: {}", {arguments.command[0], command.error()}),
        "Check its name and permissions.")});
    return command.status();
  }
  while (!command.has_ended()) usage.take(watch->next());
  if (watch->cuda_out_of_reach()) usage.doubts.clear();
  watch.reset();
  complete_devices(usage, isolation);

  Findings findings = usage.gpus.empty() ? usage.doubts : Findings();
  int status = command.status();
  if (arguments.require_gpu && usage.gpus.empty() && status == 0) {
    status = findings.empty() ? exit_no : exit_cannot_tell;
    if (status == exit_no)
      add(findings, Code::gpu_not_used,
          "the command succeeded without a GPU, and --require-gpu needs one",
          "Run `gpuprobe doctor`, and check that the program was built with GPU support.");
  }
  const std::string report = common.json ? usage_json(usage, command.status(), findings)
                                         : usage_text(usage, arguments.command[0]);
  if (arguments.output.empty()) {
    print(report, stderr);
  } else {
    write_file(arguments.output, report);
  }
  if (!common.json) print_findings(findings);
  command.pass_on_signal();
  return status;
}

}  // namespace gpuprobe::cli
