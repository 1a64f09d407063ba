#include "loader/cudnn_parts.hpp"

#include "base/os/file.hpp"
#include "loader/loaded.hpp"
#include "loader/locator.hpp"

namespace gpuprobe::loader {
namespace {

struct CudnnPart {
  const char* name;
  Version since;
};

// A wheel that lacks one of these takes it from wherever the loader finds one.
constexpr CudnnPart cudnn_parts[] = {
    {"ops_infer", {8, 0}},
    {"ops_train", {8, 0}},
    {"cnn_infer", {8, 0}},
    {"cnn_train", {8, 0}},
    {"adv_infer", {8, 0}},
    {"adv_train", {8, 0}},
    {"graph", {9, 0}},
    {"ops", {9, 0}},
    {"cnn", {9, 0}},
    {"adv", {9, 0}},
    {"heuristic", {9, 0}},
    {"engines_precompiled", {9, 0}},
    {"engines_runtime_compiled", {9, 0}},
    {"engines_tensor_ir", {9, 20}},
};

Strings part_names(const std::string& folder, const Version& version) {
  Strings own;
  add_matches(own, folder, format("libcudnn_*.so.{}", {version.major}));
  Strings names;
  for (const std::string& path : own) names.emplace_back(file_name(path));
  for (const CudnnPart& part : cudnn_parts) {
    if (!own.empty() && part.since.major == version.major && part.since <= version)
      append_once(names, format("libcudnn_{}.so.{}", {part.name, version.major}));
  }
  return names;
}

}  // namespace

std::optional<Finding> find_stray_cudnn_part(const Library& cudnn) {
  const std::string folder = parent_path(real_path(cudnn.path));
  const LibraryLocator locator;
  for (const std::string& name : part_names(folder, cudnn.version)) {
    const std::string own = join_path(folder, name);
    std::string found = locator.find(name, cudnn.path);
    if (found.empty()) found = own;
    const Version version = version_in_file_name(found);
    const bool is_own = real_path(found) == real_path(own);
    if (version == cudnn.version || (is_own && version.minor < 0)) continue;
    const std::string fix =
        is_own || !exists(own)
            ? format("Install cuDNN in {} again, whole and in one release.", {folder})
            : format("Take {} off the library path, or put {} before it.",
                     {parent_path(found), folder});
    const Finding finding =
        make_finding(Code::cudnn_mismatch,
                     format("cuDNN {} is {}, but its part {} is from another install",
                            {cudnn.version, cudnn.path, real_path(found)}),
                     fix);
    return with_severity(finding, version.minor >= 0 ? Severity::error : Severity::warning);
  }
  return {};
}

}  // namespace gpuprobe::loader
