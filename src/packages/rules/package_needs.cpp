#include "packages/rules/package_needs.hpp"

#include <algorithm>
#include <deque>
#include <set>

#include "packages/frameworks.hpp"
#include "packages/rules/versions.hpp"

namespace gpuprobe::packages {
namespace {

bool is_nvidias(string_view package) {
  return starts_with(package, "nvidia-") || starts_with(package, "cuda-");
}

bool has_libraries(const Package& package) {
  return package.in_archive ||
         std::any_of(package.files.begin(), package.files.end(),
                     [](const PackageFile& file) { return has_library_name(file.path); });
}

}  // namespace

DependencyGraph::DependencyGraph(const Packages& all) : nodes_(all.size()) {
  std::unordered_map<string_view, std::vector<const Node*>> by_name;
  for (std::size_t i = 0; i < all.size(); ++i) {
    const Package& package = *all[i];
    nodes_[i].package = &package;
    nodes_[i].matters =
        has_libraries(package) || is_nvidias(package.name) || framework_installed_as(package.name);
    places_[&package] = &nodes_[i];
    by_name[package.name].push_back(&nodes_[i]);
  }
  for (Node& node : nodes_) {
    for (const Dependency& dependency : node.package->dependencies) {
      const auto fits = [&dependency](const Node* other) {
        return satisfies(other->package->version, dependency.specifier);
      };
      const Node* found = nullptr;
      // A folder of wheels may have several versions of one.
      for (const Node* other : by_name[dependency.name]) {
        if (other->package->home == node.package->home && (!found || (!fits(found) && fits(other))))
          found = other;
      }
      node.meeting.push_back(found);
    }
  }
}

Needs DependencyGraph::needs_of(const Packages& parts) const {
  Needs needs;
  std::deque<std::pair<Need, const Node*>> reached;
  std::vector<bool> was_reached(nodes_.size());
  const auto take = [&](const Need& need, const Node* node, bool is_direct) {
    const auto place = static_cast<std::size_t>(node ? node - nodes_.data() : 0);
    const bool is_new = node && !was_reached[place];
    if (is_new) was_reached[place] = true;
    if (is_new || (node && !need.dependency->extras.empty())) reached.emplace_back(need, node);
    if (is_direct || (node ? is_new && node->matters : is_nvidias(need.dependency->name)))
      needs.push_back(need);
  };
  const auto need_of = [](const Node& node, std::size_t i) {
    const Node* meeting = node.meeting[i];
    return Need{&node.package->dependencies[i],
                node.package,
                meeting ? meeting->package : nullptr,
                {},
                nullptr};
  };
  for (const bool optional : {false, true}) {
    for (const Package* part : parts) {
      const Node& node = *places_.at(part);
      for (std::size_t i = 0; i < node.meeting.size(); ++i) {
        Need need = need_of(node, i);
        need.extra = need.dependency->extra;
        need.extra_of = optional ? part : nullptr;
        if (optional ? !need.extra.empty() && is_nvidias(need.dependency->name)
                     : need.extra.empty())
          take(need, node.meeting[i], true);
      }
    }
  }
  std::set<const Dependency*> followed_extras;
  for (; !reached.empty(); reached.pop_front()) {
    const auto& [way, node] = reached.front();
    for (std::size_t i = 0; i < node->meeting.size(); ++i) {
      Need need = need_of(*node, i);
      need.extra = way.extra;
      need.extra_of = way.extra_of;
      const Dependency& dependency = *need.dependency;
      const bool is_wanted =
          dependency.extra.empty() || includes(way.dependency->extras, dependency.extra);
      if (is_wanted && (dependency.extras.empty() || followed_extras.insert(&dependency).second))
        take(need, node->meeting[i], false);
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
  const Installer& installer = need.wanted_by->installer;
  if (need.wanted_by->kind == Package::Kind::conda)
    return installer.install(format("{} {}", {dependency.name, dependency.specifier}));
  if (need.extra_of)
    return installer.install(
        format("{}[{}]=={}", {need.extra_of->name, need.extra, need.extra_of->version}));
  const std::string extras =
      dependency.extras.empty() ? "" : format("[{}]", {join(dependency.extras, ",")});
  return installer.install(format("{}{}{}", {dependency.name, extras, dependency.specifier}));
}

std::string restore_command(const Need& need) {
  const bool is_right =
      need.installed && satisfies(need.installed->version, need.dependency->specifier);
  return is_right ? reinstall_command(*need.installed) : install_command(need);
}

}  // namespace gpuprobe::packages
