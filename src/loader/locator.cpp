#include "loader/locator.hpp"

#include <algorithm>

#include <iterator>
#include "base/finding.hpp"
#include "base/os/environment.hpp"
#include "base/os/mounted_system.hpp"
#include "loader/elf.hpp"
#include "loader/loader_cache.hpp"
#include "loader/pe.hpp"

namespace gpuprobe::loader {
namespace {

using Folders = std::vector<FoundLibrary>;

constexpr const char* through_the_system = "the system's folders";

// $LIB: Debian's differs from the others'.
std::string library_folder() {
  const std::string multiarch = format("lib/{}-linux-gnu", {system_processor()});
  return is_directory("/usr/" + multiarch) || is_directory("/" + multiarch) ? multiarch : "lib64";
}

std::string expand_tokens(std::string text, const std::string& origin) {
  const std::string lib = contains(text, "LIB") ? library_folder() : "";
  const std::pair<const char*, string_view> tokens[] = {
      {"ORIGIN", origin}, {"LIB", lib}, {"PLATFORM", system_processor()}};
  for (const auto& [name, value] : tokens) {
    for (const std::string& token : {format("${{}}", {name}), format("${}", {name})}) {
      for (std::size_t at = 0; (at = text.find(token, at)) != std::string::npos; at += value.size())
        text.replace(at, token.size(), value);
    }
  }
  return contains(text, "/.") ? real_path(text) : text;
}

// An empty part of the list means the current folder.
void add_search_path(Folders& folders, string_view list, const char* separators,
                     const std::string& origin, const std::string& through) {
  for (std::size_t at = 0; !list.empty() && at <= list.size();) {
    const string_view part = until(list.substr(at), separators);
    folders.push_back({part.empty() ? "." : expand_tokens(std::string(part), origin), through});
    at += part.size() + 1;
  }
}

Folders folders_before_the_cache(const LoadingFile& user) {
  Folders folders = user.linkage.runpath ? Folders() : user.rpath;
  if (user.linkage.for_windows) {
    folders.push_back({join_path(variable("SystemRoot"), "System32"), through_the_system});
    for (const std::string& folder : split_paths(variable("PATH")))
      folders.push_back({folder, "PATH"});
    return folders;
  }
  add_search_path(folders, variable("LD_LIBRARY_PATH"), ":;", user.program_origin,
                  "LD_LIBRARY_PATH");
  folders.insert(folders.end(), user.runpath.begin(), user.runpath.end());
  return folders;
}

}  // namespace

Linkage read_linkage(const std::string& path) {
  try {
    const RandomAccessFile file(path);
    ByteSource source(file);
    const Bytes bytes(source);
    return is_elf(bytes) ? elf_linkage(bytes) : is_pe(bytes) ? pe_linkage(bytes) : Linkage();
  } catch (const Error&) {
    return {};
  } catch (const Damage&) {
    return {};
  }
}

LoadingFile::LoadingFile(const std::string& path, const LoadingFile* parent) {
  linkage.for_windows = on_windows;
  if (path.empty()) return;
  linkage = read_linkage(path);
  // The loader follows links to a program, but not to a library.
  origin = parent_path(linkage.interpreter.empty() && is_absolute(path) ? path : real_path(path));
  program_origin = parent ? parent->program_origin : origin;
  const string_view name = file_name(path);
  if (linkage.for_windows && !parent) rpath.push_back({origin, format("the folder of {}", {name})});
  if (linkage.runpath) {
    add_search_path(runpath, *linkage.runpath, ":", origin, format("the RUNPATH of {}", {name}));
  } else {
    add_search_path(rpath, linkage.rpath, ":", origin, format("the RPATH of {}", {name}));
  }
  for (std::size_t i = 0; parent && i < parent->rpath.size(); ++i) {
    const FoundLibrary& folder = parent->rpath[i];
    if (std::none_of(rpath.begin(), rpath.end(),
                     [&folder](const FoundLibrary& own) { return own.path == folder.path; }))
      rpath.push_back(folder);
  }
}

LibraryLocator::LibraryLocator() : library_folder_(library_folder()) {
  if (!read_file(system_path("/etc/ld.so.cache"), std::size_t{16} << 20U, cache_)) cache_.clear();
  for (int level = mounted_system ? 0 : x86_64_level(); level >= 2; --level)
    hwcaps_.push_back(format("glibc-hwcaps/x86-64-v{}", {level}));
}

Strings LibraryLocator::cached_paths(string_view name) const {
  const Strings all = paths_in_loader_cache(cache_, name);
  Strings paths;
  for (const std::string& subfolder : hwcaps_)
    std::copy_if(all.begin(), all.end(), std::back_inserter(paths),
                 [&subfolder](const std::string& path) { return contains(path, subfolder); });
  std::copy_if(all.begin(), all.end(), std::back_inserter(paths),
               [](const std::string& path) { return !contains(path, "/glibc-hwcaps/"); });
  return paths;
}

std::vector<FoundLibrary> LibraryLocator::copies(const std::string& name,
                                                 const LoadingFile& user) const {
  std::vector<FoundLibrary> found;
  Strings real_paths;
  const auto consider = [&](const std::string& path, const std::string& through) {
    // The loader passes over a file that this user may not read.
    if (std::string start; !exists(path) || (is_file(path) && !read_file(path, 1, start))) return;
    const std::string real = real_path(path);
    if (includes(real_paths, real)) return;
    // The loader passes over a library for another processor, but stops at a damaged one.
    const std::uint64_t machine = user.linkage.machine ? read_linkage(path).machine : 0;
    if (machine && machine != user.linkage.machine) return;
    real_paths.push_back(real);
    found.push_back({path, through});
  };
  const auto look_in = [&](const FoundLibrary& folder) {
    for (const std::string& subfolder : hwcaps_)
      consider(join_path(join_path(folder.path, subfolder), name), folder.through);
    consider(join_path(folder.path, name), folder.through);
  };
  if (const std::string path = expand_tokens(name, user.origin); contains(path, "/")) {
    consider(path, "its path");
    return found;
  }
  for (const FoundLibrary& folder : folders_before_the_cache(user)) look_in(folder);
  if (user.linkage.for_windows) return found;
  const Strings system{"/" + library_folder_, "/usr/" + library_folder_, "/lib", "/usr/lib"};
  for (const std::string& path : cached_paths(name)) {
    if (!user.linkage.skips_system_folders || !includes(system, parent_path(path)))
      consider(path, "/etc/ld.so.cache");
  }
  for (const std::string& folder : mounted_system ? mounted_system->loader_folders() : Strings())
    look_in({folder, "/etc/ld.so.cache"});
  for (std::size_t i = 0; i < system.size() && !user.linkage.skips_system_folders; ++i)
    look_in({system[i], through_the_system});
  return found;
}

std::string LibraryLocator::find(const std::string& name, const std::string& user) const {
  const std::vector<FoundLibrary> found = copies(name, LoadingFile(user, nullptr));
  return found.empty() ? std::string() : found.front().path;
}

}  // namespace gpuprobe::loader
