#include "binary/device_code.hpp"

#include <algorithm>
#include <map>
#include <tuple>

namespace gpuprobe::binary {

bool operator<(const Origin& a, const Origin& b) {
  return std::tie(a.file, a.offset) < std::tie(b.file, b.offset);
}

Vendor vendor_of(const Image& image) {
  const bool amd = image.kind == Image::Kind::amd || image.kind == Image::Kind::opaque_amd;
  return amd ? Vendor::amd : Vendor::nvidia;
}

bool has_code_for(const DeviceCode& code, Vendor vendor) {
  return std::any_of(
      code.containers.begin(), code.containers.end(),
      [vendor](const Container& container) { return vendor_of(container.images[0]) == vendor; });
}

bool has_gpu_code(const DeviceCode& code) { return !code.containers.empty(); }

bool is_registered(const Container& container) {
  return container.place != Container::Place::embedded && container.place != Container::Place::bare;
}

bool has_registered_code(const std::vector<Container>& containers, Vendor vendor) {
  return std::any_of(containers.begin(), containers.end(), [vendor](const Container& container) {
    return container.count > 0 && !container.images.empty() && is_registered(container) &&
           vendor_of(container.images[0]) == vendor;
  });
}

bool is_compiled_by_driver(const Image& image) {
  return image.kind == Image::Kind::ptx || image.kind == Image::Kind::tile;
}

Container opaque_container(Image::Kind kind, Container::Place place) {
  Container container;
  container.place = place;
  container.images.emplace_back().kind = kind;
  return container;
}

Arch entry_of(const Image& image) {
  const bool ptx = is_compiled_by_driver(image);
  return {image.capability.value(), image.suffix, !ptx, ptx};
}

std::string image_name(const Image& image) {
  const std::string arch = image.capability ? arch_name(entry_of(image)) : "";
  switch (image.kind) {
    case Image::Kind::sass: return "sm_" + arch;
    case Image::Kind::ptx: return "compute_" + arch;
    case Image::Kind::tile: return "tile_" + arch;
    case Image::Kind::lto: return "lto_" + arch;
    case Image::Kind::amd:
    case Image::Kind::opaque_amd: return image.gfx.name;
    case Image::Kind::opaque_nvidia: break;
  }
  return image.capability ? "unknown_" + arch : "unknown";
}

Strings image_names(const DeviceCode& code) {
  std::map<std::string, std::string> ordered;
  for (const Container& container : code.containers) {
    for (const Image& image : container.images) {
      if (container.place == Container::Place::link_input && !image.capability) continue;
      const std::string name = image_name(image);
      const std::size_t rank = image.capability
                                   ? static_cast<std::size_t>(image.capability->number())
                                   : until(name, ":").size();
      ordered[format("{}{}{}", {static_cast<int>(image.kind), hex(rank, 4), name})] = name;
    }
  }
  Strings names;
  for (const auto& entry : ordered) names.push_back(entry.second);
  return names;
}

}  // namespace gpuprobe::binary
