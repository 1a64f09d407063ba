#include "toolchain/software.hpp"

#include "base/os/environment.hpp"
#include "base/os/file.hpp"
#include "base/os/process.hpp"
#include "gpu/tables/releases.hpp"
#include "loader/loaded.hpp"
#include "loader/locator.hpp"
#include "toolchain/headers.hpp"

namespace gpuprobe::toolchain {
namespace {

struct Software {
  const char* name;
  const char* toolkit_stem;  ///< Its name in the CUDA toolkit, if it is part of that.
  const char* files;         ///< Otherwise, the names that its implementations are loaded by.
};

constexpr Software software_table[] = {
    {"nvrtc", "nvrtc", "libnvrtc.so.13 libnvrtc.so.12 libnvrtc.so.11.2"},
    {"cublas", "cublas", "libcublas.so.13 libcublas.so.12 libcublas.so.11"},
    {"openmp", nullptr,
     "libgomp.so.1 libomp.so.5 libomp.so libiomp5.so vcomp140.dll libgomp-1.dll"},
    {"blas", nullptr,
     "libopenblas.so.0 libmkl_rt.so.2 libblis.so.4 libblas.so.3 libopenblas.dll mkl_rt.2.dll"},
    {"lapack", nullptr,
     "liblapack.so.3 libopenblas.so.0 libmkl_rt.so.2 libopenblas.dll mkl_rt.2.dll"},
    {"hip", nullptr,
     "libamdhip64.so.7 libamdhip64.so.6 libamdhip64.so.5 amdhip64_7.dll amdhip64_6.dll "
     "amdhip64.dll"},
};

std::string find_in_toolkit(const Software& software, const Toolkit& toolkit) {
  Strings files;
  if (!software.toolkit_stem || toolkit.root.empty()) return {};
  for (const char* pattern : {"lib64/lib{}.so.*", "lib/lib{}.so.*", "targets/*/lib/lib{}.so.*",
                              "bin/{}64_*.dll", "bin/x64/{}64_*.dll"}) {
    add_matches(files, toolkit.root, format(pattern, {software.toolkit_stem}));
  }
  return files.empty() ? std::string() : files[0];
}

bool is_file_of(const Software& software, string_view path) {
  const std::string name = lower(file_name(path));
  if (!software.toolkit_stem) return includes(split(software.files, " "), name);
  return starts_with(name, format(on_windows ? "{}64_" : "lib{}.so", {software.toolkit_stem}));
}

// The number after ".so." is the release only in NVIDIA's and AMD's libraries. OpenBLAS has it
// before.
Version software_version(const Software& software, const std::string& path) {
  const std::string real = real_path(path);
  if (software.name == string_view("hip")) return version_in_file_name(path);
  if (!software.toolkit_stem) return first_version(after(file_name(real), "-r"));
  const Version named = version_in_file_name(path);
  if (named.minor >= 0) return named;
  // A wheel's file has only the major version, but the header beside it has all.
  const bool cublas = software.name == string_view("cublas");
  const std::string header =
      read_text(join_path(parent_path(parent_path(real)),
                          cublas ? "include/cublas_api.h" : "include/cuda_runtime_api.h"));
  const auto macro = [&header](const char* name) {
    return static_cast<int>(macro_value(header, name).value_or(-1));
  };
  const Version stated = cublas ? Version{macro("CUBLAS_VER_MAJOR"), macro("CUBLAS_VER_MINOR"),
                                          macro("CUBLAS_VER_PATCH")}
                                : cuda_version_from_number(macro("CUDART_VERSION"));
  return stated.major == named.major ? stated : named;
}

}  // namespace

std::vector<Feature> find_software(const Toolkit& toolkit) {
  const LibraryLocator locator;
  const Strings loaded = loaded_libraries();
  std::vector<Feature> features;
  for (const Software& software : software_table) {
    Feature& feature = features.emplace_back();
    feature.name = software.name;
    feature.kind = "library";
    for (const std::string& path : loaded) {
      if (!is_file_of(software, path)) continue;
      feature.in_build = true;
      feature.build_version = software_version(software, path);
      feature.path = path;
    }
    if (feature.path.empty()) feature.path = find_in_toolkit(software, toolkit);
    for (const std::string& name : split(software.files, " ")) {
      if (feature.path.empty()) feature.path = locator.find(name, "");
    }
    feature.on_machine = !feature.path.empty();
    if (feature.on_machine) feature.machine_version = software_version(software, feature.path);
  }
  return features;
}

}  // namespace gpuprobe::toolchain
