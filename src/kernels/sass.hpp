// The few instructions of NVIDIA's machine code that tell a hollow kernel, and spills. NVIDIA does
// not publish their encoding; docs/formats.md has what is known.
#pragma once

#include <map>

#include "kernels/kernel_flow.hpp"

namespace gpuprobe::kernels {

/// A function's code, with what the cubin's records say about it.
struct SassFunction {
  string_view code;
  std::vector<std::uint64_t> exits;  ///< The offsets of its exit instructions.
  /// By offset, the calls that leave this code. The target of a Step::Kind::call is a symbol's
  /// index.
  std::map<std::uint64_t, Step> calls;
};

class SassReader {
 public:
  /// What `function_of` gives must stay where it is.
  SassReader(Capability capability,
             std::function<const SassFunction&(std::uint64_t symbol)> function_of);
  SassReader(const SassReader&) = delete;
  SassReader& operator=(const SassReader&) = delete;

  Body classify(std::uint64_t symbol, bool has_stack, bool has_error_text);

 private:
  [[nodiscard]] Routine routine_at(std::uint64_t key) const;

  Capability capability_;
  std::function<const SassFunction&(std::uint64_t)> function_of_;
  KernelFlow flow_;
};

/// Adds what the instruction at `offset` stores to the stack, or loads from it.
void add_spill(Spills& spills, string_view code, std::uint64_t offset, Capability capability);

}  // namespace gpuprobe::kernels
