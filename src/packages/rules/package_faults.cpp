#include "packages/rules/package_faults.hpp"

#include <algorithm>

#include "formats/shell.hpp"
#include "gpu/tables/nvidia_libraries.hpp"
#include "loader/rules/library_versions.hpp"
#include "packages/rules/versions.hpp"

namespace gpuprobe::packages {
namespace {

// The major version in a library's name is that of its wheel.
Version major_needed(const PackageCheck& check, const std::string& library) {
  const Need* need = need_for_library(check.needs, library);
  if (const Version lowest = need ? lowest_allowed(need->dependency->specifier) : Version();
      lowest && need->dependency->extras.empty())
    return lowest;
  if (is_one_of(library, {"cudart", "cublas", "nvrtc"})) return packages_toolkit(check);
  return need && need->installed ? first_version(need->installed->version) : Version();
}

std::string library_path_advice(const Strings& folders) {
  return format("Run: export LD_LIBRARY_PATH={}${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}",
                {shell_word(join(folders, ":"))});
}

std::optional<Finding> explain_missing(const PackageCheck& check, const PackageLoading& loading) {
  Strings names;
  Strings commands;
  Strings folders;
  bool has_no_package = false;
  for (const MissingLibrary& missing : loading.order.missing) {
    if (is_driver_library(missing.name) || !missing.damaged_copy.empty()) continue;
    append_once(names, missing.name);
    if (loading.out_of_reach.count(missing.name) > 0) {
      append_once(folders, parent_path(loading.out_of_reach.at(missing.name)));
      continue;
    }
    const Need* need = need_for_library(check.needs, library_in_file(missing.name));
    if (need) append_once(commands, restore_command(*need));
    has_no_package |= !need;
  }
  if (names.empty()) return {};
  std::string message = format("{} needs {}, which cannot be found",
                               {package_label(check.package()), list_text(names, 7)});
  if (!loading.other_versions.empty())
    message += format(". The environment has only {}", {list_text(loading.other_versions, 3)});

  if (!folders.empty()) message += format(". It does not look in {}", {list_text(folders, 3)});

  std::string fix = !commands.empty()  ? format("Run: {}", {join(commands, " && ")})
                    : !folders.empty() ? library_path_advice(folders)
                                       : "";
  if (has_no_package && loading.linked_framework &&
      !std::all_of(names.begin(), names.end(), is_nvidias_library)) {
    fix = format("Install builds of {} and {} for the same CUDA version.",
                 {check.package().name, loading.linked_framework->name});
  } else if (has_no_package) {
    fix = format(
        "Install {} and put the folder on the library path, or install a build of {} for the "
        "libraries that you have. {}",
        {commands.empty() && names.size() == 1 ? "that library" : "those libraries",
         check.package().name, fix});
  }
  return with_severity(make_finding(Code::library_not_found, message, trim(fix)), Severity::error);
}

std::optional<Finding> explain_fault(const PackageCheck& check, const PackageLoading& loading,
                                     SymbolFault fault) {
  if (fault.library) {
    const Need* need = need_for_library(check.needs, library_in_file(fault.library->names.back()));
    if (need) return explain_symbol_fault(fault, format("Run: {}", {restore_command(*need)}));
  }
  // Python has none of a framework's symbols, so a module that lacks one cannot be imported.
  const bool lacks_frameworks =
      loading.linked_framework && fault.needed_by == loading.order.files[0].found.path;
  if (!fault.library && !lacks_frameworks) return {};
  fault.certain = true;
  if (lacks_frameworks && loading.has_other_string_abi)
    return explain_symbol_fault(
        fault,
        format("{} and {} are built with different values of _GLIBCXX_USE_CXX11_ABI. Install "
               "the build of {} for the other value, often marked cxx11abiTRUE or FALSE.",
               {check.package().name, package_label(*loading.linked_framework),
                check.package().name}));
  return explain_symbol_fault(
      fault, lacks_frameworks
                 ? format("Install the build of {} that is made for {}.",
                          {check.package().name, package_label(*loading.linked_framework)})
                 : format("Install a newer release of that library, or an older one of {}.",
                          {check.package().name}));
}

// A framework refuses a cuDNN that is older than the one that it was compiled with.
Findings explain_cudnn(const PackageCheck& check, const LoadedPackageLibrary& cudnn,
                       const Gpus& gpus) {
  const Need* need = need_for_library(check.needs, "cudnn");
  const Version wanted = need ? lowest_allowed(need->dependency->specifier) : Version();
  Findings findings = cudnn.owner && needs_package(check, cudnn.owner)
                          ? Findings()
                          : check_cudnn_support(cudnn.version, gpus);
  if (!need || !cudnn.version || cudnn.version >= Version{wanted.major, wanted.minor})
    return findings;
  const bool hides_own =
      need->installed && cudnn.owner != need->installed && contains(cudnn.found.through, "LD_");
  add(findings, Code::cudnn_mismatch,
      format("{} needs cuDNN {}.{} or newer, but would load {} from {}",
             {package_label(check.package()), wanted.major, wanted.minor, cudnn.version,
              cudnn.found.path}),
      hides_own ? format("Take it out of {}.", {cudnn.found.through})
                : format("Run: {}", {restore_command(*need)}));
  return findings;
}

}  // namespace

Strings libraries_opened_by_name(const PackageCheck& check) {
  Strings names;
  if (!check.framework || check.built_for != BuiltFor::cuda) return names;
  for (const std::string& library : split(check.framework->opens_by_name, " ")) {
    if (const Version major = library == "*" ? Version() : major_needed(check, library))
      names.push_back(format("lib{}.so.{}", {library, major.major}));
  }
  return names;
}

std::vector<Fault> faults_after_loading(const PackageCheck& check, const PackageLoading& loading) {
  const std::string label = package_label(check.package());
  std::vector<Fault> faults;
  if (!loading.named_and_missing.empty()) {
    const std::string reason =
        format("{} may need {}", {label, join(loading.named_and_missing, " or ")});
    faults.push_back(
        {Effect::doubt,
         make_finding(Code::library_not_found,
                      reason + ": its core has that name in it, and the loader does not find it",
                      "Install that library, and put its folder on the library path."),
         label, reason, true});
  }
  if (loading.missing_cudnn_parts.empty() || loading.linked_framework) return faults;
  const std::string& part = loading.missing_cudnn_parts[0];
  const auto installed = loading.out_of_reach.find(part);
  faults.push_back(
      {Effect::partial,
       make_finding(
           Code::library_not_found,
           format("the cuDNN that {} loads needs {} for convolutions, which cannot be found",
                  {label, list_text(loading.missing_cudnn_parts, 3)}),
           installed != loading.out_of_reach.end()
               ? library_path_advice({parent_path(installed->second)})
               : format("Install the whole of cuDNN {}, and put its folder on the library path.",
                        {after(part, ".so.")})),
       label, format("the convolutions of {} need {}", {label, part}), true});
  return faults;
}

Findings explain_loading(const PackageCheck& check, const PackageLoading& loading,
                         const Gpus& gpus) {
  Findings findings;
  for (const Need& need : check.needs) {
    const Framework* framework = framework_installed_as(need.dependency->name);
    if (!framework || need.installed || !need.extra.empty() || !has_member(check, need.wanted_by) ||
        includes(loading.installed_frameworks, framework->module))
      continue;
    add(findings, Code::package_not_found,
        format("{} needs {}, which is not installed",
               {package_label(check.package()), need.dependency->name}),
        format("Run: {}", {install_command(need)}));
    return findings;
  }
  add(findings, explain_missing(check, loading));
  for (const MissingLibrary& missing : loading.order.missing) {
    if (missing.damaged_copy.empty() || is_driver_library(missing.name)) continue;
    const Need* need = need_for_library(check.needs, library_in_file(missing.name));
    add(findings, Severity::error, Code::file_damaged,
        format("{} needs {}", {package_label(check.package()), describe_missing(missing)}),
        need ? format("Run: {}", {restore_command(*need)})
             : "Install the package that it belongs to again.");
  }
  Strings blamed;  // One library that is too old fails many files.
  for (const SymbolFault& fault : loading.faults) {
    if (fault.library && includes(blamed, fault.library->found.path)) continue;
    if (fault.library) blamed.push_back(fault.library->found.path);
    const std::optional<Finding> finding = explain_fault(check, loading, fault);
    const auto has_its_fix = [&finding](const Finding& other) { return other.fix == finding->fix; };
    if (finding && std::none_of(findings.begin(), findings.end(), has_its_fix))
      add(findings, finding);
  }
  for (const LoadedPackageLibrary& library : loading.libraries) {
    if (library.library == "cudnn" && check.framework)
      add_all(findings, explain_cudnn(check, library, gpus));
  }
  return findings;
}

}  // namespace gpuprobe::packages
