// Which files of an image count, by their paths.
#pragma once

#include "base/text.hpp"
#include "images/module.hpp"

namespace gpuprobe::images {

/// Whether it is, or lies in, a folder whose files count only where something loads them: a
/// toolkit, a profiler or a cache.
bool is_passed_over(string_view real_path);

/// Whether the package reader, the loader or the image's own set-up may ask for its content.
bool is_read_as_text(string_view name);

/// Whether it belongs to one of the large frameworks, whose kernels are not looked at one by one.
bool is_frameworks_file(string_view name);

/// A file that a script may source, and that need not start with #!.
bool has_shell_name(string_view name);

}  // namespace gpuprobe::images
