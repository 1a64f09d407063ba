// Opens the code objects of one fat binary, and reads their kernels.
#pragma once

#include "binary/fatbin_entry.hpp"
#include "kernels/kernel.hpp"

namespace gpuprobe::kernels {

struct Wanted {
  bool kernels = false;
  bool digest = false;
};

struct PtxSource {
  std::string text;
  Strings options;  ///< For ptxas.
};

class UnitReader {
 public:
  /// `stored` is at an origin of `fat_binary`. `wanted` says for each of its code objects what to
  /// read of it. Throws Damage.
  UnitReader(const Bytes& stored, const FatBinary& fat_binary, std::vector<Wanted> wanted);

  /// The bytes that read() decompresses: in all, and at most at one time.
  [[nodiscard]] std::uint64_t total_size() const;
  [[nodiscard]] std::uint64_t peak_size() const;
  /// A code object that cannot be read is marked so.
  [[nodiscard]] UnitKernels read(ZstdContext& zstd) const;
  /// Of a code object that read() has read.
  [[nodiscard]] PtxSource ptx(std::size_t index, ZstdContext& zstd) const;

 private:
  [[nodiscard]] bool opens(std::size_t index) const;

  const FatBinary& fat_binary_;
  std::vector<FatbinEntry> entries_;
  std::vector<Wanted> wanted_;
};

}  // namespace gpuprobe::kernels
