#include "fleet/target_list.hpp"

#include <algorithm>

#include "base/os/environment.hpp"
#include "base/os/file.hpp"
#include "fleet/names/gpu_aliases.hpp"
#include "fleet/names/gpu_lookup.hpp"
#include "fleet/rules/target_words.hpp"

namespace gpuprobe::fleet {
namespace {

constexpr std::size_t most_words_in_entry = 9;

class TargetListReader {
 public:
  TargetListReader(const Strings& folders, const Compiler& compiler, Findings& findings,
                   ProfileLoader::BadFiles bad_files)
      : folders_(folders), compiler_(compiler), findings_(findings), profiles_(set_, bad_files) {}

  TargetSet read(string_view text) {
    for (const std::string& item : split(text, ";\n")) {
      if (contains(item, ",") && take_path(item)) continue;
      for (const std::string& part : split(without_slurms_extras(item), ",")) read_words(part);
    }
    add_all(findings_, profiles_.findings_about_files());
    add_all(findings_, profiles_.findings_about_machines());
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
    if (looks_like_path(entry))
      return (entry.size() > 1 && take_path(entry)) || add_names_with_slashes(set_, entry);
    if (!add_target_word(set_, entry, compiler_)) return take_path(entry);
    add(findings_, explain_second_meaning(entry));
    return true;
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
  Findings& findings_;
  TargetSet set_;
  ProfileLoader profiles_;
};

}  // namespace

TargetSet read_target_list(string_view text, const Strings& folders, const Compiler& compiler,
                           Findings& findings, ProfileLoader::BadFiles bad_files) {
  TargetSet set = TargetListReader(folders, compiler, findings, bad_files).read(text);
  if (set.nvidia.empty() && set.amd.empty() && !set.native && !set.portable) {
    if (const Finding* bad_file = find_code(findings, Code::bad_profile)) throw Error(*bad_file);
    if (const Finding* unknown = find_code(findings, Code::gpu_unknown))
      reject(Code::bad_profile, unknown->message, unknown->fix);
    reject(set.profiles ? Code::bad_profile : Code::bad_target,
           format("there is no GPU in \"{}\"", {text}),
           "Name a GPU, or record the profile on a machine that has one.");
  }
  return set;
}

}  // namespace gpuprobe::fleet
