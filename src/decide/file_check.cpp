#include "decide/file_check.hpp"

#include <algorithm>

namespace gpuprobe::detail {
namespace {

std::string list_of(const Container& container) {
  ArchList list;
  for (const Image& image : container.images) {
    if (image.kind == Image::Kind::ptx || image.kind == Image::Kind::sass)
      merge(list, entry_of(image));
  }
  return cmake_text(list);
}

}  // namespace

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

bool needs_full_search(const FileCheck& check, bool thorough) {
  if (thorough && check.code.recognised && check.code.damage.empty() && !has_gpu_code(check.code))
    return true;
  return std::any_of(check.judgements.begin(), check.judgements.end(),
                     [](const Judgement& judgement) { return !may_run(judgement.verdict); });
}

void excuse_optional_code(FileCheck& check, const Targets& targets, const Build& build,
                          bool library) {
  if (build.optional_architectures.empty()) return;
  for (std::size_t i = 0; i < targets.size(); ++i) {
    const auto covers = [&](const std::string& list) {
      return may_run(cover(parse_cmake_list(list), provenance_of(build.cuda), targets[i]));
    };
    const Verdict verdict = check.judgements[i].verdict;
    const bool excusable = verdict == Verdict::partial || (library && verdict == Verdict::fails);
    if (!excusable || !covers(build.architectures)) continue;
    DeviceCode needed = check.code;
    needed.containers.clear();
    for (const Container& container : check.code.containers) {
      const std::string list = list_of(container);
      // The driver links all inputs or none, so one without code is never harmless there.
      const bool optional = container.place == Container::Place::loaded &&
                            includes(build.optional_architectures, list);
      if (!optional || covers(list)) needed.containers.push_back(container);
    }
    check.judgements[i] = judge_code(needed, targets[i]);
  }
}

}  // namespace gpuprobe::detail
