#include "inventory/processes.hpp"

#include "base/os/file.hpp"
#include "base/os/process.hpp"
#include "machine/gpus.hpp"
#include "machine/kfd.hpp"

namespace gpuprobe::inventory {
namespace {

bool means_no_gpu(int status) {
  return status == nvml_status::library_not_found || status == nvml_status::driver_not_loaded ||
         status == nvml_status::not_found;
}

void add_nvidia_process(std::vector<Process>& list, const Strings& row) {
  Process process;
  process.pid = parse_number(row[0]).value_or(0);
  if (!starts_with(row[1], "[")) process.name = row[1];
  process.memory = parse_mebibytes(row[2]);
  process.device.vendor = "nvidia";
  if (!starts_with(row[3], "[")) process.device.uuid = row[3];
  if (!starts_with(row[4], "[")) process.device.name = row[4];
  process.device.pci_bus_id = normal_bus_id(row[5]);
  for (const Process& known : list) {  // One that computes and draws is listed twice.
    if (known.pid == process.pid && same_device(known.device, process.device)) return;
  }
  list.push_back(process);
}

// KFD has a folder for each process, with a file of its memory on each GPU.
void add_amd_processes(std::vector<Process>& list) {
  const std::string folder = system_path("/sys/class/kfd/kfd/proc");
  const Strings pids = list_directory(folder);
  if (pids.empty()) return;

  Strings ids;
  const Devices devices = read_kfd(&ids).devices;
  for (const std::string& name : pids) {
    const std::int64_t pid = parse_number(name).value_or(0);
    for (std::size_t i = 0; i < devices.size(); ++i) {
      const Number memory =
          parse_number(read_text(format("{}/{}/vram_{}", {folder, name, ids[i]})));
      if (memory.value_or(0) > 0) list.push_back({pid, process_name(pid), memory, devices[i]});
    }
  }
}

}  // namespace

ProcessWatch::ProcessWatch(int interval_ms, const Isolation& isolation)
    : query_({QueryRequest::Rows::all_processes,
              {"pid", "process_name", "used_gpu_memory", "gpu_uuid", "gpu_name", "gpu_bus_id"},
              {},
              interval_ms},
             isolation),
      isolation_(isolation),
      interval_(interval_ms / 1000.0) {}

Processes ProcessWatch::next() {
  if (!query_.next(sample_)) {  // NVML has ended, and its reason stands. KFD may still have news.
    sample_.rows.clear();
    sleep_seconds(interval_);
  }
  Processes result;
  for (const Strings& row : sample_.rows) add_nvidia_process(result.list, row);
  add_amd_processes(result.list);
  // NVML may be missing where CUDA works, and then a GPU can be used unseen.
  const bool refused =
      sample_.status != 0 && sample_.status != nvml_status::unknown && !sample_.incomplete;
  if (refused && !cuda_out_of_reach_) {
    const Machine machine = survey_gpus(Depth::enough, isolation_);
    cuda_out_of_reach_ =
        count_usable(machine.devices, "nvidia") == 0 && !driver_gave_no_answer(machine);
  }
  // After an upgrade of the driver, or in another user's hands, a GPU may still run others' jobs.
  const bool no_nvidia = refused && cuda_out_of_reach() && means_no_gpu(sample_.status);
  result.ok = no_nvidia || (sample_.status == 0 && !sample_.incomplete);
  add_all(result.findings, sample_.findings, no_nvidia ? Severity::note : Severity::error);
  return result;
}

Device described_in(const Machine& machine, const Device& device) {
  for (const Device& known : machine.devices) {
    if (same_device(known, device)) return known;
  }
  return device;
}

void add_process_facts(Process& process) {
  ProcessFacts facts = describe_process(process.pid);
  process.user = std::move(facts.user);
  process.command = std::move(facts.command);
  process.age = facts.age;
}

bool descends_from(std::int64_t process, std::int64_t root) {
  for (int generations = 0; process > 0 && generations < 1000; ++generations) {
    if (process == root) return true;
    process = parent_process_id(process).value_or(0);
  }
  return false;
}

}  // namespace gpuprobe::inventory
