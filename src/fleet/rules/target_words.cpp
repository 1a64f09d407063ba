#include "fleet/rules/target_words.hpp"

#include <algorithm>

#include "base/finding.hpp"
#include "fleet/names/gpu_aliases.hpp"
#include "fleet/names/gpu_lookup.hpp"
#include "fleet/names/name_facts.hpp"
#include "fleet/profile.hpp"
#include "gpu/tables/amd.hpp"
#include "gpu/tables/architectures.hpp"
#include "gpu/tables/releases.hpp"
#include "toolchain/rules/portable.hpp"

namespace gpuprobe::fleet {
namespace {

constexpr const char* target_examples =
    "The list takes native, portable, GPU or generation names (H100, Ampere), architectures (86, "
    "8.6+PTX, 90a, gfx90a) and profiles.";

bool take_prefix(string_view& text, string_view prefix) {
  if (!starts_with(text, prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

bool take_suffix(string_view& text, string_view suffix) {
  if (!ends_with(text, suffix)) return false;
  text.remove_suffix(suffix.size());
  return true;
}

std::string capabilities_of_major(std::int64_t major) {
  Strings known;
  for (const Architecture& architecture : architectures) {
    if (architecture.capability.major == major)
      known.push_back(architecture.capability.version().str());
  }
  return known.empty() ? target_examples : format("Did you mean {}?", {join(known, " or ")});
}

[[noreturn]] void reject_capability(string_view entry, const Version& number) {
  for (const CudaRelease& release : cuda_releases) {
    if (release.cuda != number || number.minor < 0) continue;
    reject(Code::bad_target, format("\"{}\" is a CUDA version, not a compute capability", {entry}),
           format("Name the GPU instead (H100, or 9.0); the toolkit is chosen with "
                  "CMAKE_CUDA_COMPILER. For a GPU that really has this capability, write sm_{}{}.",
                  {number.major, number.minor}));
  }
  reject(Code::bad_target, format("no GPU has the compute capability \"{}\"", {entry}),
         capabilities_of_major(number.major < 20
                                   ? number.major
                                   : number.major / 10));  // 860 is how __CUDA_ARCH__ writes 8.6.
}

void check_suffix(string_view entry, const Target& target) {
  const Capability first = target.suffix == 'a' ? first_with_arch_suffix : first_with_family_suffix;
  if (!target.suffix || target.arch.capability() >= first) return;
  reject(Code::bad_target,
         format("\"{}\" does not exist: the suffix {} begins with compute capability {}",
                {entry, string_view(&target.suffix, 1), first.version()}),
         format("Did you mean {}?", {target.arch.text()}));
}

bool parse_architecture(string_view entry, string_view word, Target& target,
                        const Compiler& compiler) {
  if (take_suffix(word, "-real")) target.form = Target::Form::real_only;
  if (take_suffix(word, "-virtual")) target.form = Target::Form::ptx_only;
  const bool virtual_prefix = take_prefix(word, "compute_");
  if (virtual_prefix) target.form = Target::Form::ptx_only;
  const bool prefixed = virtual_prefix || take_prefix(word, "sm_") || take_prefix(word, "sm-") ||
                        take_prefix(word, "sm");
  target.suffix = take_suffix(word, "a") ? 'a' : take_suffix(word, "f") ? 'f' : '\0';
  const Version written = Version::parse(word);
  if (!written || written.major > 999) return false;  // 4090 is a name.
  const bool dotted = written.minor >= 0;
  if (!dotted && written.major < 20) {
    reject(Code::bad_target,
           format("\"{}\" is not a compute capability: it lacks the minor version", {entry}),
           capabilities_of_major(written.major));
  }
  const Version number = dotted ? written : sm(written.major).version();
  const Capability capability{number.major, number.minor};
  target.arch = capability;
  const Architecture& newest = architectures[std::size(architectures) - 1];
  const bool future = prefixed || (!dotted && capability > newest.capability);
  const bool known = find_architecture(capability) || accepts(compiler, capability);
  if (number.minor > 9 || number.patch >= 0 || !(known || (future && number.major < 20)))
    reject_capability(entry, number);
  check_suffix(entry, target);
  return true;
}

Targets named_targets(string_view name) {
  Targets found = lookup_generation(name);
  if (!found.empty()) return found;
  found = lookup_gpu(name);
  if (found.size() == 1) {
    if (found[0].arch.is_nvidia()) found[0].gross_memory = labelled_memory(name);
    found[0].gpus_by_name = gpus_in_name(name);
    found[0].as_typed = name;
  }
  if (found.size() <= 1) return found;
  Strings candidates;
  for (const Target& candidate : found) candidates.push_back(gpu_label(candidate));
  reject(Code::bad_target,
         format("\"{}\" is ambiguous: it may be {}", {name, join(candidates, ", ")}),
         "Give a longer name if there is one, or else the architecture.");
}

bool add_keyword(TargetSet& set, string_view word, const Compiler& compiler) {
  const bool native = is_one_of(word, {"native", "auto"});
  // all-major is portable too, so that it follows a requirement as that does.
  const bool portable = is_one_of(word, {"portable", "common", "all-major", "rapids"});
  set.native |= native;
  set.portable |= portable;
  const ArchList entries = expand_all(word, compiler);
  for (const Arch& entry : entries) set.nvidia.emplace_back(entry.capability).optional = portable;
  return native || portable || !entries.empty();
}

void check_modes(const Gfx& gfx) {
  for (const AmdGpus& known : amd_gpus) {
    if (gfx.processor() != known.gfx) continue;
    for (const std::string& mode : gfx.modes()) {
      if (!contains(starts_with(mode, "xnack") ? with_xnack : with_sramecc, known.gfx))
        reject(Code::bad_target,
               format("\"{}\" does not exist: {} has no mode {}",
                      {gfx.name, known.gfx, until(mode, "+-")}),
               format("Write {}.", {known.gfx}));
    }
  }
}

}  // namespace

bool add_target_word(TargetSet& set, string_view entry, const Compiler& compiler) {
  const std::string lowered = lower(entry);
  string_view word = lowered;
  if (add_keyword(set, word, compiler)) return true;
  if (const std::optional<Gfx> gfx = parse_gfx(word)) {
    check_modes(*gfx);
    set.amd.emplace_back(*gfx);
    return true;
  }
  Target target;
  const bool with_ptx = take_suffix(word, "+ptx");
  Targets found;
  if (parse_architecture(entry, word, target, compiler)) {
    found.push_back(target);
  } else if (word.find_first_not_of("0123456789. ") != string_view::npos || parse_number(word)) {
    // "5070" is a name, but "5.0 7.0" is two architectures.
    found = named_targets(entry.substr(0, word.size()));
  }
  if (with_ptx && !found.empty()) found.back().form = Target::Form::with_ptx;
  for (const Target& each : found) (each.arch.is_nvidia() ? set.nvidia : set.amd).push_back(each);
  return !found.empty();
}

bool add_names_with_slashes(TargetSet& set, string_view entry) {
  const Targets found = lookup_gpus_with_slashes(entry);
  for (const Target& each : found) (each.arch.is_nvidia() ? set.nvidia : set.amd).push_back(each);
  return !found.empty();
}

std::optional<Finding> explain_second_meaning(string_view entry) {
  for (const TwofoldName& name : twofold_names) {
    if (lower(entry) != name.word) continue;
    return make_finding(
        Code::ambiguous_name,
        format("\"{}\" may be either the GPU {} or {}, which has the {}. It is taken for the GPU",
               {entry, name.gpu, name.family, name.familys_gpu}),
        format("Write \"NVIDIA {}\" for the GPU, or the whole instance type, such as {}.",
               {upper(entry), name.example}));
  }
  return {};
}

bool looks_like_path(string_view entry) {
  const Strings words = split(entry, " ");
  return entry.find_first_of("/\\") != string_view::npos ||
         std::any_of(words.begin(), words.end(), [](const std::string& word) {
           return without_report_extension(word) != word;
         });
}

void reject_target(string_view entry) {
  if (looks_like_path(entry)) {
    reject(Code::bad_profile, format("the profile {} does not exist", {entry}),
           "Record one on the GPU machine with: gpuprobe --json > node.json");
  }
  if (starts_with(lower(entry), "gpu:") && parse_number(entry.substr(4)))
    reject(Code::bad_target, format("\"{}\" counts GPUs, but does not say which", {entry}),
           "Name the model too, as in gpu:a100:4.");
  const Strings similar = similar_names(entry);
  reject(Code::bad_target,
         format("\"{}\" is not a known GPU, architecture or profile", {entry.substr(0, 200)}),
         similar.empty() ? target_examples : format("Did you mean {}?", {join(similar, " or ")}));
}

}  // namespace gpuprobe::fleet
