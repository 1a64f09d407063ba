#include "packages/rules/package_conflicts.hpp"

#include <algorithm>

#include "packages/rules/versions.hpp"

namespace gpuprobe::packages {
namespace {

struct Overwrite {
  const Package* victim;
  const Package* winner;
  Strings files;
};

bool has_same_file(const Package& package, const PackageFile& file) {
  return std::any_of(package.files.begin(), package.files.end(), [&file](const PackageFile& own) {
    return own.path == file.path && own.hash == file.hash;
  });
}

std::vector<Overwrite> find_overwrites(const Packages& all, const OwnerOf& owner_of) {
  std::vector<Overwrite> overwrites;
  for (const Package* package : all) {
    std::map<const Package*, Strings> by_winner;
    for (const PackageFile& file : package->files) {
      // conda's record of a Python package lists the same files, without hashes.
      const Package* owner =
          file.hash.empty() || !has_library_name(file.path) ? nullptr : owner_of(file.path);
      if (owner && owner != package && owner->kind == Package::Kind::wheel &&
          !has_same_file(*owner, file))
        by_winner[owner].push_back(file.path.substr(package->root.size() + 1));
    }
    for (auto& [winner, files] : by_winner)
      overwrites.push_back({package, winner, std::move(files)});
  }
  return overwrites;
}

Finding explain_overwrite(const Overwrite& overwrite, const Package& unwanted,
                          const Package& wanted) {
  return make_finding(Code::package_conflict,
                      format("{} has overwritten {} of {}",
                             {package_label(*overwrite.winner), list_text(overwrite.files, 2),
                              package_label(*overwrite.victim)}),
                      format("Run: {} && {}", {unwanted.installer.uninstall(unwanted.name),
                                               reinstall_command(wanted)}));
}

bool uses(const PackageCheck& check, const Package* package) {
  return has_member(check, package) || needs_package(check, package);
}

// Only NVIDIA's libraries and the package's own files matter to its GPU code.
bool depends_on_files_of(const PackageCheck& check, const Package* package) {
  return has_member(check, package) ||
         (starts_with(package->name, "nvidia-") && needs_package(check, package));
}

void check_framework_pins(PackageCheck& check) {
  for (const Need& need : check.needs) {
    if (!need.installed || !has_member(check, need.wanted_by) ||
        need.dependency->depends_on_python ||
        satisfies(need.installed->version, need.dependency->specifier))
      continue;
    if (!framework_installed_as(need.installed->name) && !framework_with_part(need.installed->name))
      continue;
    // Code that is compiled against a framework fits one minor release of it.
    const Version wanted = lowest_allowed(need.dependency->specifier);
    const Version found = first_version(need.installed->version);
    const bool breaks = has_member(check, need.installed) ||
                        (starts_with(need.dependency->specifier, "==") &&
                         (wanted.major != found.major || wanted.minor != found.minor));
    add(check.installation, breaks ? Severity::error : Severity::warning, Code::package_conflict,
        format("{} is built for {}{}, but {} is installed",
               {package_label(*need.wanted_by), need.dependency->name, need.dependency->specifier,
                package_label(*need.installed)}),
        format("Install the release of {} that goes with {}, or run: {}",
               {need.wanted_by->name, package_label(*need.installed), install_command(need)}));
  }
}

// JAX passes over a CUDA plug-in of another release than jaxlib's.
void check_jax_plugins(PackageCheck& check) {
  const auto jaxlib = std::find_if(check.members.begin(), check.members.end(),
                                   [](const Package* member) { return member->name == "jaxlib"; });
  if (jaxlib == check.members.end() || !satisfies((*jaxlib)->version, ">=0.5.3")) return;
  for (const Package* plugin : check.members) {
    if (!is_listed(plugin->name, "jax-cuda*") || !ends_with(plugin->name, "-plugin") ||
        first_version(plugin->version) == first_version((*jaxlib)->version))
      continue;
    add(check.installation, Code::package_conflict,
        format("{} is of another release than {}, so JAX passes over it",
               {package_label(*plugin), package_label(**jaxlib)}),
        "Run: " + plugin->installer.install(format("{}=={}", {plugin->name, (*jaxlib)->version})));
  }
}

// Two CUDA runtimes can share a process, but these packages refuse to.
void check_cuda_major(PackageCheck& check) {
  const Package* torch = needed_torch(check);
  const Version own = check.built_for == BuiltFor::cuda ? packages_toolkit(check) : Version();
  if (!torch || !is_one_of(check.package().name, {"torchvision", "torchaudio"}) || !own ||
      !torch->cuda || own.major == torch->cuda.major)
    return;
  add(check.installation, Code::package_conflict,
      format("{} is built for CUDA {}, but {} for CUDA {}, so its import fails",
             {package_label(check.package()), own.major, package_label(*torch), torch->cuda}),
      "Install both in one command, from one package index.");
}

// bitsandbytes loads the library for its torch's toolkit, and from 0.50 on the nearest of that
// major version.
void check_variant_for_torch(PackageCheck& check, const std::string& chosen) {
  const Package* torch = needed_torch(check);
  if (check.package().name != "bitsandbytes" || !torch || !torch->cuda) return;
  const Number number = parse_number(chosen);
  const Version wanted =
      number && *number < 1000 ? sm(static_cast<int>(*number)).version() : torch->cuda;
  const bool takes_nearest = !number && satisfies(check.package().version, ">=0.50.0.dev0");
  Strings built;
  for (const CodeFile* file : check.files) {
    const Version own = toolkit_in_name(*file);
    if (own == wanted || (takes_nearest && own.major == wanted.major)) return;
    if (own) append_once(built, own.str());
  }
  if (built.empty()) return;
  add(check.installation, Code::package_conflict,
      format("{} has no library for CUDA {}, which {} asks for. It has {}",
             {package_label(check.package()), wanted,
              number ? "BNB_CUDA_VERSION" : package_label(*torch), list_text(built, 12)}),
      number ? "Unset BNB_CUDA_VERSION."
             : "Run: " + check.package().installer.install(
                             format("{}>{}", {check.package().name, check.package().version})));
}

// torch's Inductor uses Triton's inner parts, which change with each minor release.
void check_triton_pin(PackageCheck& check) {
  for (const Need& need : check.needs) {
    if (need.wanted_by->name != "torch" || !has_member(check, need.wanted_by) || !need.installed ||
        !is_triton(need.installed->name))
      continue;
    const Version wanted = lowest_allowed(need.dependency->specifier);
    const Version found = first_version(need.installed->version);
    if (!wanted || satisfies(need.installed->version, need.dependency->specifier) ||
        (wanted.major == found.major && wanted.minor == found.minor))
      continue;
    const std::string reason =
        format("torch.compile is made for {} {}", {need.installed->name, wanted});
    check.faults.push_back(
        {Effect::partial,
         make_finding(Code::package_conflict,
                      format("{}, but {} is installed", {reason, package_label(*need.installed)}),
                      "Run: " + install_command(need)),
         package_label(check.package()), reason});
  }
}

}  // namespace

void check_requirements(PackageCheck& check) {
  Strings unmet;
  Strings commands;
  for (const Need& need : check.framework ? check.needs : Needs()) {
    const Dependency& dependency = *need.dependency;
    // The loader judges NVIDIA's libraries, and other rules a framework's parts and Triton.
    if (!has_member(check, need.wanted_by) || need.wanted_by->record.empty() ||
        !need.extra.empty() || dependency.depends_on_python || dependency.depends_on_processor ||
        is_listed(dependency.name, "nvidia-* cuda-*") || contains(dependency.name, "triton") ||
        (need.installed && (has_member(check, need.installed) ||
                            satisfies(need.installed->version, dependency.specifier))))
      continue;
    append_once(unmet,
                format("{}{} ({})", {dependency.name, dependency.specifier,
                                     need.installed ? need.installed->version + " is installed"
                                                    : "it is not installed"}));
    append_once(commands, install_command(need));
  }
  if (unmet.empty()) return;
  const std::string label = package_label(check.package());
  check.faults.push_back(
      {Effect::doubt,
       make_finding(Code::package_conflict, format("{} needs {}", {label, list_text(unmet, 4)}),
                    "Run: " + join(commands, " && ")),
       label, format("{} lacks packages that it asks for", {label})});
}

void find_conflicts(std::vector<PackageCheck>& checks, const Packages& all, const OwnerOf& owner_of,
                    const std::string& chosen_variant) {
  const std::vector<Overwrite> overwrites = find_overwrites(all, owner_of);
  for (PackageCheck& check : checks) {
    if (check.built_for == BuiltFor::cpu || check.role == PackageCheck::Role::library) continue;
    for (const Overwrite& overwrite : overwrites) {
      if (depends_on_files_of(check, overwrite.victim)) {
        add(check.installation, explain_overwrite(overwrite, *overwrite.winner, *overwrite.victim));
      } else if (depends_on_files_of(check, overwrite.winner) && !uses(check, overwrite.victim)) {
        // It works, until either is upgraded or removed.
        add(check.installation,
            with_severity(explain_overwrite(overwrite, *overwrite.victim, *overwrite.winner),
                          Severity::warning));
      }
    }
    if (check.package().in_archive) continue;
    check_framework_pins(check);
    check_jax_plugins(check);
    check_triton_pin(check);
    check_variant_for_torch(check, chosen_variant);
    if (!has_error(check.installation)) check_cuda_major(check);
  }
}

}  // namespace gpuprobe::packages
