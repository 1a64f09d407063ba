#include "packages/rules/package_needs.hpp"

#include <set>

#include "packages/frameworks.hpp"

namespace gpuprobe::packages {
namespace {

const Package* find_installed(const Packages& all, const Dependency& dependency,
                              const Package& user) {
  const Package* found = nullptr;
  for (const Package* package : all) {
    // A folder of wheels may have several versions of one.
    if (package->name == dependency.name && package->home == user.home &&
        (!found || (!satisfies(found->version, dependency.specifier) &&
                    satisfies(package->version, dependency.specifier))))
      found = package;
  }
  return found;
}

bool is_nvidias(const Dependency& dependency) {
  return starts_with(dependency.name, "nvidia-") || dependency.name == "cuda-toolkit";
}

}  // namespace

Needs needs_of(const Packages& parts, const Packages& all) {
  Needs needs;
  std::set<const Dependency*> seen;
  for (const bool optional : {false, true}) {
    for (const Package* part : parts) {
      for (const Dependency& dependency : part->dependencies) {
        if (dependency.extra.empty() == optional || (optional && !is_nvidias(dependency))) continue;
        seen.insert(&dependency);
        needs.push_back({&dependency, part, find_installed(all, dependency, *part),
                         dependency.extra, optional ? part : nullptr});
      }
    }
  }
  for (std::size_t i = 0; i < needs.size(); ++i) {
    const Need need = needs[i];
    if (!need.installed) continue;
    for (const Dependency& dependency : need.installed->dependencies) {
      if ((dependency.extra.empty() || includes(need.dependency->extras, dependency.extra)) &&
          seen.insert(&dependency).second)
        needs.push_back({&dependency, need.installed,
                         find_installed(all, dependency, *need.installed), need.extra,
                         need.extra_of});
    }
  }
  return needs;
}

const Need* need_for_library(const Needs& needs, string_view library) {
  for (const Need& need : needs) {
    if (library_in_package(need.dependency->name) == library ||
        (!need.installed && includes(need.dependency->extras, library)))
      return &need;
  }
  return nullptr;
}

std::string install_command(const Need& need) {
  const Dependency& dependency = *need.dependency;
  if (need.wanted_by->kind == Package::Kind::conda)
    return format("conda install \"{} {}\"", {dependency.name, dependency.specifier});
  if (need.extra_of)
    return format("pip install \"{}[{}]=={}\"",
                  {need.extra_of->name, need.extra, need.extra_of->version});
  const std::string extras =
      dependency.extras.empty() ? "" : format("[{}]", {join(dependency.extras, ",")});
  return format("pip install \"{}{}{}\"", {dependency.name, extras, dependency.specifier});
}

std::string reinstall_command(const Package& package) {
  return format(package.kind == Package::Kind::conda
                    ? "conda install --force-reinstall {}={}"
                    : "pip install --force-reinstall --no-deps {}=={}",
                {package.name, package.version});
}

}  // namespace gpuprobe::packages
