// The files of an image, as its layers leave them.
#pragma once

#include <functional>
#include <map>
#include <memory>

#include "base/os/mounted_system.hpp"
#include "binary/device_code.hpp"
#include "images/module.hpp"
#include "packages/archive.hpp"

namespace gpuprobe::images {

/// What is left of a file that has passed in a stream.
struct KeptFile {
  std::unique_ptr<const FileContent> content;
  std::unique_ptr<const DeviceCode> code;  ///< Null when it is no binary file.
};

struct LayerEntry {
  ArchiveMember member;
  std::shared_ptr<const KeptFile> kept = {};
  std::string on_disk = {};  ///< In place of that, for a file of an unpacked root.
};

using Layer = std::vector<LayerEntry>;

class FileTree {
 public:
  struct Node {
    ArchiveMember::Type type = ArchiveMember::Type::folder;
    bool is_executable = false;
    std::int64_t size = 0;
    std::string place;  ///< A link's target, or where a file is on this machine's disk.
    std::shared_ptr<const KeptFile> kept;
    std::map<std::string, std::unique_ptr<Node>, std::less<>> children;
  };

  /// Lays `layer` over what is there. Throws Damage.
  void apply(const Layer& layer);

  struct Found {
    const Node* node = nullptr;
    std::string real_path;
  };
  /// Links resolve inside the root. The last part's is followed only with `follows_last`.
  [[nodiscard]] Found find(string_view path, bool follows_last = true) const;

 private:
  Node* folder_for(const Strings& parts, bool makes_it);
  void apply_whiteout(const Strings& parts);
  void add(const Strings& parts, const LayerEntry& entry);

  std::unique_ptr<Node> root_ = std::make_unique<Node>();
};

}  // namespace gpuprobe::images
