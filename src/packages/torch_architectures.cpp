#include "packages/torch_architectures.hpp"

#include "base/os/file.hpp"
#include "base/timeout.hpp"
#include "packages/environment.hpp"

namespace gpuprobe::packages {

ArchList architectures_torch_accepts() {
  ArchList list;
  for (const std::string& folder :
       current_environment(Isolation().timeout).value_or(PythonEnvironment()).folders) {
    const std::string text = read_text(join_path(folder, "torch/utils/cpp_extension.py"));
    for (const std::string& entry :
         split(until(after(text, "supported_arches = ["), "]"), ",'\" \r\n")) {
      if (const std::optional<Arch> arch = parse_cmake_arch(join(split(entry, "."), "")))
        merge(list, *arch);
    }
    if (!text.empty()) break;
  }
  return list;
}

}  // namespace gpuprobe::packages
