#pragma once

#include <map>
#include <set>

#include "binary/device_code.hpp"
#include "loader/bytes.hpp"

namespace gpuprobe::binary {

inline constexpr std::size_t max_objects = 256;  ///< In one fat binary.

/// Collects a file's fat binaries. Libraries have thousands, but few that differ.
class FatBinarySet {
 public:
  /// One fat binary that was counted.
  struct Handle {
    std::size_t kind = 0;
    std::optional<Origin> origin;
  };

  /// Counts the fat binary. Throws Damage beyond numbers that no real file has.
  Handle add(const FatBinary& fat_binary, const std::optional<Origin>& origin = {});
  FatBinary& kind(const Handle& handle) { return fat_binaries_[handle.kind]; }
  /// Takes a fat binary back, and counts it in another place, if that is given.
  void move(const Handle& handle, std::optional<FatBinary::Place> place);
  /// Where to note whether a small code object has content. A library repeats a few, byte for byte.
  std::optional<bool>& content_of(const std::string& payload);
  [[nodiscard]] bool has_registered(Vendor vendor) const {
    return has_registered_code(fat_binaries_, vendor);
  }
  std::vector<FatBinary> take();

  [[nodiscard]] Origin origin_of(const Bytes& bytes) const {
    return {member_file, bytes.start(), bytes.size()};
  }

  std::string member_file;  ///< The member of a thin archive that is being read, if one is.
  std::set<std::size_t> dated_kinds;  ///< Those whose toolkit was read from a compressed cubin.
  /// What large cubins may still decompress to for that. Empty where they are passed over.
  std::optional<std::uint64_t> bytes_for_dating;

 private:
  std::map<std::string, std::size_t> places_;
  std::vector<FatBinary> fat_binaries_;
  std::size_t objects_ = 0;
  std::size_t added_ = 0;
  std::map<std::string, std::optional<bool>> contents_;
};

}  // namespace gpuprobe::binary
