#include "base/os/process.hpp"
#include "binary/reader.hpp"
#include "loader/loaded.hpp"
#include "machine/evidence.hpp"
#include "machine/gpus.hpp"
#include "startup/boundary.hpp"
#include "startup/rules/verification.hpp"

namespace gpuprobe {
namespace startup {
namespace {

std::vector<FileCheck> check_program_files(const Strings& paths, const Targets& gpus) {
  std::vector<FileCheck> files;
  for (const std::string& path : paths) {
    try {
      files.push_back(judge_file(path, read_device_code(path, Search::headers), gpus));
    } catch (const Error&) {
      files.emplace_back();  // A program may be executable and yet not readable.
    }
  }
  return files;
}

ProgramLibraries load_program_libraries(const Build& build, const Isolation& isolation) {
  ProgramLibraries libraries;
  for (const LibraryKind& kind : library_kinds) {
    std::optional<LoadedLibrary>& loaded = libraries.emplace_back();
    const Version& built_with = build.*kind.built_with;
    if (!built_with || !kind.version_call) continue;
    // A program may have been linked against another major version than its headers had.
    const std::optional<int> major = linked_major(kind, built_with.major);
    if (major || build.requirements.*kind.requirement)
      loaded = load_library(kind, major.value_or(built_with.major), isolation);
  }
  return libraries;
}

}  // namespace
}  // namespace startup

Verification verify(const Build& build, const VerifyOptions& options) {
  using namespace startup;
  return make_result<Verification>([&](Verification& result) {
    const Isolation isolation = isolation_of(options);
    const JitVariables jit = read_jit_variables();
    Strings paths{module_path(options.module)};
    for (const std::string& library : options.loaded_libraries ? loaded_libraries() : Strings())
      append_once(paths, library);
    // A build for the CPU alone wakes no driver.
    if (build.architectures.empty() && build.hip_architectures.empty()) {
      result = judge_build(build, check_program_files(paths, {}), {}, jit);
      if (result.ok) return;
    }
    const Machine machine = survey_gpus(Depth::enough, isolation);
    result =
        judge_build(build, check_program_files(paths, runnable_gpus(machine, jit)), machine, jit);
    judge_libraries(result, build, load_program_libraries(build, isolation));
  });
}

}  // namespace gpuprobe
