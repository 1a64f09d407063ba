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

void describe_own_code(PackageCheck& check, const Package* torch) {
  check.parts = package_parts(check.package(), check.files, torch);
  if (!check.parts.empty() && has_gpu_code(check.parts[0].files[0]->code))
    check.main = check.parts[0].files;
  const bool for_cuda = !check.main.empty() && has_code_for(check.main[0]->code, Vendor::nvidia);
  check.built_for = check.package().says_rocm || (!check.main.empty() && !for_cuda) ? BuiltFor::rocm
                    : for_cuda                                                      ? BuiltFor::cuda
                    : has_directml(check) ? BuiltFor::directml
                                          : BuiltFor::cpu;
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
  const Package* lead = nullptr;
  for (const Package* other : all) {
    if (whole && other->home == package->home && framework_installed_as(other->name) == whole &&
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
    if (check.framework || has_code || package->in_archive) checks.push_back(std::move(check));
  }
  std::stable_partition(checks.begin(), checks.end(),
                        [](const PackageCheck& check) { return check.framework != nullptr; });
  return checks;
}

bool holds_only_nvidias_libraries(const PackageCheck& check) {
  return !check.main.empty() &&
         std::all_of(check.main.begin(), check.main.end(),
                     [](const CodeFile* file) { return file->code.maker == Maker::nvidia; });
}

Role role_of(const PackageCheck& check, const std::vector<PackageCheck>& checks) {
  const bool is_library = holds_only_nvidias_libraries(check);
  for (const PackageCheck& other : checks) {
    if (check.framework || &other == &check || other.main.empty() ||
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
  constexpr const char* names[] = {"cuda", "rocm", "directml", "cpu"};
  return names[static_cast<int>(built_for)];
}

std::vector<PackageCheck> describe_packages(const Packages& all, const PackageFiles& files,
                                            const IsNamed& is_named) {
  std::vector<PackageCheck> checks = group_packages(all, files);
  for (PackageCheck& check : checks) {
    check.needs = needs_of(check.members, all);
    const auto torch = std::find_if(all.begin(), all.end(), [&check](const Package* other) {
      return other->name == "torch" && needs_package(check, other);
    });
    describe_own_code(check, torch == all.end() ? nullptr : *torch);
  }
  for (PackageCheck& check : checks)
    check.role = is_named(check) ? Role::leading : role_of(check, checks);
  return checks;
}

Software software_of(const PackageCheck& check, const std::vector<PackageCheck>& all,
                     bool wants_gpu) {
  Software software;
  add_installation_faults(software, check);
  if (const std::string label = package_label(check.package()); wants_gpu && is_cpu_build(check)) {
    const std::string reason = label + " is built for the CPU only";
    software.faults.push_back(
        {Effect::fails,
         make_finding(Code::cpu_only_build, reason + ": it has no code for NVIDIA's or AMD's GPUs",
                      check.framework->gpu_build),
         label, reason});
  }
  // An extension's build follows its framework's, so the framework is the first thing to change.
  for (const bool is_framework : {true, false}) {
    if (!is_framework)
      software.parts.insert(software.parts.end(), check.parts.begin(), check.parts.end());
    for (const PackageCheck& other : all) {
      if (&other != &check && !check.main.empty() && (other.framework != nullptr) == is_framework &&
          needs_package(check, &other.package()))
        add_needed_package(software, other);
    }
  }
  return software;
}

bool is_cpu_build(const PackageCheck& check) {
  return check.framework && check.built_for == BuiltFor::cpu && check.parts.empty();
}

bool has_member(const PackageCheck& check, const Package* package) {
  return std::find(check.members.begin(), check.members.end(), package) != check.members.end();
}

bool needs_package(const PackageCheck& check, const Package* package) {
  return std::any_of(check.needs.begin(), check.needs.end(),
                     [package](const Need& need) { return need.installed == package; });
}

Version packages_toolkit(const PackageCheck& package) {
  if (package.package().cuda || package.main.empty()) return package.package().cuda;
  const Version variant = toolkit_in_name(*package.main[0]);
  const Version driver = oldest_driver_for(package.main[0]->code);
  return variant || !driver ? variant : Version{driver.major};
}

}  // namespace gpuprobe::packages
