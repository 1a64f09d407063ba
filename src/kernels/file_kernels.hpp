// Reads the kernels of a file, one fat binary at a time.
#pragma once

#include <functional>

#include "binary/rules/software.hpp"
#include "kernels/rules/kernel_states.hpp"
#include "kernels/unit_kernels.hpp"

namespace gpuprobe::kernels {

/// What to read of a file. By default it is the kernels of all its code objects.
struct ObjectChoice {
  /// Just the code objects that these GPUs take. A kernel that is absent from all of them is not
  /// seen.
  const Hosts* only_for = nullptr;
  /// Also the digests of those cubins that another in their fat binary might replace.
  bool digests = false;
  /// Just these fat binaries.
  std::function<bool(const FatBinary&)> takes = {};
};

class FileKernelReader {
 public:
  /// `code` must outlive it and its results. Throws Error when the file does not open, or would
  /// decompress to more than its limit.
  FileKernelReader(const std::string& path, const DeviceCode& code,
                   const ObjectChoice& choice = {});

  [[nodiscard]] std::size_t unit_count() const { return units_.size(); }
  /// The memory that read_unit() needs for decompressing.
  [[nodiscard]] std::uint64_t peak_size(std::size_t index) const { return units_[index].peak_size; }
  /// Several threads may call it at once, each with its own `zstd`.
  [[nodiscard]] UnitKernels read_unit(std::size_t index, ZstdContext& zstd) const;
  [[nodiscard]] FileKernels read_all() const;
  /// Throws Damage or Error.
  [[nodiscard]] PtxSource read_ptx(std::size_t unit, std::size_t object, ZstdContext& zstd) const;

 private:
  struct Unit {
    const FatBinary* fat_binary;
    const Origin* origin;
    std::vector<Wanted> wanted;
    std::uint64_t peak_size = 0;
  };

  void with_reader(const Unit& unit, const std::function<void(const UnitReader&)>& use) const;

  RandomAccessFile file_;
  std::vector<Unit> units_;
};

/// The kernels of `units`, with their names and the file's.
std::vector<KernelReport> report_kernels(const CodeFile& file, const FileKernels& units,
                                         const Hosts& targets);

std::optional<Finding> explain_unreadable_kernels(const CodeFile& file, const FileKernels& units);

/// Gathers the code that is of a kind whose kernels are not read, such as AMD's.
class UnlistedCode {
 public:
  /// With `only_sizes`, it is just the code whose size is not known either.
  explicit UnlistedCode(bool only_sizes = false) : only_sizes_(only_sizes) {}

  void add(const CodeFile& file);
  [[nodiscard]] std::optional<Finding> explain() const;

 private:
  bool only_sizes_;
  DeviceCode code_;
  Strings files_;
};

}  // namespace gpuprobe::kernels
