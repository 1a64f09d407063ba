// Another system's files and variables, such as a container image's. While one is mounted, all that
// reads a file or a variable reads those, so that nothing of this machine can decide. Not on
// Windows.
#pragma once

#include "base/os/environment.hpp"
#include "base/os/file.hpp"
#include "base/os/random_access.hpp"

namespace gpuprobe::base {

class MountedSystem {
 public:
  struct Entry {
    FileType type = FileType::missing;
    std::string real_path;
    std::int64_t size = 0;
    bool is_executable = false;
    const FileContent* content = nullptr;  ///< Of a file that is not on this machine's disk.
    std::string on_disk;                   ///< Where any other is.
  };

  /// Follows links.
  [[nodiscard]] virtual Entry find(const std::string& path) const = 0;
  [[nodiscard]] virtual std::string link_target(const std::string& path) const = 0;
  /// Sorted.
  [[nodiscard]] virtual Strings names_in(const std::string& folder, string_view prefix) const = 0;
  [[nodiscard]] virtual std::optional<std::string> variable(const std::string& name) const = 0;
  [[nodiscard]] virtual const char* processor() const = 0;
  /// The folders that ldconfig adds to the loader's cache when the system is started.
  [[nodiscard]] virtual const Strings& loader_folders() const = 0;

 protected:
  ~MountedSystem() = default;
};

/// Null for this machine.
inline const MountedSystem* mounted_system = nullptr;

/// That of the system whose files are read. Empty when a mounted one does not tell.
inline const char* system_processor() {
  return mounted_system ? mounted_system->processor() : host_processor;
}

}  // namespace gpuprobe::base
