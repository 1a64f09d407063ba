#include "gpu/gpu_arch.hpp"

#include <algorithm>

namespace gpuprobe::gpu {

const char* vendor_key(Vendor vendor) { return vendor == Vendor::nvidia ? "nvidia" : "amd"; }

std::optional<Capability> capability_of(const Version& version) {
  if (!version) return {};
  return Capability{version.major, version.minor < 0 ? 0 : version.minor};
}

bool operator<(const Gfx& a, const Gfx& b) {
  const std::size_t a_size = a.processor().size();
  const std::size_t b_size = b.processor().size();
  return a_size != b_size ? a_size < b_size : a.name < b.name;
}

std::optional<Gfx> parse_gfx(string_view text) {
  if (!starts_with(text, "gfx") || contains(text, " ")) return {};
  const Gfx gfx{std::string(text)};
  for (const std::string& mode : gfx.modes()) {
    if (!is_one_of(mode, {"xnack+", "xnack-", "sramecc+", "sramecc-"})) return {};
  }
  string_view number = after(gfx.processor(), "gfx");
  constexpr string_view generic = "-generic";
  if (ends_with(number, generic)) {
    number.remove_suffix(generic.size());
    if (number.empty() || number.find_first_not_of("0123456789-") != string_view::npos) return {};
    return gfx;
  }
  if (number.size() < 3 || number.size() > 4 || !is_digit(number[0]) || !parse_number(number, 16))
    return {};
  return gfx;
}

GfxList parse_gfx_list(string_view text) {
  GfxList list;
  for (const std::string& entry : split(text, ";")) {
    if (const std::optional<Gfx> gfx = parse_gfx(entry)) list.push_back(*gfx);
  }
  return list;
}

std::string cmake_text(const GfxList& list) {
  Strings names;
  for (const Gfx& gfx : list) names.push_back(gfx.name);
  return join(names, ";");
}

GfxList acceptable_list(const GfxList& list) {
  GfxList result;
  for (const Gfx& gfx : list) {
    Gfx common{std::string(gfx.processor())};
    for (const std::string& mode : gfx.modes()) {
      const bool all_name_it = std::all_of(list.begin(), list.end(), [&](const Gfx& other) {
        return other.processor() != gfx.processor() || contains(other.name, until(mode, "+-"));
      });
      if (all_name_it) common.name += ":" + mode;
    }
    const auto place = std::lower_bound(result.begin(), result.end(), common);
    if (place == result.end() || *place != common) result.insert(place, common);
  }
  return result;
}

std::string GpuArch::text() const {
  return is_nvidia() ? capability().version().str() : gfx().name;
}

}  // namespace gpuprobe::gpu
