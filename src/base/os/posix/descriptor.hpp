#pragma once

#include <unistd.h>

#include <cerrno>
#include <string_view>

namespace gpuprobe::base {

/// Writes all of `data`. On failure, errno says why.
inline bool write_all(int descriptor, std::string_view data) {
  while (!data.empty()) {
    const ssize_t written = write(descriptor, data.data(), data.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) data.remove_prefix(static_cast<std::size_t>(written));
  }
  return true;
}

}  // namespace gpuprobe::base
