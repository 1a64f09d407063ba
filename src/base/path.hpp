// Paths as text. Nothing here looks at a file.
#pragma once

#include "base/text.hpp"

namespace gpuprobe::base {

string_view file_name(string_view path);
std::string parent_path(string_view path);
std::string join_path(string_view folder, string_view name);
bool is_absolute(string_view path);

}  // namespace gpuprobe::base
