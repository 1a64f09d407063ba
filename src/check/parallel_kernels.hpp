#pragma once

#include <functional>

#include "check/module.hpp"
#include "kernels/file_kernels.hpp"

namespace gpuprobe::check {

/// Reads all of a file's units, on every core and in bounded memory. `announce` is called on the
/// caller's thread, with the number of units that are done.
FileKernels read_kernels_in_parallel(const FileKernelReader& reader,
                                     const std::function<void(std::size_t done)>& announce);

}  // namespace gpuprobe::check
