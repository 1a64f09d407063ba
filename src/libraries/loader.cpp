#include "libraries/loader.hpp"

#include "binary/elf.hpp"
#include "binary/pe.hpp"
#include "model/finding.hpp"
#include "os/environment.hpp"
#include "os/file.hpp"

namespace gpuprobe::detail {
namespace {

// A file that cannot be read links to nothing. Whoever reads its GPU code reports why.
Linkage read_linkage(const std::string& path, bool* windows = nullptr) {
  try {
    const RandomAccessFile file(path);
    ByteSource source(file);
    const Bytes bytes(source);
    if (is_elf(bytes)) return elf_linkage(bytes);
    if (!is_pe(bytes)) return {};
    if (windows) *windows = true;
    return pe_linkage(bytes);
  } catch (const Error&) {
    return {};
  } catch (const Damage&) {
    return {};
  }
}

void add_search_path(Strings& folders, string_view list, const std::string& origin) {
  for (std::string folder : split(list, ":")) {
    for (const string_view token : {"$ORIGIN", "${ORIGIN}"}) {
      if (starts_with(folder, token)) folder.replace(0, token.size(), origin);
    }
    folders.push_back(contains(folder, "/..") ? real_path(folder) : folder);
  }
}

}  // namespace

// A file that loads others, with the folders that it and those before it bring to the search.
struct LibraryLocator::Loader {
  bool windows = on_windows;
  Linkage linkage;
  Strings rpath;
  Strings runpath;

  Loader(const std::string& path, const Loader* parent) {
    if (path.empty()) return;
    windows = false;
    linkage = read_linkage(path, &windows);
    const std::string origin = parent_path(parent ? path : real_path(path));
    if (windows && !parent) rpath.push_back(origin);
    if (linkage.runpath.empty()) add_search_path(rpath, linkage.rpath, origin);
    add_search_path(runpath, linkage.runpath, origin);
    for (std::size_t i = 0; parent && i < parent->rpath.size(); ++i)
      append_once(rpath, parent->rpath[i]);
  }
};

LibraryLocator::LibraryLocator() {
  if (!read_file(system_path("/etc/ld.so.cache"), std::size_t{16} << 20U, cache_)) cache_.clear();
}

Strings LibraryLocator::cached_paths(string_view name) const {
  // The cache's strings are whole paths, each ended by a NUL, in the order of preference.
  Strings paths;
  const std::string ending = format("/{}", {name}) + '\0';
  for (std::size_t at = 0; (at = cache_.find(ending, at)) != std::string::npos;
       at += ending.size()) {
    const std::size_t start = cache_.rfind('\0', at) + 1;
    paths.push_back(cache_.c_str() + cache_.find('/', start));
  }
  return paths;
}

std::string LibraryLocator::find(const std::string& name, const Loader& loader) const {
  if (contains(name, "/")) return is_file(name) ? name : std::string();
  Strings candidates;
  const auto look_in = [&](const Strings& folders) {
    for (const std::string& folder : folders) candidates.push_back(join_path(folder, name));
  };
  if (loader.runpath.empty()) look_in(loader.rpath);
  if (loader.windows) look_in({join_path(variable("SystemRoot"), "System32")});
  look_in(split_paths(variable(loader.windows ? "PATH" : "LD_LIBRARY_PATH")));
  look_in(loader.runpath);
  for (const std::string& path : cached_paths(name)) candidates.push_back(path);
  const std::string multiarch = format("/usr/lib/{}-linux-gnu", {host_processor});
  look_in({multiarch, "/lib64", "/usr/lib64", "/lib", "/usr/lib"});
  for (const std::string& path : candidates) {
    if (is_file(path) &&
        (!loader.linkage.machine || read_linkage(path).machine == loader.linkage.machine))
      return path;
  }
  return {};
}

std::string LibraryLocator::find(const std::string& name, const std::string& user) const {
  return find(name, Loader(user, nullptr));
}

Strings LibraryLocator::dependencies(const std::string& path, Strings& missing) const {
  constexpr std::size_t most_names = 4096;
  Strings found;
  Strings names;  // The loader takes each name once, breadth first.
  std::vector<Loader> loaders{Loader(path, nullptr)};
  for (std::size_t i = 0; i < loaders.size(); ++i) {
    const Loader loader = loaders[i];
    for (const std::string& name : loader.linkage.needed) {
      if (includes(names, name) || names.size() == most_names || starts_with(name, "api-ms-win-"))
        continue;
      names.push_back(name);
      const std::string library = find(name, loader);
      (library.empty() ? missing : found).push_back(library.empty() ? name : library);
      if (!library.empty()) loaders.emplace_back(library, &loader);
    }
  }
  return found;
}

}  // namespace gpuprobe::detail
