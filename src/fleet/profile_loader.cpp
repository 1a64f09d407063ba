#include "fleet/profile_loader.hpp"

#include <algorithm>
#include "base/os/file.hpp"
#include "gpu/device.hpp"

namespace gpuprobe::fleet {
namespace {

constexpr const char* how_to_record =
    "Record one on the GPU machine with: gpuprobe --json > node.json";

// Hidden GPUs say something about the process that recorded them, and nothing about the machine.
const Finding* fault_of(const Machine& machine) {
  for (const Finding& finding : machine.findings) {
    if ((finding.severity == Severity::error && !has_code(finding, Code::devices_hidden)) ||
        has_code(finding, Code::gpu_lost) || has_code(finding, Code::driver_mismatch))
      return &finding;
  }
  return nullptr;
}

// What a scheduler calls the machine: as its report does, or else as its file is called.
std::string host_of(const Machine& machine, string_view label, string_view file) {
  if (!machine.hostname.empty()) return machine.hostname;
  if (!label.empty()) return parse_number(label) ? std::string() : std::string(label);
  const string_view name = without_report_extension(file_name(file));
  const bool is_in_hosts_folder =
      contains(file, "/") &&
      is_one_of(name, {"nvidia-smi", "smi", "gpuprobe", "gpu", "gpus", "profile"});
  return std::string(is_in_hosts_folder ? file_name(parent_path(file)) : name);
}

}  // namespace

void ProfileLoader::load(const std::string& path) {
  const int before = set_.profiles;
  if (is_directory(path)) {
    root_ = join_path(real_path(path), "");
    if (parent_path(root_) == root_ || root_.size() <= 1)
      reject(Code::bad_profile,
             format("{} is the root of the file system, and not a folder of profiles", {path}),
             "Check that the variable before the slash is set.");
    const bool seen_before = folders_.count(root_) > 0;
    load_folder(path, "");
    if (set_.profiles == before && !seen_before)
      reject(Code::bad_profile, format("the folder {} holds no profile", {path}), how_to_record);
  } else {
    load_file(path, std::string(file_name(path)), true);
  }
}

void ProfileLoader::load_folder(const std::string& folder, const std::string& prefix) {
  const std::string real = join_path(real_path(folder), "");
  const bool leads_up = real != root_ && starts_with(root_, real);
  if (leads_up || !folders_.insert(real).second) return;
  set_.paths.push_back(folder);
  std::string error;
  for (const std::string& name : list_directory(folder, &error)) {
    if (name[0] == '.') continue;
    const std::string path = join_path(folder, name);
    const FileType type = file_type(path);
    if (type == FileType::directory) load_folder(path, format("{}{}/", {prefix, name}));
    if (type == FileType::file || (type == FileType::missing && has_profile_extension(name)))
      load_found(path, prefix + name);
  }
  if (!error.empty())
    reject(Code::bad_profile, format("cannot read {}: {}", {folder, error}),
           "Check its permissions.");
}

// A folder may hold notes and job scripts too, so only its .json and .csv files must be profiles.
void ProfileLoader::load_found(const std::string& path, const std::string& name) {
  const bool expected = has_profile_extension(name);
  try {
    load_file(path, name, expected);
  } catch (const Error& error) {
    if (expected && bad_files_ == BadFiles::refused) throw;
    if (expected && !bad_file_) bad_file_ = error.finding();
    Machine machine;
    machine.findings = {error.finding()};
    take(machine, {}, Scheduler::none);
  }
}

void ProfileLoader::load_file(const std::string& path, const std::string& name, bool expected) {
  file_ = name;
  if (!read_file(path, max_profile_size + 1, bytes_))
    reject(Code::bad_profile, format("cannot read {}: {}", {path, bytes_}),
           "Check the path and its permissions.");
  expected = expected || is_empty_report(bytes_, file_name(path));
  ProfileReading reading;
  if (expected || may_hold_reports(bytes_, file_name(path))) {
    set_.paths.push_back(path);
    reading = read_reports(bytes_, path, *this);
  }
  unread_lines_.insert(unread_lines_.end(), reading.unread_lines.begin(),
                       reading.unread_lines.end());
  if (reading.machines == 0 && !expected && may_have_lost_gpus(bytes_, file_name(path)))
    passed_over_.push_back(path);
  if (reading.machines > 0 || !expected) return;
  const string_view first_line = until(trim(bytes_), "\r\n").substr(0, 120);
  reject(Code::bad_profile,
         format(first_line.empty() ? "{}:1:1: the file is empty"
                                   : "{}:1:1: it holds no report of gpuprobe's, nvidia-smi's, "
                                     "Slurm's or kubectl's; it starts with \"{}\"",
                {path, first_line}),
         how_to_record);
}

std::string ProfileLoader::unique_name(string_view label, Scheduler scheduler) {
  // A node goes by its own name, unless another cluster has one that is called the same.
  if (scheduler != Scheduler::none && !label.empty() &&
      names_.try_emplace(std::string(label), 1).second)
    return std::string(label);
  const std::string name = format(label.empty() ? "{}" : "{}:{}", {file_, label});
  const int number = ++names_[name];
  return number > 1 ? format("{}#{}", {name, number}) : name;
}

void ProfileLoader::take(const Machine& machine, string_view label, Scheduler scheduler) {
  FleetMachine& entry = set_.machines.emplace_back();
  entry.scheduler = scheduler;
  entry.name = unique_name(label, scheduler);
  entry.host = (contains(entry.name, "#") || scheduler != Scheduler::none) &&
                       machine.hostname.empty() && label.empty()
                   ? ""
                   : host_of(machine, label, file_);
  if (const Finding* fault = fault_of(machine)) entry.fault = *fault;
  count_gpus_of(machine, entry.name);

  Strings common;
  for (const std::string& feature : machine.cpu.features) {
    if (set_.profiles == 0 || includes(set_.cpu_features, feature)) common.push_back(feature);
  }
  set_.cpu_features = common;
  ++set_.profiles;
}

void ProfileLoader::count_gpus_of(const Machine& machine, const std::string& name) {
  const auto add_gpus = [&](Targets& targets, Vendor vendor) {
    const Targets gpus = targets_for(machine_gpus(machine, vendor, name));
    append_all(targets, gpus);
    return count_gpus(gpus);
  };
  const int nvidia = add_gpus(set_.nvidia, Vendor::nvidia);
  const int amd = add_gpus(set_.amd, Vendor::amd);
  const auto lower_to = [](int& fewest, int count) {
    if (count > 0 && (fewest == 0 || count < fewest)) fewest = count;
  };
  lower_to(set_.devices_of_one_vendor, nvidia > 0 ? nvidia : amd);
  lower_to(set_.devices_of_both_vendors, nvidia + amd);
  FleetMachine& entry = set_.machines.back();
  entry.gpus = nvidia + amd;
  Strings seen;
  for (const Device& device : machine.devices) {
    if (includes(seen, device.name)) continue;
    seen.push_back(device.name);
    if (ends_with(device.name, "..."))
      cut_names_.push_back(
          format("\"{}\" on {} is taken for {}", {device.name, name, device.compute_capability}));
    const bool counts =
        is_nvidia(device) || (device.vendor == "amd" && entry.scheduler != Scheduler::none);
    if (!counts || !device.arch.empty()) continue;
    unknown_gpus_.push_back(format("{} on {}", {device_label(device), name}));
    entry.has_unknown_gpu = true;
  }
}

Findings ProfileLoader::findings_about_files() const {
  constexpr std::size_t most_files = 10;
  Findings findings(unread_lines_.begin(),
                    unread_lines_.begin() +
                        static_cast<std::ptrdiff_t>(std::min(unread_lines_.size(), most_files)));
  if (unread_lines_.size() > most_files)
    add(findings, Code::line_not_read,
        format("{} more files have lines that were not understood",
               {unread_lines_.size() - most_files}),
        "Correct the lines above, and run it again.");
  if (!passed_over_.empty())
    add(findings, Code::line_not_read,
        format("no report could be read from {}", {list_text(passed_over_, 5)}),
        "If it stands for machines, save it as text in one of the forms that are read. Otherwise "
        "move it.");
  if (!cut_names_.empty()) {
    add(findings, Code::ambiguous_name,
        format("nvidia-smi has cut names short: {}", {list_text(cut_names_, 3)}),
        "To be sure, record them with: nvidia-smi "
        "--query-gpu=name,compute_cap,memory.total,driver_version --format=csv");
  }
  if (!unknown_gpus_.empty()) {
    add(findings, Code::gpu_unknown,
        format("the compute capability of {} is unknown, so it is left out",
               {list_text(unknown_gpus_, 5)}),
        "Record it with nvidia-smi on that machine, or name the architecture beside it.");
  }
  return findings;
}

Findings ProfileLoader::findings_about_machines() const {
  Strings without_gpu;
  Strings broken;
  const Finding* first_fault = nullptr;
  const Finding* first_without = nullptr;
  for (const FleetMachine& machine : set_.machines) {
    if (machine.gpus == 0 && !machine.has_unknown_gpu && !is_cpu_node(machine))
      without_gpu.push_back(machine.name);
    if (machine.gpus > 0 && machine.fault) broken.push_back(machine.name);
    const Finding*& first = machine.gpus == 0 ? first_without : first_fault;
    if (!first && machine.fault) first = &*machine.fault;
  }
  Findings findings;
  add(findings, bad_file_);
  if (!without_gpu.empty()) {
    const std::string message =
        format(without_gpu.size() == 1
                   ? "the profile {} has no NVIDIA or AMD GPU, or only a driver's error"
                   : "the profiles {} have no NVIDIA or AMD GPU, or only a driver's error",
               {list_text(without_gpu, 5)});
    add(findings, Severity::warning, Code::no_gpu,
        first_without ? format("{} ({})", {message, first_without->message}) : message,
        first_without && has_code(*first_without, Code::bad_profile)
            ? first_without->fix
            : "`gpuprobe fleet` lists such machines. Record them again when they work.");
  }
  if (first_fault) {
    add(findings, Code::machine_broken,
        format(broken.size() == 1 ? "{} had a fault when recorded ({})"
                                  : "{} had a fault when recorded (the first: {})",
               {list_text(broken, 5), first_fault->message}),
        "`gpuprobe fleet` lists such machines. Record them again when they work.");
  }
  return findings;
}

}  // namespace gpuprobe::fleet
