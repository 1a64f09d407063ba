// Opens the images of one container, and reads their kernels.
#pragma once

#include "binary/fatbin_entry.hpp"
#include "kernels/kernel.hpp"

namespace gpuprobe::kernels {

struct Wanted {
  bool kernels = false;
  bool digest = false;
};

class UnitReader {
 public:
  /// `stored` is at an origin of `container`. `wanted` says for each of its images what to read of
  /// it. Throws Damage.
  UnitReader(const Bytes& stored, const Container& container, std::vector<Wanted> wanted);

  /// The bytes that read() decompresses: in all, and at most at one time.
  [[nodiscard]] std::uint64_t total_size() const;
  [[nodiscard]] std::uint64_t peak_size() const;
  /// An image that cannot be read is marked so.
  [[nodiscard]] UnitKernels read(ZstdContext& zstd) const;

 private:
  [[nodiscard]] bool opens(std::size_t index) const;

  const Container& container_;
  std::vector<FatbinEntry> entries_;
  std::vector<Wanted> wanted_;
};

}  // namespace gpuprobe::kernels
