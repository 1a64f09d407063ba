// A compiler registers each fat binary through a small record, its wrapper. A build that means a
// source for some GPUs only puts a mark before that. docs/formats.md describes both.
#pragma once

#include <map>
#include <optional>
#include <vector>
#include "binary/device_code.hpp"
#include "binary/module.hpp"
#include "loader/section.hpp"

namespace gpuprobe::binary {

/// More than any real file registers.
inline constexpr std::size_t most_modules = 1U << 18U;

struct Wrapper {
  std::uint64_t address =
      0;  ///< Of its fat binary. Zero where the file does not say, as in an object.
  bool of_device_link = false;
  std::optional<Declaration> declared;  ///< From its mark, as in FatBinary.
};

class Wrappers {
 public:
  Wrappers() = default;
  /// Throws Damage.
  Wrappers(const Sections& sections, Vendor vendor);

  [[nodiscard]] const std::vector<Wrapper>& list() const { return list_; }

  /// That of the fat binary at `address`, which is number `index` of its file. A linked file says
  /// where its wrappers point, and an object has them in the same order. Without one, it is blank.
  [[nodiscard]] Wrapper find(std::uint64_t address, std::size_t index) const;

 private:
  bool linked_ = false;
  std::vector<Wrapper> list_;
  std::map<std::uint64_t, std::size_t> by_address_;
};

}  // namespace gpuprobe::binary
