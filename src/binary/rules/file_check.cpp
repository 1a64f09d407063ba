#include "binary/rules/file_check.hpp"

#include <algorithm>

namespace gpuprobe::binary {
namespace {

bool serves(const std::string& list, const Build& build, const Target& target) {
  return may_run(cover(parse_cmake_list(list), provenance_of(build.cuda), target));
}

// `code` without what the build has meant for other GPUs than `target`. Such code is known by its
// list. A group excuses no more fat binaries than it has sources, so a stale one with the same list
// stays.
DeviceCode needed_code(const DeviceCode& code, const Build& build, const Target& target) {
  DeviceCode needed = code;
  needed.fat_binaries.clear();
  std::vector<KernelGroup> groups = build.kernel_groups;
  for (FatBinary fat_binary : code.fat_binaries) {
    const std::string list = list_of(fat_binary);
    // The driver links all inputs or none, so one without code is never harmless there.
    if (fat_binary.place == FatBinary::Place::loaded && !serves(list, build, target)) {
      if (includes(build.optional_architectures, list)) continue;
      for (KernelGroup& group : groups) {
        const auto excused = static_cast<int>(
            group.architectures == list ? std::min<std::int64_t>(group.sources, fat_binary.count)
                                        : 0);
        group.sources -= excused;
        fat_binary.count -= excused;
      }
    }
    if (fat_binary.count > 0) needed.fat_binaries.push_back(fat_binary);
  }
  return needed;
}

}  // namespace

std::string list_of(const FatBinary& fat_binary) {
  ArchList list;
  for (const CodeObject& object : fat_binary.objects) {
    if (object.kind == CodeObject::Kind::sass || is_compiled_by_driver(object))
      merge(list, entry_of(object));
  }
  return cmake_text(list);
}

FileCheck judge_file(const std::string& path, DeviceCode code, const Targets& targets) {
  FileCheck check{path, std::move(code), {}};
  const auto has_own_code = [&check](const Target& target) {
    return has_code_for(check.code, target.arch.vendor());
  };
  const bool meant_for_some = std::any_of(targets.begin(), targets.end(), has_own_code);
  for (const Target& target : targets)
    check.judgements.push_back(
        meant_for_some && !has_own_code(target) ? Judgement() : judge_code(check.code, target));
  return check;
}

Verdict file_verdict(const FileCheck& file) {
  Verdict verdict = file.code.damage.empty() ? Verdict::no_gpu_code : Verdict::unknown;
  for (const Judgement& judgement : file.judgements)
    verdict = worse_verdict(verdict, judgement.verdict);
  return verdict;
}

void excuse_optional_code(FileCheck& check, const Targets& targets, const Build& build,
                          bool library) {
  if (build.optional_architectures.empty() && build.kernel_groups.empty()) return;
  for (std::size_t i = 0; i < targets.size(); ++i) {
    const Verdict verdict = check.judgements[i].verdict;
    const bool is_meant = serves(build.architectures, build, targets[i]);
    if (!is_meant || (verdict != Verdict::partial && verdict != Verdict::fails)) continue;
    const Judgement without = judge_code(needed_code(check.code, build, targets[i]), targets[i]);
    // A program whose only kernels are in groups chooses among them itself.
    if (without.verdict == Verdict::no_gpu_code && !library && build.kernel_groups.empty())
      continue;
    check.judgements[i] = without;
    if (without.verdict == Verdict::no_gpu_code && !library)
      check.judgements[i].verdict = Verdict::runs;
  }
}

}  // namespace gpuprobe::binary
