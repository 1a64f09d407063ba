// An image that is unpacked: a root file system, or a runtime bundle with one in it.
#pragma once

#include "images/image.hpp"

namespace gpuprobe::images {

/// False for this machine's own root.
bool is_root_folder(const std::string& folder);

/// Its files stay where they are. Throws Damage.
void read_root_folder(Image& image, const std::string& folder, const Announce& announce);

}  // namespace gpuprobe::images
