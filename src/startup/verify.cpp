#include "startup/verify.hpp"

#include <algorithm>
#include "base/os/file.hpp"
#include "base/os/process.hpp"
#include "binary/libraries.hpp"
#include "gpu/tables/nvidia_libraries.hpp"
#include "loader/loaded.hpp"
#include "machine/gpus.hpp"
#include "machine/hosts.hpp"
#include "startup/boundary.hpp"
#include "startup/rules/verification.hpp"

namespace gpuprobe {
namespace startup {
namespace {

DeviceCode read_own_code(const std::string& path, const Build& build) {
  try {
    DeviceCode code = read_device_code(path, Search::headers);
    // The CUDA runtime that is linked in needs a driver of its own major version.
    if (has_code_for(code, Vendor::nvidia))
      code.linked_toolkit = std::max(code.linked_toolkit, build.cuda);
    return code;
  } catch (const Error&) {
    return {};  // A program may be executable and yet not readable.
  }
}

std::vector<LinkedLibrary> libraries_to_read(const std::string& path, bool all_that_are_loaded) {
  LoadOrderReader reader;
  const Strings loaded = loaded_libraries();
  for (const std::string& library : loaded)
    reader.already_loaded.try_emplace(std::string(file_name(library)), FoundLibrary{library, {}});
  std::vector<LinkedLibrary> libraries =
      find_linked_libraries(path, reader,
                            all_that_are_loaded ? Reach::whole_loader : Reach::own_libraries)
          .found;
  for (const std::string& library : all_that_are_loaded ? loaded : Strings()) {
    const string_view name = file_name(library);
    const bool is_extra = is_nvidias_library(name) && !is_essential_library(library_in_file(name));
    if (library != path && !is_driver_library(name))
      libraries.push_back({library, is_extra ? Part::Role::optional : Part::Role::library});
  }
  return libraries;
}

// For people: what the first file with GPU code holds.
std::string holdings_of(const Software& program) {
  for (const Part& part : program.parts) {
    if (has_gpu_code(part.files[0]->code)) return join(object_names(part.files[0]->code), " ");
  }
  return {};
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

Verification verify_with_advice(const Build& build, const VerifyOptions& options,
                                const std::string& advice) {
  return make_result<Verification>([&](Verification& result) {
    const Isolation isolation = isolation_of(options);
    const std::string path = module_path(options.module);
    Program program;
    program.add({"this program", read_own_code(path, build)}, Part::Role::core);
    program.add_libraries(libraries_to_read(path, options.loaded_libraries), Search::headers);
    const std::string held = holdings_of(program.software);

    // A build for the CPU alone wakes no driver.
    result.ok = held.empty() && build.architectures.empty() && build.hip_architectures.empty();
    if (result.ok) return;
    const Machine machine = survey_gpus(Depth::enough, isolation);
    const StartFacts facts{machine, read_jit_rules(machine.driver),
                           load_program_libraries(build, isolation), advice};
    result = held.empty() ? judge_lists(build, facts)
                          : judge_start(build, program.software, held, facts);
  });
}

}  // namespace startup

Verification verify(const Build& build, const VerifyOptions& options) {
  return startup::verify_with_advice(build, options, {});
}

}  // namespace gpuprobe
