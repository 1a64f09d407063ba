#include "packages/rules/package_check.hpp"

#include <algorithm>
#include <iterator>
#include "binary/rules/reach.hpp"
#include "gpu/tables/nvidia_libraries.hpp"
#include "packages/rules/package_advice.hpp"

namespace gpuprobe::packages {
namespace {

using Role = PackageCheck::Role;

bool has_directml(const PackageCheck& check) {
  for (const Package* part : check.members) {
    if (contains(part->name, "directml")) return true;
    for (const PackageFile& file : part->files) {
      if (ends_with(file.path, "/DirectML.dll")) return true;
    }
  }
  return false;
}

// llama.cpp and torch have builds for these, of which nothing can be read here.
bool has_other_api(const PackageCheck& check) {
  for (const Package* part : check.members) {
    for (const PackageFile& file : part->files) {
      if (has_library_name(file.path) &&
          contains_any(file_name(file.path), {"ggml-vulkan", "ggml-sycl", "ggml-opencl", "_xpu."}))
        return true;
    }
  }
  return false;
}

bool links_nvrtc(const DeviceCode& code) {
  return code.maker != Maker::nvidia &&
         std::any_of(code.linkage.needed.begin(), code.linkage.needed.end(),
                     [](const std::string& name) { return library_stem(name) == "nvrtc"; });
}

// Of a package's plug-ins, the one with the shortest name is the one that the others build on.
const CodeFile* find_nvrtc_user(const CodeFiles& files) {
  const CodeFile* user = nullptr;
  for (const CodeFile* file : files) {
    if (links_nvrtc(file->code) && is_loaded_at_run_time(*file) &&
        (!user || file_name(file->path).size() < file_name(user->path).size()))
      user = file;
  }
  return user;
}

void describe_own_code(PackageCheck& check, const Package* torch) {
  check.parts = package_parts(check.package(), check.files, torch);
  if (!check.parts.empty() && has_gpu_code(check.parts[0].files[0]->code))
    check.main = check.parts[0].files;
  const bool for_cuda = !check.main.empty() && has_code_for(check.main[0]->code, Vendor::nvidia);
  check.built_for = check.package().says_rocm || (!check.main.empty() && !for_cuda) ? BuiltFor::rocm
                    : for_cuda                                                      ? BuiltFor::cuda
                    : has_directml(check)                     ? BuiltFor::directml
                    : check.framework && has_other_api(check) ? BuiltFor::other_api
                                                              : BuiltFor::cpu;
  check.nvrtc_user = find_nvrtc_user(check.files);
  if (check.built_for == BuiltFor::cpu && !check.framework &&
      (check.nvrtc_user || is_kernel_compiler(check.package().name)))
    check.built_for = BuiltFor::cuda;
  // One that compiles its kernels at run time still needs a driver for the CUDA that it links.
  if (check.parts.empty() && !check.framework) {
    Part linking;
    std::copy_if(check.files.begin(), check.files.end(), std::back_inserter(linking.files),
                 [](const CodeFile* file) {
                   return is_loaded_at_run_time(*file) && !has_gpu_code(file->code);
                 });
    if (!linking.files.empty()) check.parts.push_back(std::move(linking));
  }
  for (Part& part : check.parts) {
    part.package = package_label(check.package());
    part.advise = [package = &check.package(), toolkit = packages_toolkit(check)](
                      const Complaint& complaint, const Gpus& working) {
      return package_advice(*package, toolkit, complaint, working);
    };
  }
}

// The package whose row `package` belongs to.
const Package* lead_of(const Package* package, const Packages& all) {
  const Framework* whole = framework_with_part(package->name);
  // conda's package of a framework holds the wheel's metadata too.
  if (!whole && package->kind == Package::Kind::conda)
    whole = framework_installed_as(package->name);
  if (!whole) return package;
  const Package* lead = nullptr;
  for (const Package* other : all) {
    if (other->home == package->home && framework_installed_as(other->name) == whole &&
        (!lead || lead->kind == Package::Kind::conda))
      lead = other;
  }
  return lead ? lead : package;
}

std::vector<PackageCheck> group_packages(const Packages& all, const PackageFiles& files) {
  std::map<const Package*, PackageCheck> by_lead;
  std::map<const Package*, bool> was_read;
  for (const Package* package : all) {
    const Package* lead = lead_of(package, all);
    PackageCheck& check = by_lead[lead];
    check.members.insert(lead == package ? check.members.begin() : check.members.end(), package);
    const auto own = files.find(package);
    was_read[lead] |= own != files.end();
    if (own != files.end())
      check.files.insert(check.files.end(), own->second.begin(), own->second.end());
  }
  std::vector<PackageCheck> checks;
  for (const Package* package : all) {
    const auto found = by_lead.find(package);
    if (found == by_lead.end()) continue;
    PackageCheck& check = found->second;
    check.framework = was_read[package] ? framework_installed_as(package->name) : nullptr;
    const bool has_code =
        std::any_of(check.files.begin(), check.files.end(),
                    [](const CodeFile* file) { return is_loaded_at_run_time(*file); });
    const bool is_replaced =
        package->name == "numba" && std::any_of(all.begin(), all.end(), [](const Package* other) {
          return other->name == "numba-cuda";
        });
    const bool compiles = was_read[package] && package->kind == Package::Kind::wheel &&
                          is_kernel_compiler(package->name) && !is_replaced;
    if (check.framework || has_code || compiles || package->in_archive)
      checks.push_back(std::move(check));
  }
  const auto place_of = [](const PackageCheck& check) {
    return check.framework ? check.framework : std::end(frameworks);
  };
  std::stable_sort(checks.begin(), checks.end(), [&](const PackageCheck& a, const PackageCheck& b) {
    return place_of(a) < place_of(b);
  });
  return checks;
}

bool holds_only_nvidias_libraries(const PackageCheck& check) {
  return !check.main.empty() &&
         std::all_of(check.main.begin(), check.main.end(),
                     [](const CodeFile* file) { return file->code.maker == Maker::nvidia; });
}

Role role_of(const PackageCheck& check, const std::vector<PackageCheck>& checks) {
  // Most programs use Numba for the CPU.
  if (check.package().name == "numba") return Role::library;
  const bool is_library = holds_only_nvidias_libraries(check);
  for (const PackageCheck& other : checks) {
    if (check.framework || &other == &check ||
        (!other.entry() && !is_kernel_compiler(other.package().name)) ||
        other.package().home != check.package().home)
      continue;
    // An environment keeps NVIDIA's wheels long after what needed them has gone.
    if (is_library && !holds_only_nvidias_libraries(other)) return Role::library;
    if (!is_library && needs_package(other, &check.package()) &&
        !needs_package(check, &other.package()))
      return Role::supporting;
  }
  return Role::leading;
}

void add_installation_faults(Software& software, const PackageCheck& check) {
  const std::string label = package_label(check.package());
  for (const Finding& finding : check.installation) {
    // Another machine may have a library that this one lacks.
    if (finding.severity == Severity::error)
      software.faults.push_back({Effect::fails, finding, label,
                                 label + " does not load as it is installed",
                                 has_code(finding, Code::library_not_found)});
  }
  software.faults.insert(software.faults.end(), check.faults.begin(), check.faults.end());
}

Fault cpu_build_fault(const PackageCheck& check) {
  const Framework& framework = *check.framework;
  const Package& package = check.package();
  const std::string label = package_label(package);
  std::string fix = framework.advice;
  if (framework.gpu_build[0] && package.record.empty()) {
    fix = format("Install its build for CUDA, which on PyPI is {}. {}", {framework.gpu_build, fix});
  } else if (framework.gpu_build[0]) {
    const bool keeps_name = until(framework.gpu_build, "[") == package.name;
    fix = format("{} Run: {}{}",
                 {fix, keeps_name ? "" : package.installer.uninstall(package.name) + " && ",
                  package.installer.install(framework.gpu_build)});
  }
  const std::string reason = label + " is built for the CPU only";
  return {Effect::fails,
          make_finding(Code::cpu_only_build, reason + ": it has no code for NVIDIA's or AMD's GPUs",
                       trim(fix)),
          label, reason};
}

Fault other_api_fault(const PackageCheck& check) {
  const std::string label = package_label(check.package());
  const std::string reason = label + " is built for Vulkan, SYCL or OpenCL";
  return {Effect::doubt,
          make_finding(Code::coverage_unconfirmed, reason + ", whose code cannot be judged",
                       "Run it to find out. `gpuprobe --all` lists the devices of those APIs."),
          label, reason};
}

// A package works in part without a compiler that it names, as torch does without Triton.
void add_compilers_of_need(Software& software, const PackageCheck& user,
                           const PackageCheck& needed) {
  const bool is_named = std::any_of(user.needs.begin(), user.needs.end(), [&](const Need& need) {
    return need.installed == &needed.package() && has_member(user, need.wanted_by);
  });
  for (Fault fault : needed.compilers.faults) {
    if (needed.framework ? fault.effect != Effect::fails : !is_named) continue;
    if (!needed.framework && fault.effect == Effect::fails) fault.effect = Effect::partial;
    software.faults.push_back(std::move(fault));
  }
}

void add_needed_package(Software& software, const PackageCheck& needed) {
  const bool is_essential =
      needed.framework || is_essential_library(library_in_package(needed.package().name));
  if (!is_essential && holds_only_nvidias_libraries(needed)) return;
  if (needed.framework) add_installation_faults(software, needed);
  for (Part part : needed.parts) {
    if (part.role == Part::Role::optional) continue;
    if (!is_essential) part.role = Part::Role::optional;
    software.parts.push_back(std::move(part));
  }
}

}  // namespace

const char* built_for_name(BuiltFor built_for) {
  constexpr const char* names[] = {"cuda", "rocm", "directml", "cpu", "other"};
  return names[static_cast<int>(built_for)];
}

bool bears_on_package(const DeviceCode& code) {
  return has_gpu_code(code) || !code.damage.empty() || links_nvrtc(code);
}

bool is_kernel_compiler(string_view package) {
  return is_triton(package) || is_one_of(package, {"numba", "numba-cuda", "flashinfer-python"});
}

std::vector<PackageCheck> describe_packages(const Packages& all, const PackageFiles& files,
                                            const IsNamed& is_named) {
  std::vector<PackageCheck> checks = group_packages(all, files);
  const DependencyGraph graph(all);
  for (PackageCheck& check : checks) {
    check.needs = graph.needs_of(check.members);
    for (const Need& need : check.needs) {
      if (need.installed) check.needed.insert(need.installed);
    }
    describe_own_code(check, needed_torch(check));
  }
  for (PackageCheck& check : checks)
    check.role = is_named(check) ? Role::leading : role_of(check, checks);
  return checks;
}

Software software_of(const PackageCheck& check, const std::vector<PackageCheck>& all,
                     bool wants_gpu) {
  Software software;
  add_installation_faults(software, check);
  if (wants_gpu && !has_computed(check) && is_cpu_build(check))
    software.faults.push_back(cpu_build_fault(check));
  if (wants_gpu && !has_computed(check) && check.built_for == BuiltFor::other_api)
    software.faults.push_back(other_api_fault(check));
  software.faults.insert(software.faults.end(), check.compilers.faults.begin(),
                         check.compilers.faults.end());
  software.compiles_for = check.compilers.compiles_for;
  // An extension's build follows its framework's, so the framework is the first thing to change.
  for (const bool is_framework : {true, false}) {
    if (!is_framework)
      software.parts.insert(software.parts.end(), check.parts.begin(), check.parts.end());
    for (const PackageCheck& other : all) {
      if (&other == &check || check.main.empty() || (other.framework != nullptr) != is_framework ||
          !needs_package(check, &other.package()))
        continue;
      add_needed_package(software, other);
      if (!other.compilers.faults.empty()) add_compilers_of_need(software, check, other);
    }
  }
  return software;
}

bool is_cpu_build(const PackageCheck& check) {
  return check.framework && check.built_for == BuiltFor::cpu && check.parts.empty();
}

bool is_library_wheel(const PackageCheck& check) {
  return starts_with(check.package().name, "nvidia-") && holds_only_nvidias_libraries(check);
}

bool has_computed(const PackageCheck& check) {
  return check.answer && check.answer->outcome == FrameworkAnswer::Outcome::works;
}

bool has_member(const PackageCheck& check, const Package* package) {
  return std::find(check.members.begin(), check.members.end(), package) != check.members.end();
}

const Package* needed_torch(const PackageCheck& check) {
  for (const Need& need : check.needs) {
    if (need.installed && need.installed->name == "torch") return need.installed;
  }
  return nullptr;
}

bool needs_package(const PackageCheck& check, const Package* package) {
  return check.needed.count(package) > 0;
}

std::string reinstall_command(const PackageCheck& check) {
  const auto of_conda =
      std::find_if(check.members.begin(), check.members.end(),
                   [](const Package* member) { return member->kind == Package::Kind::conda; });
  return reinstall_command(of_conda == check.members.end() ? check.package() : **of_conda);
}

Version packages_toolkit(const PackageCheck& package) {
  if (package.package().cuda) return package.package().cuda;
  if (package.main.empty())
    return package.nvrtc_user ? Version{package.nvrtc_user->code.linked_toolkit.major} : Version();
  const Version variant = toolkit_in_name(*package.main[0]);
  const Version driver = oldest_driver_for(package.main[0]->code);
  return variant || !driver ? variant : Version{driver.major};
}

}  // namespace gpuprobe::packages
