// The fields of nvidia-smi's --query-gpu, and how NVML gives each.
#pragma once

#include "inventory/module.hpp"
#include "machine/nvml.hpp"

namespace gpuprobe::inventory {

struct QueriedGpu {
  const VendorApi& nvml;
  NvmlDevice handle;
  unsigned index;
  unsigned count;
};

struct QueryField {
  const char* names;  ///< Its own, then its aliases.
  const char* unit;
  const char* help;
  /// Returns NVML's status.
  int (*read)(const QueriedGpu& gpu, const QueryField& field, std::string& value);
  const char* function = "";
  int detail = 0;  ///< An argument of the function, or which part of its answer is meant.
};

const std::vector<QueryField>& gpu_fields();
/// Null when there is none.
const QueryField* find_gpu_field(string_view name);

/// The value without its unit, or a reason in brackets.
std::string read_gpu_field(const QueriedGpu& gpu, string_view name);
/// Bytes as nvidia-smi writes them: in MiB, rounded up.
std::string mebibytes(std::uint64_t bytes);
/// The way back. Empty for "[N/A]".
Number parse_mebibytes(string_view cell);

}  // namespace gpuprobe::inventory
