#include "toolchain/install.hpp"

#include <algorithm>
#include "base/os/file.hpp"
#include "toolchain/headers.hpp"

namespace gpuprobe::toolchain {

void sort_newest_first(Strings& paths) {
  // Of libcudnn.so.9 and the libcudnn.so.9.10.2 that it leads to, the first is taken.
  const auto rank = [](const std::string& path) {
    return first_version(file_name(real_path(path)));
  };
  std::stable_sort(paths.begin(), paths.end(), [&rank](const std::string& a, const std::string& b) {
    return rank(a) > rank(b);
  });
}

void find_header(Install& install, const LibraryKind& kind, const Strings& folders) {
  for (const std::string& name : split(kind.headers, " ")) {
    for (const std::string& folder : folders) {
      if (install.header.empty() && is_file(join_path(folder, name)))
        install.header = join_path(folder, name);
    }
  }
}

void find_library(Install& install, const LibraryKind& kind, const Strings& places) {
  // Wheels and run-time packages have no unversioned link. The header's major is the one to take.
  const Version version = header_version(kind, install.header);
  const std::string soname =
      version ? format("lib{}.so.{}*", {kind.stem, version.major}) : "lib{}.so";
  const std::string import_library = format("{}_{}.lib", {kind.stem, version.major});
  for (const std::string& place : places) {
    if (!install.library.empty()) return;
    Strings files;
    if (is_file(place)) files.push_back(place);
    for (const char* name : {"lib{}.so", "{}.lib", import_library.c_str(), "{}_1*.lib",
                             soname.c_str(), "lib{}.so.*"}) {
      if (files.empty()) add_matches(files, place, format(name, {kind.stem}));
    }
    sort_newest_first(files);
    if (files.empty() && is_cudnn(kind)) files = cudnn_archives(place);
    if (!files.empty()) install.library = files[0];
  }
}

Version header_version(const LibraryKind& kind, const std::string& header) {
  const std::string text = read_text(header);
  Strings parts;
  for (const std::string& macro : split(kind.macros, " ")) {
    const Number value = macro_value(text, macro);
    if (!value) return {};
    parts.push_back(std::to_string(*value));
  }
  return Version::parse(join(parts, "."));
}

Strings library_headers(const LibraryKind& kind, const std::string& folder) {
  Strings headers;
  add_matches(headers, folder, format("{}*", {kind.header_prefix}));
  return headers;
}

Strings cudnn_archives(const std::string& folder) {
  const Strings names = list_directory(folder, nullptr, "libcudnn");
  Strings archives;
  for (const char* ending : {"_static.a", "_static_v9.a", "_static_v8.a"}) {
    for (const std::string& name : names) {
      const std::string path = join_path(folder, name);
      if (ends_with(name, ending) && exists(path)) archives.push_back(path);
    }
    if (!archives.empty()) break;
  }
  return archives;
}

}  // namespace gpuprobe::toolchain
