#include "images/root_folder.hpp"

#include <algorithm>

#include "base/os/file.hpp"

namespace gpuprobe::images {
namespace {

bool is_bundle(const std::string& folder) {
  return is_directory(join_path(folder, "rootfs")) &&
         contains(read_text(join_path(folder, "config.json")), "\"ociVersion\"");
}

class RootWalker {
 public:
  RootWalker(std::string root, const Announce& announce, Findings& unread)
      : root_(std::move(root)), announce_(announce), unread_(unread) {}

  void walk(const std::string& folder) {
    using Type = ArchiveMember::Type;
    std::string error;
    announce_(folder);
    for (const std::string& own : list_directory(root_ + folder, &error)) {
      LayerEntry entry{{Type::other, format("{}/{}", {folder, own}), "", 0, false}};
      ArchiveMember& member = entry.member;
      const std::string path = root_ + member.name;
      member.target = link_target(path);
      const FileType type = member.target.empty() ? file_type(path) : FileType::other;
      if (!member.target.empty()) member.type = Type::link;
      if (type == FileType::directory) member.type = Type::folder;
      if (type == FileType::file) {
        member.type = Type::file;
        member.size = file_status(path).value_or(FileStatus()).size;
        member.is_executable = is_executable(path);
        entry.on_disk = path;
      }
      if (layer.size() > most_entries)
        throw BeyondLimit{format("it has more than {} entries", {most_entries})};
      layer.push_back(entry);
      if (type == FileType::directory && !is_one_of(member.name, {"/proc", "/sys", "/dev"}))
        walk(member.name);
    }
    if (!error.empty())
      add(unread_, Code::file_unreadable, format("cannot read {}{}: {}", {root_, folder, error}),
          "Check its permissions.");
  }

  Layer layer;

 private:
  std::string root_;
  const Announce& announce_;
  Findings& unread_;
};

}  // namespace

bool is_root_folder(const std::string& folder) {
  const std::string real = real_path(folder);
  const auto has = [&real](const char* name) {
    const std::string path = join_path(real, name);
    return !link_target(path).empty() || exists(path);
  };
  return real != "/" &&
         (has("etc/os-release") || has("usr/lib/os-release") || has(".singularity.d") ||
          is_bundle(real) || (file_name(real) == "rootfs" && is_bundle(parent_path(real))));
}

void read_root_folder(Image& image, const std::string& folder, const Announce& announce) {
  const std::string root = real_path(is_bundle(folder) ? join_path(folder, "rootfs") : folder);
  if (file_name(root) == "rootfs" && is_bundle(parent_path(root)))
    image.settings = read_bundle_settings(read_text(join_path(parent_path(root), "config.json")));
  RootWalker walker(root, announce, image.unread);
  walker.walk("");
  image.tree.apply(walker.layer);
}

}  // namespace gpuprobe::images
