#include "binary/device_code.hpp"

#include <algorithm>
#include <map>
#include <tuple>

namespace gpuprobe::binary {

bool operator<(const Origin& a, const Origin& b) {
  return std::tie(a.file, a.offset) < std::tie(b.file, b.offset);
}

Vendor vendor_of(const CodeObject& object) {
  const bool amd =
      object.kind == CodeObject::Kind::amd || object.kind == CodeObject::Kind::opaque_amd;
  return amd ? Vendor::amd : Vendor::nvidia;
}

bool has_code_for(const DeviceCode& code, Vendor vendor) {
  return std::any_of(
      code.fat_binaries.begin(), code.fat_binaries.end(),
      [vendor](const FatBinary& fat_binary) { return vendor_of(fat_binary.objects[0]) == vendor; });
}

bool has_gpu_code(const DeviceCode& code) { return !code.fat_binaries.empty(); }

bool is_for_other_processor(const DeviceCode& code, const Gpu& gpu) {
  return !code.processor.empty() && !gpu.processor.empty() && code.processor != gpu.processor;
}

bool matters_to_gpus(const DeviceCode& code) {
  return has_gpu_code(code) || code.linked_toolkit || !code.damage.empty();
}

bool is_registered(const FatBinary& fat_binary) {
  return fat_binary.place != FatBinary::Place::embedded &&
         fat_binary.place != FatBinary::Place::bare;
}

bool has_registered_code(const std::vector<FatBinary>& fat_binaries, Vendor vendor) {
  return std::any_of(
      fat_binaries.begin(), fat_binaries.end(), [vendor](const FatBinary& fat_binary) {
        return fat_binary.count > 0 && !fat_binary.objects.empty() && is_registered(fat_binary) &&
               vendor_of(fat_binary.objects[0]) == vendor;
      });
}

std::size_t breadth_of(const FatBinary& fat_binary) {
  if (vendor_of(fat_binary.objects[0]) == Vendor::amd) return fat_binary.objects.size();
  std::set<int> majors;
  for (const CodeObject& object : fat_binary.objects) {
    if (object.kind == CodeObject::Kind::sass) majors.insert(entry_of(object).capability.major);
  }
  return majors.size();
}

ArchList list_of(const FatBinary& fat_binary) {
  ArchList list;
  for (const CodeObject& object : fat_binary.objects) {
    if (object.kind == CodeObject::Kind::sass || is_compiled_by_driver(object))
      merge(list, entry_of(object));
  }
  return list;
}

bool is_compiled_by_driver(const CodeObject& object) {
  return object.kind == CodeObject::Kind::ptx || object.kind == CodeObject::Kind::tile;
}

FatBinary opaque_fat_binary(CodeObject::Kind kind, FatBinary::Place place) {
  FatBinary fat_binary;
  fat_binary.place = place;
  fat_binary.objects.emplace_back().kind = kind;
  return fat_binary;
}

Arch entry_of(const CodeObject& object) {
  const bool ptx = is_compiled_by_driver(object);
  return {object.capability.value(), object.suffix, !ptx, ptx};
}

std::string object_name(const CodeObject& object) {
  const std::string arch = object.capability ? arch_name(entry_of(object)) : "";
  switch (object.kind) {
    case CodeObject::Kind::sass: return "sm_" + arch;
    case CodeObject::Kind::ptx: return "compute_" + arch;
    case CodeObject::Kind::tile: return "tile_" + arch;
    case CodeObject::Kind::lto: return "lto_" + arch;
    case CodeObject::Kind::amd:
    case CodeObject::Kind::opaque_amd: return object.gfx.name;
    case CodeObject::Kind::opaque_nvidia: break;
  }
  return object.capability ? "unknown_" + arch : "unknown";
}

Strings object_names(const DeviceCode& code) {
  std::map<std::string, std::string> ordered;
  const bool has_own =
      std::any_of(code.fat_binaries.begin(), code.fat_binaries.end(), is_own_source);
  for (const FatBinary& fat_binary : code.fat_binaries) {
    if (has_own && fat_binary.is_nvidias) continue;
    for (const CodeObject& object : fat_binary.objects) {
      if (fat_binary.place == FatBinary::Place::link_input && !object.capability) continue;
      const std::string name = object_name(object);
      const std::size_t rank = object.capability
                                   ? static_cast<std::size_t>(object.capability->number())
                                   : until(name, ":").size();
      ordered[format("{}{}{}", {static_cast<int>(object.kind), hex(rank, 4), name})] = name;
    }
  }
  Strings names;
  for (const auto& entry : ordered) names.push_back(entry.second);
  return names;
}

}  // namespace gpuprobe::binary
