// Apptainer's SIF and enroot's plain SquashFS, through unsquashfs, which comes with both.
#pragma once

#include "images/image.hpp"

namespace gpuprobe::images {

/// Throws Damage, and Error when there is no unsquashfs.
void read_squashfs(Image& image, const std::string& path);

}  // namespace gpuprobe::images
