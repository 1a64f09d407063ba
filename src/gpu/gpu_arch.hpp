// What kind of GPU it is: a compute capability of NVIDIA's, or an architecture of AMD's.
#pragma once

#include "base/text.hpp"
#include "gpu/module.hpp"

namespace gpuprobe::gpu {

enum class Vendor { nvidia, amd };

/// "nvidia" or "amd", as in Device::vendor.
const char* vendor_key(Vendor vendor);

struct Capability {
  int major = 0;
  int minor = 0;

  /// 86 for 8.6, as nvcc writes it.
  [[nodiscard]] constexpr int number() const { return major * 10 + minor; }
  [[nodiscard]] Version version() const { return {major, minor}; }

  friend constexpr bool operator==(Capability a, Capability b) { return a.number() == b.number(); }
  friend constexpr bool operator!=(Capability a, Capability b) { return a.number() != b.number(); }
  friend constexpr bool operator<(Capability a, Capability b) { return a.number() < b.number(); }
  friend constexpr bool operator<=(Capability a, Capability b) { return a.number() <= b.number(); }
  friend constexpr bool operator>(Capability a, Capability b) { return a.number() > b.number(); }
  friend constexpr bool operator>=(Capability a, Capability b) { return a.number() >= b.number(); }
};

/// sm(86) is 8.6.
constexpr Capability sm(int number) { return {number / 10, number % 10}; }
/// Empty for an unknown version.
std::optional<Capability> capability_of(const Version& version);

/// "gfx90a", with modes as in "gfx90a:xnack+", or a generic one such as "gfx11-generic".
struct Gfx {
  std::string name;

  /// The name without its modes.
  [[nodiscard]] string_view processor() const { return until(name, ":"); }
  [[nodiscard]] Strings modes() const { return split(after(name, ":"), ":"); }

  friend bool operator==(const Gfx& a, const Gfx& b) { return a.name == b.name; }
  friend bool operator!=(const Gfx& a, const Gfx& b) { return a.name != b.name; }
};

/// gfx90a comes before gfx1030.
bool operator<(const Gfx& a, const Gfx& b);
/// Empty unless `text` has the form of such a name.
std::optional<Gfx> parse_gfx(string_view text);

using GfxList = std::vector<Gfx>;

/// The entries of CMAKE_HIP_ARCHITECTURES that name an architecture.
GfxList parse_gfx_list(string_view text);
std::string cmake_text(const GfxList& list);
/// `list` in order, as clang takes it: a processor that is there with and without a mode loses that
/// mode, and then runs in either.
GfxList acceptable_list(const GfxList& list);

class GpuArch {
 public:
  GpuArch() = default;
  GpuArch(Capability capability) : capability_(capability) {}
  GpuArch(Gfx gfx) : capability_(std::nullopt), gfx_(std::move(gfx)) {}

  [[nodiscard]] bool is_nvidia() const { return capability_.has_value(); }
  [[nodiscard]] Vendor vendor() const { return is_nvidia() ? Vendor::nvidia : Vendor::amd; }
  /// Throws for one of AMD's.
  [[nodiscard]] Capability capability() const { return capability_.value(); }
  /// Has no name for one of NVIDIA's.
  [[nodiscard]] const Gfx& gfx() const { return gfx_; }
  /// "9.0" or "gfx90a".
  [[nodiscard]] std::string text() const;

  friend bool operator==(const GpuArch& a, const GpuArch& b) {
    return a.capability_ == b.capability_ && a.gfx_ == b.gfx_;
  }

 private:
  std::optional<Capability> capability_ = Capability();
  Gfx gfx_;
};

}  // namespace gpuprobe::gpu
