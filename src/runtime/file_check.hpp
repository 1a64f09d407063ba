#pragma once

#include "decide/file_check.hpp"

namespace gpuprobe::detail {

/// Reads and judges a file. All its data is searched before it is said to fail, and with `thorough`
/// before it is said to hold no code. Throws Error when the file does not open.
FileCheck check_file(const std::string& path, const Targets& targets, bool thorough);

}  // namespace gpuprobe::detail
