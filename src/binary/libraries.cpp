#include "binary/libraries.hpp"

#include <algorithm>
#include <map>
#include "base/os/environment.hpp"
#include "base/os/mounted_system.hpp"
#include "base/os/process.hpp"
#include "gpu/tables/nvidia_libraries.hpp"
#include "loader/rules/symbols.hpp"

namespace gpuprobe::binary {
namespace {

bool is_in_system_folder(const std::string& path) {
  const std::string real = real_path(path);
  return starts_with(real, "/usr/lib/") || starts_with(real, "/usr/lib64/") ||
         starts_with(real, "/lib/") || starts_with(real, "/lib64/") ||
         starts_with(real, "/opt/rocm") || contains(lower(real), "/windows/system32/");
}

// Each machine has these from its driver, its toolkit or ROCm.
bool is_vendors_library(string_view name) {
  const std::string stem = library_stem(name);
  return is_driver_library(name) || is_nvidias_library(name) ||
         is_one_of(stem, {"nvtoolsext", "rccl", "miopen"}) || starts_with(stem, "amdhip") ||
         starts_with(stem, "hsa") || starts_with(name, "libroc") || starts_with(name, "libhip");
}

// For a file of another processor or system, whose system's folders are not here.
bool is_systems_name(const std::string& name) {
  const std::string stem(until(library_stem(file_name(name)), "0123456789_"));
  return is_one_of(
      stem,
      {"c",      "m",        "dl",        "rt",      "pthread", "util",      "stdc++", "gcc",
       "gomp",   "atomic",   "z",         "ld",      "python",  "kernel",    "user",   "gdi",
       "advapi", "shell",    "shlwapi",   "ole",     "oleaut",  "ws",        "ntdll",  "bcrypt",
       "crypt",  "dbghelp",  "psapi",     "version", "winmm",   "setupapi",  "cfgmgr", "msvcrt",
       "msvcp",  "ucrtbase", "vcruntime", "vcomp",   "concrt",  "winpthread"});
}

// What LD_PRELOAD brings is in the order too, but is not the file's own.
void mark_linked(const LoadOrder& order, std::size_t index, std::vector<bool>& is_linked) {
  is_linked[index] = true;
  for (const std::size_t needed : order.files[index].needs) {
    if (!is_linked[needed]) mark_linked(order, needed, is_linked);
  }
}

bool can_be_loaded_here(const std::string& path) {
  static const Linkage own = read_linkage(module_path(nullptr));
  const Linkage linkage = read_linkage(path);
  return linkage.for_windows == own.for_windows && linkage.machine == own.machine;
}

// Without reading an environment's records, each file in it is taken for a package's.
Maker maker_of_library(const std::string& path) {
  const std::string real = real_path(path);
  const bool in_environment = contains(real, "-packages/") ||
                              is_directory(join_path(parent_path(parent_path(real)), "conda-meta"));
  return std::max(maker_by_place(path), in_environment ? Maker::package : Maker::user);
}

// A framework links libraries of NVIDIA's that it uses on some GPUs only, such as cuSPARSELt.
Part::Role role_of_library(const LoadOrder& order, std::size_t index) {
  const string_view name = file_name(order.files[index].found.path);
  const bool is_linked_by_user =
      std::any_of(order.files.begin(), order.files.end(), [index](const LoadedFile& file) {
        return std::count(file.needs.begin(), file.needs.end(), index) > 0 &&
               maker_of_library(file.found.path) == Maker::user;
      });
  const bool is_needed = is_linked_by_user || is_essential_library(library_in_file(name));
  return is_nvidias_library(name) && (!is_needed || is_profilers_file(name)) ? Part::Role::optional
                                                                             : Part::Role::library;
}

}  // namespace

Maker maker_by_place(const std::string& path) {
  const string_view name = file_name(path);
  if (is_nvidias_library(name)) return Maker::nvidia;
  // The C++ editions of the frameworks are unpacked anywhere.
  const bool is_frameworks =
      is_one_of(library_stem(name),
                {"torch_cuda", "torch_cuda_linalg", "torch_hip", "torch_nvshmem", "tensorflow",
                 "tensorflow_cc", "tensorflow_framework", "onnxruntime_providers_cuda"});
  return is_frameworks || is_in_system_folder(path) ? Maker::package : Maker::user;
}

LinkedLibraries find_linked_libraries(const std::string& path, const LoadOrderReader& reader,
                                      Reach reach) {
  LinkedLibraries libraries{{}, {}, reader.read(path)};
  const LoadOrder& order = libraries.order;
  // A mounted system that is not followed as a whole has no libraries of the system's.
  const bool is_native = mounted_system ? reach == Reach::whole_loader : can_be_loaded_here(path);
  const bool takes_all = reach == Reach::whole_loader && is_native;
  libraries.is_whole = takes_all;
  // A program that came with the system has its own libraries there too.
  const bool is_systems = starts_with(real_path(path), "/usr/bin/") || is_in_system_folder(path);
  const auto counts = [&](const std::string& library) {
    const string_view name = file_name(library);
    return takes_all ? !is_driver_library(name)
                     : !is_vendors_library(name) && (is_systems || !is_in_system_folder(library));
  };
  std::vector<bool> is_linked(order.files.size(), takes_all);
  mark_linked(order, 0, is_linked);
  for (std::size_t i = 1; i < order.files.size(); ++i) {
    if (is_linked[i] && counts(order.files[i].found.path))
      libraries.found.push_back({order.files[i].found.path, role_of_library(order, i)});
  }
  for (const MissingLibrary& missing : order.missing) {
    const bool is_brought_by_machine =
        takes_all
            ? is_driver_library(missing.name)
            : is_vendors_library(missing.name) || (!is_native && is_systems_name(missing.name));
    const bool is_interpreters = ends_with(lower(path), ".pyd") && is_pythons_dll(missing.name);
    if (!is_brought_by_machine && !is_interpreters &&
        (missing.needed_by == path || counts(missing.needed_by)))
      libraries.missing.push_back(missing);
  }
  return libraries;
}

std::vector<Fault> faults_of(const std::vector<MissingLibrary>& missing) {
  std::map<std::string, Strings> users_by_lack;
  for (const MissingLibrary& library : missing)
    append_once(users_by_lack[describe_missing(library)], library.needed_by);
  std::vector<Fault> faults;
  for (const auto& [lack, users] : users_by_lack) {
    const std::string reason =
        format("{} {} {}", {list_text(users, 3), users.size() == 1 ? "needs" : "need", lack});
    faults.push_back(
        {Effect::fails,
         make_finding(Code::library_not_found,
                      (mounted_system ? "in the image, " : "on this machine, ") + reason,
                      "Install it, or put its folder on the library path."),
         users[0], reason, true});
  }
  return faults;
}

CodeFile& Program::add(CodeFile file, Part::Role role) {
  CodeFile& kept = files_.emplace_back(std::move(file));
  software.parts.push_back({{&kept}, role});
  return kept;
}

void Program::add_libraries(const std::vector<LinkedLibrary>& libraries, Search search) {
  for (const LinkedLibrary& library : libraries) {
    if (std::any_of(files_.begin(), files_.end(),
                    [&library](const CodeFile& file) { return file.path == library.path; }))
      continue;
    DeviceCode code;
    try {
      code = read_device_code(library.path, search);
    } catch (const Error& error) {
      code.damage = error.what();
    }
    code.maker = std::max(code.maker, maker_of_library(library.path));
    if (matters_to_gpus(code)) add({library.path, std::move(code)}, library.role);
  }
}

}  // namespace gpuprobe::binary
