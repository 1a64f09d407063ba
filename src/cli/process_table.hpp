#pragma once

#include <gpuprobe/results.hpp>

#include "cli/output.hpp"

namespace gpuprobe::cli {

/// For `ps` and `watch`. It is at most `width` wide, if that is enough for the start of each
/// command.
Table process_table(const std::vector<Process>& processes, std::size_t width, bool names_gpus);

}  // namespace gpuprobe::cli
