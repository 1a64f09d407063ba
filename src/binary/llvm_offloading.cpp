#include "binary/llvm_offloading.hpp"

#include "binary/hip_bundle.hpp"

namespace gpuprobe::binary {
namespace {

constexpr string_view offload_signature = "\x10\xff\x10\xad";

// An entry has the kind of its image at 0, and the place and number of its key-value pairs at 8
// and 16. From version 2 on, a pair has its value's size too.
std::string offload_value(const Bytes& binary, const Bytes& entry, string_view key) {
  constexpr std::size_t longest = 200;
  const std::uint64_t stride = binary.number(4, 4) == 1 ? 16 : 24;
  const std::uint64_t count = entry.number(16, 8);
  if (count > max_objects) throw Damage{"an offload binary's header is malformed"};
  for (std::uint64_t i = 0; i < count; ++i) {
    const Bytes pair = binary.slice(entry.number(8, 8) + i * stride, stride);
    if (binary.c_string(pair.number(0, 8), longest) == key)
      return std::string(binary.c_string(pair.number(8, 8), longest));
  }
  return {};
}

void add_offload_entry(const Bytes& binary, const Bytes& entry, FatBinary& nvidia, FatBinary& amd) {
  enum : std::uint64_t { bitcode = 2, ptx = 5 };
  if (nvidia.objects.size() + amd.objects.size() >= max_objects)
    throw Damage{"it has more offload binaries than there are GPUs"};
  const std::string arch = offload_value(binary, entry, "arch");
  if (starts_with(arch, "gfx") || arch == "amdgcnspirv") add_hip_object(amd, "amdhsa-" + arch);
  const std::optional<Arch> sm =
      starts_with(arch, "sm_") ? parse_cmake_arch(after(arch, "_")) : std::nullopt;
  if (!sm) return;
  const std::uint64_t kind = entry.number(0, 2);
  CodeObject& object = nvidia.objects.emplace_back();
  object.kind = kind == bitcode ? CodeObject::Kind::lto
                : kind == ptx   ? CodeObject::Kind::ptx
                                : CodeObject::Kind::sass;
  object.capability = sm->capability;
  object.suffix = sm->suffix;
}

}  // namespace

void read_offloading_section(const Bytes& section, FatBinarySet& found) {
  constexpr std::uint64_t header_size = 32;
  constexpr std::uint64_t entry_size = 40;
  FatBinary nvidia;
  FatBinary amd;
  for (std::uint64_t at = section.skip_zeros(0); at < section.size(); at = section.skip_zeros(at)) {
    const Bytes rest = section.from(at);
    if (!rest.starts_with(offload_signature) || rest.number(8, 8) < header_size)
      throw Damage{"an offload binary's header is malformed"};
    const std::uint64_t version = rest.number(4, 4);
    if (version > 2) {
      found.add(opaque_hip_fat_binary("unknown-hip"));
      return;
    }
    const Bytes binary = rest.slice(0, rest.number(8, 8));
    const std::uint64_t entries = version == 1 ? 1 : binary.number(24, 8);
    for (std::uint64_t i = 0; i < entries; ++i)
      add_offload_entry(binary, binary.slice(binary.number(16, 8) + i * entry_size, entry_size),
                        nvidia, amd);
    at += binary.size();
  }
  found.add(nvidia);
  found.add(amd);
}

}  // namespace gpuprobe::binary
