#include "handover/advice.hpp"

#include "base/os/environment.hpp"
#include "base/os/file.hpp"
#include "base/os/process.hpp"

namespace gpuprobe::handover {

Finding with_whereabouts_of_gpuprobe(Finding finding) {
  if (!contains(finding.fix, "gpuprobe ") || !find_program("gpuprobe").empty()) return finding;
  // A prebuilt tool is in libexec/gpuprobe.
  const std::string beside =
      find_program(join_path(parent_path(module_path(nullptr)), "../../bin/gpuprobe"));
  finding.fix += beside.empty() ? " (`pip install` on GpuProbe's folder gives you gpuprobe.)"
                                : format(" (Your gpuprobe is {}.)", {real_path(beside)});
  return finding;
}

}  // namespace gpuprobe::handover
