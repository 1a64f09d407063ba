// The few instructions of NVIDIA's machine code that tell a hollow kernel. NVIDIA does not publish
// their encoding; docs/formats.md has what is known.
#pragma once

#include "kernels/kernel.hpp"

namespace gpuprobe::kernels {

/// A kernel's code, with what the cubin's records say about it.
struct SassKernel {
  string_view code;
  std::vector<std::uint64_t> exits;         ///< The offsets of its exit instructions.
  std::vector<std::uint64_t> system_calls;  ///< The offsets of its calls into the driver.
  Strings called;                           ///< The functions that those are to, in no order.
  bool has_stack = false;
};

Body classify_sass(const SassKernel& kernel, Capability capability, bool has_error_text);

}  // namespace gpuprobe::kernels
