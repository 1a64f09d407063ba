// An image of layers: an OCI layout, or the archive of one, or either archive of `docker save`.
#pragma once

#include "images/image.hpp"

namespace gpuprobe::images {

/// Each of these throws Damage, also where a file does not have its digest.
void read_layout_folder(Image& image, const std::string& folder, const PlatformChoice& platform);
void read_layout_archive(Image& image, const std::string& path, const PlatformChoice& platform);

}  // namespace gpuprobe::images
