// Reads a container image in any of its forms. Nothing of it is run.
#pragma once

#include "base/finding.hpp"
#include "images/file_keeper.hpp"
#include "images/manifests.hpp"

namespace gpuprobe::images {

struct Image {
  std::unique_ptr<FileKeeper> keeper;  ///< It holds the content of the tree's files.
  FileTree tree;
  ImageSettings settings;
  Findings unread;  ///< Parts of it that could not be read.
};

/// By its content. An archive that is damaged may not show that it is one.
bool is_image(const std::string& path);

/// Throws Error where `path` is no file, but looks like the name of an image in a registry.
void reject_image_name(const std::string& path);

/// Throws Error, with `file-damaged` for an image that cannot be read.
Image read_image(const std::string& path, const PlatformChoice& platform, const Announce& announce);

}  // namespace gpuprobe::images
