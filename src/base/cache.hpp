// What compilers, libraries and the driver answered, kept for later configures.
//
// An entry is one file, which is replaced in one step, so configures may run at once or be killed.
// It holds its whole key and a checksum, so one that is damaged, or whose name collides, is a miss.
#pragma once

#include "base/text.hpp"

namespace gpuprobe::base {

/// Makes `folder` with its parents if need be, and tells whether it is this user's alone.
bool claim_cache_folder(const std::string& folder);

class Cache {
 public:
  /// Keeps nothing.
  Cache() = default;
  /// The parent of `folder` is the build tree's, or has been claimed.
  explicit Cache(std::string folder) : folder_(std::move(folder)) {}

  [[nodiscard]] bool keeps_anything() const { return !folder_.empty(); }
  /// What was kept under `key`, unless one of its files has changed since.
  [[nodiscard]] std::optional<std::string> find(const Strings& key) const;
  /// Keeps `value` for as long as `files` stay as they are. Failing to is no error.
  void keep(const Strings& key, string_view value, const Strings& files) const;

 private:
  [[nodiscard]] std::string path_for(const Strings& key) const;
  void drop_oldest_entries() const;

  std::string folder_;
};

}  // namespace gpuprobe::base
