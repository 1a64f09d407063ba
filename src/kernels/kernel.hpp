// The kernels in a file's code objects.
#pragma once

#include <map>
#include <tuple>

#include "binary/device_code.hpp"
#include "kernels/module.hpp"

namespace gpuprobe::kernels {

/// What a kernel's instructions amount to.
enum class Body {
  works,     ///< It writes memory that outlives it.
  may_work,  ///< It writes, but only through generic addresses.
  reports,   ///< It only prints, or traps for what it reads.
  waits,     ///< It only reads memory or a clock, or never ends.
  empty,     ///< It has no effect, or only prints an error message.
  trap,      ///< Every path through it ends in a trap or a failed assertion.
  unknown,   ///< It was compiled for debugging, or leads to code that is not read.
};

/// Bytes, as `ptxas -v` counts them.
struct Spills {
  std::int64_t stored = 0;
  std::int64_t loaded = 0;
};

/// What a kernel's machine code asks of a GPU.
struct Resources {
  Number registers;
  Number shared_memory;  ///< Static, in bytes, without what the driver reserves.
  Number stack;
  std::optional<Spills> spills;    ///< With those of the functions that it calls.
  Number launch_bound;             ///< The most threads that its source allows in a block.
  bool needs_exact_block = false;  ///< It takes no fewer threads than that either.
  bool awaits_link = false;        ///< A device link may raise these figures.
  int barriers = 0;
};

/// One kernel in one code object. PTX has no resources until it is assembled.
struct KernelCode {
  Body body = Body::unknown;
  bool has_parameters = false;
  Resources resources;
};

struct ObjectContents {
  enum class State { not_opened, read, unreadable } state = State::not_opened;
  std::int64_t stored_size = 0;  ///< Its share of the file.
  std::int64_t plain_size = 0;
  std::optional<std::size_t> code_digest;  ///< Equal for cubins that do the same.
};

/// One fat binary of a file.
struct UnitKernels {
  const FatBinary* fat_binary = nullptr;  ///< Its kind, in the file's DeviceCode.
  std::vector<ObjectContents> objects;    ///< In the order of the fat binary's.
  /// By symbol. Each has a slot for each code object, which is empty where that code object lacks
  /// the kernel.
  std::map<std::string, std::vector<std::optional<KernelCode>>> kernels;
  /// By the index of some PTX, the GPU that it was assembled for, and symbol.
  std::map<std::tuple<std::size_t, Capability, std::string>, Resources> assembled;
  std::string problem;      ///< Why a code object is unreadable.
  bool lacks_zstd = false;  ///< The problem is this machine's, and not the file's.
};

using FileKernels = std::vector<UnitKernels>;

}  // namespace gpuprobe::kernels
