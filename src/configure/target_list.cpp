#include "configure/target_list.hpp"

#include <algorithm>

#include "decide/target_words.hpp"
#include "formats/profile.hpp"
#include "knowledge/gpu_lookup.hpp"
#include "model/device.hpp"
#include "os/environment.hpp"
#include "os/file.hpp"

namespace gpuprobe::detail {
namespace {

constexpr std::size_t most_words_in_entry = 9;
constexpr std::size_t most_fleet_findings = 20;

class ProfileLoader final : MachineSink {
 public:
  ProfileLoader(TargetSet& set, Findings& findings) : set_(set), findings_(findings) {}

  void load(const std::string& path) {
    const int before = set_.profiles;
    if (is_directory(path)) {
      load_folder(path, "");
    } else {
      load_file(path, std::string(file_name(path)), true);
    }
    if (set_.profiles == before)
      reject(Code::bad_profile, format("the folder {} holds no profile", {path}), how_to_record);
  }

 private:
  static constexpr const char* how_to_record =
      "Record one on the GPU machine with: gpuprobe --json > node.json";

  void load_folder(const std::string& folder, const std::string& prefix) {
    const std::string real = real_path(folder);
    if (includes(folders_, real)) return;
    folders_.push_back(real);
    set_.paths.push_back(folder);
    std::string error;
    for (const std::string& name : list_directory(folder, &error)) {
      if (name[0] == '.') continue;
      const std::string path = join_path(folder, name);
      const FileType type = file_type(path);
      const bool expected = has_profile_extension(name);
      if (type == FileType::directory) {
        load_folder(path, format("{}{}/", {prefix, name}));
      } else if (type == FileType::file || (expected && type == FileType::missing)) {
        load_file(path, prefix + name, expected);
      }
    }
    if (!error.empty())
      reject(Code::bad_profile, format("cannot read {}: {}", {folder, error}),
             "Check its permissions.");
  }

  // A folder may hold notes and job scripts too, so only its .json and .csv files must be profiles.
  void load_file(const std::string& path, const std::string& name, bool expected) {
    if (!read_file(path, max_profile_size + 1, bytes_)) {
      reject(Code::bad_profile, format("cannot read {}: {}", {path, bytes_}),
             "Check the path and its permissions.");
    }
    if (!expected && bytes_.size() > max_profile_size) return;
    name_ = name == name_ ? path : name;
    reports_ = 0;
    set_.paths.push_back(path);
    if (read_reports(bytes_, path, *this) > 0 || !expected) return;
    const string_view first_line = until(trim(bytes_), "\r\n").substr(0, 120);
    reject(Code::bad_profile,
           format(first_line.empty() ? "{}:1:1: the file is empty"
                                     : "{}:1:1: neither gpuprobe's JSON nor nvidia-smi's CSV is in "
                                       "it; it starts with \"{}\"",
                  {path, first_line}),
           how_to_record);
  }

  void take(const Machine& machine, string_view label) override {
    reports_ = label == label_ ? reports_ + 1 : 1;
    label_ = label;
    const std::string name = format(reports_ > 1 ? "{}{}{}#{}" : "{}{}{}",
                                    {name_, label.empty() ? "" : ":", label, reports_});
    const auto add_gpus = [&](Targets& targets, Vendor vendor) {
      const Targets gpus = machine_targets(machine, vendor, name);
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
    Strings common;
    for (const std::string& feature : machine.cpu.features) {
      if (set_.profiles == 0 || includes(set_.cpu_features, feature)) common.push_back(feature);
    }
    set_.cpu_features = common;
    ++set_.profiles;
    set_.machines.push_back({name, {}});
    if (findings_.size() >= most_fleet_findings) return;
    for (const Device& device : machine.devices) {
      if (!is_nvidia(device) || device.compute_capability) continue;
      add(findings_, Code::gpu_unknown,
          format("the compute capability of {} on {} is unknown, so it is left out",
                 {device_label(device), name}),
          "Record the profile where the driver works, or add the architecture to the targets.");
    }
    if (nvidia + amd == 0)
      add(findings_, Severity::warning, Code::no_gpu,
          format("the profile {} has no NVIDIA or AMD GPU, or only a driver's error", {name}),
          how_to_record);
  }

  TargetSet& set_;
  Findings& findings_;
  Strings folders_;
  std::string bytes_;
  std::string name_;
  std::string label_;
  int reports_ = 0;  ///< So far, with that label.
};

class TargetListReader {
 public:
  TargetListReader(const Strings& folders, const Compiler& compiler, Findings& findings)
      : folders_(folders), compiler_(compiler), profiles_(set_, findings) {}

