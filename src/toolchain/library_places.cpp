#include "toolchain/library_places.hpp"

#include "base/os/environment.hpp"
#include "base/os/file.hpp"
#include "toolchain/headers.hpp"
#include "toolchain/install.hpp"

namespace gpuprobe::toolchain {
namespace {

void add_prefix(Strings& prefixes, const std::string& prefix) {
  if (prefix.empty() || !exists(prefix) || includes(prefixes, prefix)) return;
  Strings pythons;
  add_matches(pythons, prefix, on_windows ? "Lib" : "lib/python3*");
  for (const std::string& python : pythons) {
    for (const char* packages : {"site-packages", "dist-packages"})
      add_matches(prefixes, python, packages);
  }
  prefixes.push_back(prefix);
  if (on_windows) add_matches(prefixes, prefix, "Library");
}

// Windows' installer keeps include/12.9 beside include/13.0, and lib/12.9/x64 beside lib/13.0/x64.
void add_toolkit_folders(Strings& folders, const std::string& base, const Version& toolkit) {
  Version best;
  for (const std::string& name :
       list_directory(base, nullptr, toolkit ? format("{}.", {toolkit.major}) : "1")) {
    const Version version = Version::parse(name);
    if (version.minor >= 0 && version > best) best = version;
  }
  if (!best) return;
  add_matches(folders, base, format("{}/x64", {best}));
  add_matches(folders, base, best.str());
}

}  // namespace

void add_library_hints(LibraryRequest& request,
                       const std::function<std::string(const std::string&)>& lookup) {
  for (std::size_t i = 0; i < std::size(library_kinds); ++i) {
    const auto collect = [&](std::vector<Given>& hints,
                             std::initializer_list<const char*> suffixes) {
      for (const char* suffix : suffixes) {
        for (const std::string& prefix : split(library_kinds[i].prefixes, " ")) {
          const std::string name = format("{}_{}", {prefix, suffix});
          const std::string value = lookup(name);
          if (value.empty() || ends_with(value, "NOTFOUND")) continue;
          for (const std::string& path : exists(value) ? Strings{value} : split_paths(value))
            hints.push_back({path, name});
        }
      }
    };
    collect(request.hints[i].roots,
            {"ROOT", "ROOT_DIR", "PATH", "HOME", "DIR", "INSTALL_DIR", "INSTALL_PATH"});
    collect(request.hints[i].include_dirs, {"INCLUDE_DIR", "INCLUDE_PATH", "INCLUDE_DIRS"});
    collect(request.hints[i].libraries, {"LIBRARY", "LIBRARY_PATH", "LIBRARY_DIR", "LIBRARY_DIRS",
                                         "LIB_DIR", "LIB_PATH", "LIBPATH"});
  }
}

Strings search_places(const LibraryRequest& request, const Platform& platform,
                      const Compiler& compiler) {
  Strings prefixes;
  for (const std::string& prefix : request.prefixes) add_prefix(prefixes, prefix);
  if (platform.cross) {
    Strings roots = platform.find_roots;
    if (!platform.sysroot.empty()) roots.insert(roots.begin(), platform.sysroot);
    for (const std::string& root : roots) {
      for (const char* below : {"usr/local/cuda", "usr/local", "usr", ""})
        add_matches(prefixes, root, below);
    }
    return prefixes;
  }
  for (const std::string& prefix : split_paths(variable("CMAKE_PREFIX_PATH")))
    add_prefix(prefixes, prefix);
  add_prefix(prefixes, variable("VIRTUAL_ENV"));
  add_prefix(prefixes, variable("CONDA_PREFIX"));
  add_prefix(prefixes, compiler.root);
  if (!compiler.include_dir.empty()) add_prefix(prefixes, parent_path(compiler.include_dir));
  for (const std::string& folder : split_paths(variable("LD_LIBRARY_PATH"))) {
    if (is_absolute(folder)) add_matches(prefixes, folder, "");
  }
  if (on_windows) return prefixes;
  for (const char* system : {"/usr/local/cuda", "/usr/local", "/usr"})
    add_prefix(prefixes, system_path(system));
  if (!variable("HOME").empty()) add_prefix(prefixes, join_path(variable("HOME"), ".local"));
  return prefixes;
}

Strings library_prefixes(const LibraryKind& kind, const Strings& places) {
  Strings prefixes;
  for (const std::string& place : places) {
    if (!ends_with(place, "-packages")) {
      prefixes.push_back(place);
      continue;
    }
    add_matches(prefixes, place, format("nvidia/{}", {kind.key}));
    add_matches(prefixes, place, format("{}_libs", {kind.key}));
  }
  Strings versions;
  if (on_windows)
    add_matches(versions, variable("ProgramFiles"), format("NVIDIA/{}/v*", {kind.title}));
  sort_newest_first(versions);
  append_all(prefixes, versions);
  return prefixes;
}

Strings hinted_prefixes(const LibraryKind& kind, const std::string& hint) {
  Strings prefixes;
  if (is_directory(hint)) prefixes.push_back(hint);
  add_matches(prefixes, hint, format("nvidia/{}", {kind.key}));
  add_matches(prefixes, hint, format("{}_libs", {kind.key}));
  add_matches(prefixes, hint, format("lib/python3*/site-packages/nvidia/{}", {kind.key}));
  // lib, lib/x86_64-linux-gnu and lib/12.9/x64, or a file in one of those.
  constexpr int most_levels = 4;
  std::string folder = hint.substr(0, hint.find_last_not_of("/\\") + 1);
  for (int level = 0; level < most_levels && exists(hint); ++level) {
    const string_view name = file_name(folder);
    if (is_one_of(name, {"lib", "lib64", "include", "bin"})) {
      prefixes.push_back(parent_path(folder));
      // TensorRT's archive has its headers at the top, and its libraries in targets/<triple>/lib.
      const std::string above = parent_path(parent_path(folder));
      if (file_name(above) == "targets") prefixes.push_back(parent_path(above));
      break;
    }
    if (!is_file(folder) && name != "x64" && !ends_with(name, "-linux-gnu") &&
        !Version::parse(name))
      break;
    folder = parent_path(folder);
  }
  return prefixes;
}

Strings prefix_folders(const std::string& prefix, string_view kind, const Platform& platform,
                       const Version& toolkit) {
  const std::string processor = platform.processor.empty() ? host_processor : platform.processor;
  Strings folders;
  for (const char* below : {"{}", "{}/{}-linux-gnu", "{}64", "{}/x64", "cuda/{}", "cuda/{}64"}) {
    add_matches(folders, prefix, format(below, {kind, processor}));
  }
  add_matches(folders, prefix, format("targets/{}-linux/{}", {processor, kind}));
  add_matches(folders, prefix, format("targets/{}-linux-gnu/{}", {processor, kind}));
  add_toolkit_folders(folders, join_path(prefix, kind), toolkit);
  folders.push_back(prefix);
  return folders;
}

Number labelled_cuda_major(const LibraryKind& kind, const std::string& prefix) {
  Strings marks;
  add_matches(marks, parent_path(parent_path(prefix)),
              format("nvidia_{}_cu*.dist-info", {kind.key}));
  add_matches(marks, parent_path(prefix), format("{}_cu*_libs-*.dist-info", {kind.key}));
  if (marks.size() != 1) {
    marks.clear();
    add_matches(marks, prefix, "conda-meta/cuda-version-*.json");
  }
  if (marks.size() == 1) return first_version(file_name(marks[0])).major;
  const Version toolkit = is_file(join_path(prefix, "version.json"))
                              ? toolkit_version_in(join_path(prefix, "include"))
                              : Version();
  return toolkit ? Number(toolkit.major) : Number();
}

}  // namespace gpuprobe::toolchain
