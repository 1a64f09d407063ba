#include "images/file_tree.hpp"

#include <algorithm>

namespace gpuprobe::images {
namespace {

using Node = FileTree::Node;

constexpr string_view whiteout = ".wh.";
constexpr string_view opaque_whiteout = ".wh..wh..opq";
constexpr std::size_t deepest_folder = 256;

// No name can lead out of the root.
Strings parts_of(string_view name) {
  Strings parts;
  for (; !name.empty(); name = after(name, "/")) {
    const string_view part = until(name, "/");
    if (part == ".." && !parts.empty()) parts.pop_back();
    if (!is_one_of(part, {"", ".", ".."})) parts.emplace_back(part);
  }
  if (parts.size() > deepest_folder)
    throw Damage{format("it has folders more than {} deep", {deepest_folder})};
  return parts;
}

// The way from the root to a file, as the kernel would take it in a container.
class Way {
 public:
  Way(Node& root, bool makes_folders) : root_(root), makes_folders_(makes_folders) {}

  bool follow(string_view path, bool follows_last) {
    constexpr int most_links = 40;
    if (starts_with(path, "/")) steps_.clear();
    for (; !path.empty(); path = after(path, "/")) {
      const string_view part = until(path, "/");
      if (end().type != ArchiveMember::Type::folder || steps_.size() > deepest_folder) return false;
      if (part == ".." && !steps_.empty()) steps_.pop_back();
      if (is_one_of(part, {"", ".", ".."})) continue;
      auto child = end().children.find(part);
      if (child == end().children.end() && !makes_folders_) return false;
      if (child == end().children.end())
        child = end().children.emplace(part, std::make_unique<Node>()).first;
      Node& node = *child->second;
      if (node.type != ArchiveMember::Type::link || (!follows_last && !contains(path, "/"))) {
        steps_.emplace_back(child->first, &node);
      } else if (++links_ > most_links || !follow(node.place, true)) {
        return false;
      }
    }
    return true;
  }

  [[nodiscard]] Node& end() const { return steps_.empty() ? root_ : *steps_.back().second; }

  [[nodiscard]] std::string path() const {
    std::string path;
    for (const auto& step : steps_) path.append("/").append(step.first);
    return path.empty() ? "/" : path;
  }

 private:
  Node& root_;
  bool makes_folders_;
  int links_ = 0;
  std::vector<std::pair<string_view, Node*>> steps_;
};

}  // namespace

void FileTree::apply(const Layer& layer) {
  // Whiteouts hide only what lower layers have, wherever they come in theirs.
  for (const bool takes_whiteouts : {true, false}) {
    for (const LayerEntry& entry : layer) {
      if (takes_whiteouts && !contains(entry.member.name, whiteout)) continue;
      const Strings parts = parts_of(entry.member.name);
      if (parts.empty() || starts_with(parts.back(), whiteout) != takes_whiteouts) continue;
      if (takes_whiteouts) {
        apply_whiteout(parts);
      } else {
        add(parts, entry);
      }
    }
  }
}

FileTree::Found FileTree::find(string_view path, bool follows_last) const {
  Way way(*root_, false);
  if (path.empty() || !way.follow(path, follows_last)) return {};
  return {&way.end(), way.path()};
}

Node* FileTree::folder_for(const Strings& parts, bool makes_it) {
  Way way(*root_, makes_it);
  const bool is_there = way.follow(join({parts.begin(), parts.end() - 1}, "/"), true);
  return is_there && way.end().type == ArchiveMember::Type::folder ? &way.end() : nullptr;
}

void FileTree::apply_whiteout(const Strings& parts) {
  // A folder that takes the place of a link hides nothing where that link leads.
  const std::string above = "/" + join({parts.begin(), parts.end() - 1}, "/");
  const Node* named = find(above, false).node;
  if (parts.back() == opaque_whiteout && named && named->type == ArchiveMember::Type::link) return;
  Node* folder = folder_for(parts, false);
  if (!folder) return;
  if (parts.back() == opaque_whiteout) folder->children.clear();
  folder->children.erase(parts.back().substr(whiteout.size()));
}

void FileTree::add(const Strings& parts, const LayerEntry& entry) {
  const ArchiveMember& member = entry.member;
  auto node = std::make_unique<Node>(
      Node{member.type,
           member.is_executable,
           member.size,
           member.type == ArchiveMember::Type::link ? member.target : entry.on_disk,
           entry.kept,
           {}});
  if (member.type == ArchiveMember::Type::hard_link) {
    const Node* other = find(member.target, false).node;
    if (!other || other->type == ArchiveMember::Type::folder)
      throw Damage{
          format("{} is a hard link to {}, which is no file in it", {member.name, member.target})};
    *node = {other->type, other->is_executable, other->size, other->place, other->kept, {}};
  }
  Node* folder = folder_for(parts, true);
  if (!folder) throw Damage{format("{} lies below something that is no folder", {member.name})};
  std::unique_ptr<Node>& present = folder->children[parts.back()];
  if (!present || present->type != ArchiveMember::Type::folder ||
      node->type != ArchiveMember::Type::folder)
    present = std::move(node);
}

}  // namespace gpuprobe::images