  TargetSet read(string_view text) {
    for (const std::string& item : split(text, ";\n")) {
      if (contains(item, ",") && take_path(item)) continue;
      for (const std::string& part : split(item, ",")) read_words(part);
    }
    return std::move(set_);
  }

 private:
  bool take_path(const std::string& entry) {
    const std::string path =
        starts_with(entry, "~/") ? join_path(variable("HOME"), entry.substr(2)) : entry;
    std::string found = is_absolute(path) || folders_.empty() ? path : std::string();
    for (const std::string& folder : folders_) {
      if (found.empty() && exists(join_path(folder, path))) found = join_path(folder, path);
    }
    if (found.empty() || !exists(found)) return false;
    profiles_.load(found);
    return true;
  }

  // A word wins over a file of that name: a folder called "native" or "h100" is written "./h100".
  bool take_entry(const std::string& entry) {
    return (!looks_like_path(entry) && add_target_word(set_, entry, compiler_)) || take_path(entry);
  }

  // "A100 RTX 6000 Ada 8.6" is three entries: each is the longest run of words that means
  // something.
  void read_words(const std::string& part) {
    if (looks_like_path(part) && take_path(part)) return;
    const Strings words = split(part, " \t");
    for (std::size_t first = 0; first < words.size();) {
      std::size_t end = std::min(words.size(), first + most_words_in_entry);
      while (end > first && !take_run(words, first, end)) --end;
      if (end == first) reject_target(run_of(words, suspect_start(words, first), words.size()));
      first = end;
    }
  }

  // "RTX" in "RTX 4095" is ambiguous, but the fault is in the number.
  bool take_run(const Strings& words, std::size_t first, std::size_t end) {
    try {
      return take_entry(run_of(words, first, end));
    } catch (const Error& error) {
      const bool longer = end < words.size() && has_code(error.finding(), Code::bad_target);
      if (longer && !similar_names(run_of(words, first, end + 1)).empty())
        reject_target(run_of(words, first, end + 1));
      throw;
    }
  }

  // In "RTX 4090 Tii" the stray word belongs to the name before it.
  static std::size_t suspect_start(const Strings& words, std::size_t stray) {
    return stray > 0 && !similar_names(run_of(words, 0, words.size())).empty() ? 0 : stray;
  }

  static std::string run_of(const Strings& words, std::size_t first, std::size_t end) {
    std::string run = words[first];
    while (++first < end) run = format("{} {}", {run, words[first]});
    return run;
  }

  const Strings& folders_;
  const Compiler& compiler_;
  TargetSet set_;
  ProfileLoader profiles_;
};

}  // namespace

TargetSet read_target_list(string_view text, const Strings& folders, const Compiler& compiler,
                           Findings& findings) {
  TargetSet set = TargetListReader(folders, compiler, findings).read(text);
  if (set.nvidia.empty() && set.amd.empty() && !set.native && !set.portable) {
    reject(set.profiles ? Code::bad_profile : Code::bad_target,
           format("the targets \"{}\" hold no GPU", {text}),
           "Name a GPU, or record the profile on a machine that has one.");
  }
  return set;
}

}  // namespace gpuprobe::detail
