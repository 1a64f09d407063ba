#pragma once

#include <fstream>

#include "base/os/command.hpp"
#include "packages/module.hpp"

namespace gpuprobe::packages {

/// On Linux it has no name in any folder, so nothing is left of it however the program ends.
class TemporaryFile {
 public:
  /// Each of these throws Error.
  TemporaryFile();
  ~TemporaryFile();
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;

  void write(std::uint64_t offset, string_view bytes);
  /// Where this process can open it.
  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  std::optional<ScratchFolder> folder_;
  int descriptor_ = -1;
  std::string path_;
  std::ofstream writer_;
};

}  // namespace gpuprobe::packages
