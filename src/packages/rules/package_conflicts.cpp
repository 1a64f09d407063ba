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

// JAX passes over a CUDA plug-in of another release than jaxlib's, and computes on the CPU.
void check_jax_plugins(PackageCheck& check) {
  const auto jaxlib = std::find_if(check.members.begin(), check.members.end(),
                                   [](const Package* member) { return member->name == "jaxlib"; });
  if (jaxlib == check.members.end()) return;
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
  const Need* torch = nullptr;
  for (const Need& need : check.needs) {
    if (need.installed && need.installed->name == "torch") torch = &need;
  }
  const Version own = check.built_for == BuiltFor::cuda ? packages_toolkit(check) : Version();
  if (!torch || !is_one_of(check.package().name, {"torchvision", "torchaudio"}) || !own ||
      !torch->installed->cuda || own.major == torch->installed->cuda.major)
    return;
  add(check.installation, Code::package_conflict,
      format("{} is built for CUDA {}, but {} for CUDA {}, so its import fails",
             {package_label(check.package()), own.major, package_label(*torch->installed),
              torch->installed->cuda}),
      "Install both in one command, from one package index.");
}

}  // namespace

void find_conflicts(std::vector<PackageCheck>& checks, const Packages& all,
                    const OwnerOf& owner_of) {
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
    if (!has_error(check.installation)) check_cuda_major(check);
  }
}

}  // namespace gpuprobe::packages
