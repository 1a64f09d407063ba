#include "packages/rules/package_check.hpp"

#include <algorithm>
#include <tuple>

namespace gpuprobe::packages {
namespace {

using Files = std::vector<const FileCheck*>;
using Role = PackageCheck::Role;

string_view name_of(const FileCheck& file) {
  return string_view(file.path).substr(file.path.find_last_of("/\\") + 1);
}

// Static archives are for linking, profilers for looking on, and the PTX among tests for those.
bool is_loaded_at_run_time(const FileCheck& file) {
  const string_view name = name_of(file);
  return !ends_with(name, ".a") && !ends_with(name, ".lib") && !ends_with(name, ".o") &&
         !is_profilers_file(name) && !(has_gpu_code_name(name) && contains(file.path, "/tests/"));
}

// libx_cuda124.so is the variant of "libx" for CUDA 12.4.
struct LibraryVariant {
  string_view stem;
  Version cuda;
};

LibraryVariant variant_of(const FileCheck& file) {
  const string_view name = name_of(file);
  for (const string_view marker : {"_cuda", "_rocm"}) {
    const Number number = parse_number(until(after(name, marker), "._"));
    if (number && *number < 1000)
      return {name.substr(0, name.find(marker)),
              marker == "_cuda" ? sm(static_cast<int>(*number)).version() : Version()};
  }
  return {name, {}};
}

auto weight_of(const FileCheck& file, Vendor vendor) {
  std::int64_t fat_binaries = 0;
  for (const FatBinary& fat_binary : file.code.fat_binaries) fat_binaries += fat_binary.count;
  // A package may carry a copy of one of NVIDIA's libraries, which serves more GPUs than its own
  // code.
  return std::tuple(!has_gpu_code_name(file.path), file.code.maker != Maker::nvidia,
                    trunk_width(file.code, vendor), fat_binaries);
}

// A package with variants loads the newest that is not newer than its framework's toolkit.
void keep_variant_for(Files& variants, const Version& toolkit) {
  const auto fitting =
      std::find_if(variants.begin(), variants.end(), [&toolkit](const FileCheck* file) {
        const Version own = variant_of(*file).cuda;
        return own && own.major == toolkit.major && own <= toolkit;
      });
  if (fitting != variants.end()) variants = {*fitting};
}

Files main_files(const Files& files, Vendor vendor, const Version& frameworks_toolkit) {
  Files candidates;
  std::copy_if(files.begin(), files.end(), std::back_inserter(candidates),
               [vendor](const FileCheck* file) {
                 return is_loaded_at_run_time(*file) && has_code_for(file->code, vendor);
               });
  if (candidates.empty()) return {};
  const FileCheck* main = *std::max_element(candidates.begin(), candidates.end(),
                                            [vendor](const FileCheck* a, const FileCheck* b) {
                                              return weight_of(*a, vendor) < weight_of(*b, vendor);
                                            });
  if (has_gpu_code_name(main->path)) return candidates;  // The package picks one for each GPU.
  Files variants;
  std::copy_if(candidates.begin(), candidates.end(), std::back_inserter(variants),
               [main](const FileCheck* file) {
                 return file == main || (variant_of(*file).stem == variant_of(*main).stem &&
                                         name_of(*file) != name_of(*main));
               });
  std::stable_sort(variants.begin(), variants.end(), [](const FileCheck* a, const FileCheck* b) {
    return variant_of(*a).cuda > variant_of(*b).cuda;
  });
  keep_variant_for(variants, frameworks_toolkit);
  return variants;
}

bool has_directml(const PackageCheck& check) {
  for (const Package* part : check.parts) {
    if (contains(part->name, "directml")) return true;
    for (const PackageFile& file : part->files) {
      if (ends_with(file.path, "/DirectML.dll")) return true;
    }
  }
  return false;
}

bool is_better(Verdict a, Verdict b) {
  return b == Verdict::no_gpu_code || (a != Verdict::no_gpu_code && worse_verdict(a, b) != a);
}

void judge_own_code(PackageCheck& check, const PackageCheck* torch, const Targets& targets) {
  const Version toolkit = torch ? torch->package().cuda : Version();
  const Files nvidia = main_files(check.files, Vendor::nvidia, toolkit);
  const Files amd = main_files(check.files, Vendor::amd, {});
  const bool for_amd = !amd.empty() && (nvidia.empty() || (torch && torch->package().says_rocm));
  check.main = for_amd ? amd : nvidia;
  check.built_for = for_amd || check.package().says_rocm ? BuiltFor::rocm
                    : !nvidia.empty()                    ? BuiltFor::cuda
                    : has_directml(check)                ? BuiltFor::directml
                                                         : BuiltFor::cpu;
  const auto damaged =
      std::find_if(check.files.begin(), check.files.end(), [](const FileCheck* file) {
        return !file->code.damage.empty() && is_loaded_at_run_time(*file);
      });
  for (std::size_t i = 0; i < targets.size(); ++i) {
    const Files& own = targets[i].arch.is_nvidia() ? nvidia : amd;
    PackageOnGpu& gpu = check.gpus.emplace_back();
    for (const FileCheck* file : own.empty() ? check.main : own) {
      if (is_better(file->judgements[i].verdict, gpu.judgement.verdict))
        gpu = {file, file->judgements[i], {}};
    }
    if (damaged != check.files.end() && gpu.judgement.verdict != Verdict::fails)
      gpu = {*damaged, {Verdict::unknown, 0, 0, {}}, {}};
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
    check.parts.insert(lead == package ? check.parts.begin() : check.parts.end(), package);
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
                    [](const FileCheck* file) { return is_loaded_at_run_time(*file); });
    if (check.framework || has_code || package->in_archive) checks.push_back(std::move(check));
  }
  std::stable_partition(checks.begin(), checks.end(),
                        [](const PackageCheck& check) { return check.framework != nullptr; });
  return checks;
}

bool holds_only_nvidias_libraries(const PackageCheck& check) {
  return !check.main.empty() &&
         std::all_of(check.main.begin(), check.main.end(),
                     [](const FileCheck* file) { return file->code.maker == Maker::nvidia; });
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

void find_failing_needs(PackageCheck& check, const std::vector<PackageCheck>& checks) {
  for (std::size_t n = 0; n < checks.size() && !check.main.empty(); ++n) {
    const PackageCheck& other = checks[n];
    const bool essential =
        other.framework || is_essential_library(library_in_package(other.package().name));
    if (&other == &check || !essential || !needs_package(check, &other.package())) continue;
    for (std::size_t i = 0; i < check.gpus.size(); ++i) {
      PackageOnGpu& gpu = check.gpus[i];
      // An extension's build follows its framework's, so the framework is what has to change.
      const bool comes_first =
          (other.framework && !check.framework) || gpu.judgement.verdict != Verdict::fails;
      if (!gpu.failing_need && comes_first && gpu.judgement.verdict != Verdict::no_gpu_code &&
          other.gpus[i].judgement.verdict == Verdict::fails)
        gpu.failing_need = n;
    }
  }
}

}  // namespace

const char* built_for_name(BuiltFor built_for) {
  constexpr const char* names[] = {"cuda", "rocm", "directml", "cpu"};
  return names[static_cast<int>(built_for)];
}

std::vector<PackageCheck> judge_packages(const Packages& all, const PackageFiles& files,
                                         const Targets& targets) {
  std::vector<PackageCheck> checks = group_packages(all, files);
  for (PackageCheck& check : checks) check.needs = needs_of(check.parts, all);
  for (PackageCheck& check : checks) {
    const auto torch =
        std::find_if(checks.begin(), checks.end(), [&check](const PackageCheck& other) {
          return other.package().name == "torch" && needs_package(check, &other.package());
        });
    judge_own_code(check, torch == checks.end() ? nullptr : &*torch, targets);
  }
  for (PackageCheck& check : checks) {
    check.role = role_of(check, checks);
    find_failing_needs(check, checks);
  }
  return checks;
}

Verdict package_verdict(const PackageCheck& package, std::size_t target) {
  const PackageOnGpu& gpu = package.gpus[target];
  return gpu.failing_need || has_error(package.faults) ? Verdict::fails : gpu.judgement.verdict;
}

Verdict package_verdict(const PackageCheck& package) {
  Verdict verdict = has_error(package.faults) ? Verdict::fails : Verdict::no_gpu_code;
  for (std::size_t i = 0; i < package.gpus.size(); ++i)
    verdict = worse_verdict(verdict, package_verdict(package, i));
  return verdict;
}

bool has_part(const PackageCheck& check, const Package* package) {
  return std::find(check.parts.begin(), check.parts.end(), package) != check.parts.end();
}

bool needs_package(const PackageCheck& check, const Package* package) {
  return std::any_of(check.needs.begin(), check.needs.end(),
                     [package](const Need& need) { return need.installed == package; });
}

Version packages_toolkit(const PackageCheck& package) {
  if (package.package().cuda || package.main.empty()) return package.package().cuda;
  const Version variant = variant_of(*package.main[0]).cuda;
  const Version driver = oldest_driver_for(package.main[0]->code);
  return variant || !driver ? variant : Version{driver.major};
}

}  // namespace gpuprobe::packages
