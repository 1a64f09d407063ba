// The kernels in a file's code objects.
#pragma once

#include <map>

#include "binary/device_code.hpp"
#include "kernels/module.hpp"

namespace gpuprobe::kernels {

/// What a kernel's instructions amount to.
enum class Body {
  works,
  prints,   ///< It calls printf and touches no other memory.
  empty,    ///< It returns at once, or after it has printed an error message.
  trap,     ///< Every path through it ends in a trap or a failed assertion.
  unknown,  ///< It was compiled for debugging, or is in a form that is not read.
};

/// One kernel in one code object. PTX has no numbers: the driver settles them when it compiles.
struct KernelCode {
  Body body = Body::unknown;
  bool has_parameters = false;
  Number registers;
  Number shared_memory;  ///< Static, in bytes, without what the driver reserves.
  Number stack;
  Number launch_bound;  ///< The most threads that its source allows in a block.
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
  std::string problem;      ///< Why a code object is unreadable.
  bool lacks_zstd = false;  ///< The problem is this machine's, and not the file's.
};

using FileKernels = std::vector<UnitKernels>;

}  // namespace gpuprobe::kernels
