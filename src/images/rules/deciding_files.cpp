#include "images/rules/deciding_files.hpp"

#include "base/path.hpp"
#include "gpu/tables/nvidia_libraries.hpp"
#include "packages/package_index.hpp"

namespace gpuprobe::images {

bool is_passed_over(string_view real_path) {
  const std::string path = format("{}/", {real_path});
  for (const char* start : {"/proc/", "/sys/", "/dev/", "/usr/local/cuda/", "/usr/local/cuda-",
                            "/usr/local/nvidia/", "/opt/cuda/", "/opt/rocm", "/opt/nvidia/hpc_sdk/",
                            "/usr/lib/nvidia-cuda-toolkit/", "/usr/lib/debug/", "/var/cache/"}) {
    if (starts_with(path, start)) return true;
  }
  return contains_any(path,
                      {"/nsight", "/compute-sanitizer/", "/stubs/", "/.cache/", "/testdata/"});
}

bool is_read_as_text(string_view name) {
  const string_view file = file_name(name);
  return is_package_metadata(name) || ends_with(name, ".pth") || file == "pyvenv.cfg" ||
         (contains_any(name, {".dist-info/", ".egg-info/"}) && !contains(name, "/licenses/")) ||
         (contains(file, "editable") && ends_with(file, ".py")) ||
         contains_any(name, {"conda-meta/", "etc/ld.so.", ".singularity.d/env/"}) ||
         ends_with(name, "etc/environment");
}

bool has_shell_name(string_view name) {
  return ends_with(name, ".sh") || ends_with(name, ".bash") || ends_with(name, ".env") ||
         is_one_of(file_name(name), {"activate", ".bashrc", ".profile", "profile"});
}

bool is_frameworks_file(string_view name) {
  const std::string stem = library_stem(file_name(name));
  return starts_with(stem, "torch_") || starts_with(stem, "tensorflow") ||
         starts_with(stem, "onnxruntime") || stem == "xla_cuda_plugin";
}

}  // namespace gpuprobe::images
