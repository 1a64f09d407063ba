// Texts in a program or library, which tell what no table of it does.
#pragma once

#include "base/text.hpp"
#include "packages/module.hpp"

namespace gpuprobe::packages {

/// The texts among its constants that start with `start`, each once, and at most `most`. None for a
/// file that cannot be read.
Strings texts_starting_with(const std::string& path, string_view start, std::size_t most);

}  // namespace gpuprobe::packages
