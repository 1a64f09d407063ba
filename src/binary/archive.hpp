#pragma once

#include "binary/module.hpp"
#include "loader/bytes.hpp"

namespace gpuprobe::binary {

bool is_archive(const Bytes& file);

/// Steps through the members of a static library: GNU's, thin or not, BSD's or Microsoft's.
class ArchiveMembers {
 public:
  explicit ArchiveMembers(const Bytes& file);
  bool next();

  [[nodiscard]] const std::string& name() const { return name_; }
  /// A thin archive holds only its members' paths, relative to itself.
  [[nodiscard]] bool thin() const { return thin_; }
  [[nodiscard]] const Bytes& content() const { return content_; }

 private:
  Bytes file_;
  Bytes long_names_;
  Bytes content_;
  bool thin_;
  std::uint64_t offset_ = 8;
  std::string name_;
};

}  // namespace gpuprobe::binary
