#include "toolchain/source_trial.hpp"

#include "base/os/file.hpp"
#include "toolchain/command_line.hpp"
#include "toolchain/flags.hpp"

namespace gpuprobe::toolchain {
namespace {

constexpr std::size_t longest_log = 100000;

// Whether the failure may be the machine's, and gone next time.
bool may_be_passing(string_view output) {
  const std::string lowered = lower(output);
  for (const char* sign :
       {"killed", "due to signal", "no space left", "out of memory", "cannot allocate"}) {
    if (contains(lowered, sign)) return true;
  }
  return !contains(lowered, "error");
}

}  // namespace

SourceTrial::SourceTrial(SourceCheck source, Compiler compiler, CudaRequest request, Cache cache)
    : source_(std::move(source)),
      compiler_(std::move(compiler)),
      request_(std::move(request)),
      cache_(std::move(cache)) {
  if (!source_.file.empty()) return;
  source_.file = folder_.path("source.cu");
  write_file(source_.file, source_.text + '\n');
}

Compilation SourceTrial::compilation_for(const Arch& entry, const Strings& flags,
                                         Extent extent) const {
  CudaRequest request = request_;
  append_all(request.flags, flags);
  request.flags = without_architectures(request.flags);
  Compilation compilation =
      cuda_compilation(compiler_, request, {machine_code(entry.capability, entry.suffix)});
  compilation.source = source_.file;
  compilation.scratch = parent_path(folder_.path("source.cu"));
  compilation.with_host_code = extent == Extent::everything;
  return compilation;
}

Strings SourceTrial::compile(const std::vector<Compilation>& compilations,
                             const std::vector<Fingerprint>& fingerprints) const {
  const auto key_of = [&fingerprints](std::size_t i) {
    return Strings{"source", fingerprints[i].digest};
  };
  Strings logs;
  std::vector<std::size_t> places;
  std::vector<Compilation> untried;
  std::vector<Strings> commands;
  for (std::size_t i = 0; i < compilations.size(); ++i) {
    const std::optional<std::string> kept = cache_.find(key_of(i));
    logs.push_back(kept.value_or(""));
    if (kept) continue;
    places.push_back(i);
    Strings& command = commands.emplace_back(untried.emplace_back(compilations[i]).command);
    append_all(command, compilations[i].how_far());
    append_all(command, {source_.file, "-o", folder_.path(format("{}.out", {i}))});
  }
  const std::vector<CommandResult> outcomes = run_side_by_side(commands);
  // A file may have been saved meanwhile.
  const std::vector<Fingerprint> afterwards = take_fingerprints(untried);
  for (std::size_t n = 0; n < places.size(); ++n) {
    const std::size_t i = places[n];
    const auto& [compiled, output] = outcomes[n];
    if (!compiled)
      logs[i] = format("{}\n{}", {join(commands[n], " "), output.substr(0, longest_log)});
    const std::string& digest = afterwards[n].digest;
    if (!digest.empty() && digest == fingerprints[i].digest &&
        (compiled || !may_be_passing(output)))
      cache_.keep(key_of(i), logs[i], {});
  }
  return logs;
}

std::vector<SourceResult> SourceTrial::run(const ArchList& entries, Extent extent) const {
  std::vector<Compilation> compilations;
  for (const Arch& entry : entries) {
    for (const Strings& flags : source_.flags)
      compilations.push_back(compilation_for(entry, flags, extent));
  }
  const std::vector<Fingerprint> fingerprints = take_fingerprints(compilations);
  const Strings logs = compile(compilations, fingerprints);
  std::vector<SourceResult> results(entries.size());
  for (std::size_t i = 0; i < compilations.size(); ++i) {
    SourceResult& result = results[i / source_.flags.size()];
    append_all(result.files, fingerprints[i].files);
    if (result.compiled) result.log = logs[i];
    result.compiled = result.log.empty();
  }
  return results;
}

}  // namespace gpuprobe::toolchain
