// The files of one install of cuDNN, NCCL or TensorRT.
#pragma once

#include "gpu/tables/library_kinds.hpp"
#include "toolchain/module.hpp"

namespace gpuprobe::toolchain {

struct Install {
  std::string header;  ///< The one that has the version.
  std::string library;

  [[nodiscard]] bool empty() const { return header.empty() && library.empty(); }
  [[nodiscard]] bool complete() const { return !header.empty() && !library.empty(); }
};

/// Each of these fills its part of `install` from the first of the places that has it, unless that
/// part is there already. A library's place is a folder, or the file itself.
void find_header(Install& install, const LibraryKind& kind, const Strings& folders);
void find_library(Install& install, const LibraryKind& kind, const Strings& places);

/// Unknown when the header does not say.
Version header_version(const LibraryKind& kind, const std::string& header);
/// The library's own headers in that folder.
Strings library_headers(const LibraryKind& kind, const std::string& folder);
/// Static cuDNN's archives in that folder, each once.
Strings cudnn_archives(const std::string& folder);

/// By the number in each one's name, so that 9.10 comes before 9.9.
void sort_newest_first(Strings& paths);

}  // namespace gpuprobe::toolchain
