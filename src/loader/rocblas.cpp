#include "loader/rocblas.hpp"

#include "base/os/environment.hpp"
#include "base/os/file.hpp"

namespace gpuprobe::loader {

RocblasKernels rocblas_kernels_beside(const std::string& library_folder) {
  Strings folders;
  if (is_directory(variable("ROCBLAS_TENSILE_LIBPATH")))
    folders.push_back(variable("ROCBLAS_TENSILE_LIBPATH"));
  if (!library_folder.empty()) {
    for (const char* below : {"rocblas/library", "rocblas/*/library", "library"})
      add_matches(folders, library_folder, below);
  }
  RocblasKernels kernels;
  if (folders.empty()) return kernels;
  kernels.folder = folders[0];
  for (const std::string& name : list_directory(kernels.folder)) {
    for (const std::string& word : split(name, "_-.")) {
      if (starts_with(word, "gfx")) append_once(kernels.processors, word);
    }
  }
  return kernels;
}

}  // namespace gpuprobe::loader
