#include "base/os/file.hpp"
#include "base/os/process.hpp"
#include "cli/commands.hpp"

namespace gpuprobe::cli {

int cmake_dir_command() {
  const std::string own_folder = parent_path(real_path(module_path(nullptr)));
  // pip puts the executable among the scripts, and the rest with the Python package. The last place
  // is the release archive's.
  Strings found;
  for (const char* pattern :
       {GPUPROBE_PATH_TO_MODULE, "../lib/python3*/site-packages/gpuprobe/" GPUPROBE_MODULE_DIR,
        "../lib/python3*/dist-packages/gpuprobe/" GPUPROBE_MODULE_DIR,
        "../Lib/site-packages/gpuprobe/" GPUPROBE_MODULE_DIR, "../gpuprobe/" GPUPROBE_MODULE_DIR,
        "../../cmake"})
    add_matches(found, own_folder, format("{}/GpuProbeConfig.cmake", {pattern}));
  if (found.empty())
    reject(Code::file_unreadable,
           format("GpuProbe's CMake package is not installed beside {}", {own_folder}),
           "Install all of GpuProbe, or set GpuProbe_DIR to the cmake folder of its sources.");
  print(parent_path(real_path(found[0])) + '\n');
  return exit_yes;
}

}  // namespace gpuprobe::cli
