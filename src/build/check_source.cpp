#include "build/check_source.hpp"

#include "base/os/file.hpp"
#include "build/rules/source_check.hpp"
#include "toolchain/rules/compiler_faults.hpp"
#include "toolchain/source_trial.hpp"

namespace gpuprobe::build {

SourceReply check_source(const SourceCheck& source, const Configuration& build,
                         const Cache& cache) {
  if (!source.file.empty() && !is_file(source.file))
    reject(Code::bad_input, format("the source {} does not exist", {source.file}),
           "Name a file relative to the current source folder.");
  const CudaChoice& cuda = build.answer.cuda;
  const Compiler& compiler = build.facts.cuda.compiler;
  if (!build.answer.cuda_works) return {{"there is no working CUDA compiler", {}}, "", {}};
  if (cuda.compiled.empty()) return {{"the build's architectures are not known", {}}, "", {}};

  const SourceTrial trial(source, compiler, build.request.cuda, cache);
  SourceReply checked;
  checked.files.insert(source.file);
  Tries tries;
  const auto take = [&checked](const Arch& entry, const SourceResult& result) {
    checked.files.insert(result.files.begin(), result.files.end());
    if (result.compiled) return true;
    checked.log += result.log + '\n';
    if (checked.reply.reason.empty())
      checked.reply.reason =
          format("for {}, {}", {arch_name(entry), first_error(after(result.log, "\n"))});
    return false;
  };
  for (ArchList next; !(next = next_tries(cuda, compiler, tries)).empty();) {
    const std::vector<SourceResult> results = trial.run(next, SourceTrial::Extent::device_code);
    for (std::size_t i = 0; i < next.size(); ++i)
      merge(take(next[i], results[i]) ? tries.passed : tries.failed, next[i]);
  }
  if (tries.passed.empty()) return checked;
  // The host's half is the same for every architecture.
  const Arch& any = tries.passed.front();
  if (take(any, trial.run({any}, SourceTrial::Extent::everything)[0]))
    checked.reply.qualified = list_that_compiles(cuda, tries);
  return checked;
}

}  // namespace gpuprobe::build
