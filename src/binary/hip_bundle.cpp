#include "binary/hip_bundle.hpp"

#include <algorithm>

#include "binary/compression.hpp"

namespace gpuprobe::binary {
namespace {

constexpr string_view compressed_signature = "CCOB";

// After the signature: the number of entries, then for each its offset, size, id length and id.
// `bundle` may be only the start of one that has `whole_size` bytes. Returns where the bundle ends.
std::uint64_t read_hip_bundle(const Bytes& bundle, std::uint64_t whole_size, const Wrapper& wrapper,
                              FatBinarySet& found) {
  if (!bundle.starts_with(bundle_signature)) throw Damage{"a HIP bundle's header is malformed"};
  const std::uint64_t count = bundle.number(bundle_signature.size(), 8);
  if (count > max_objects) throw Damage{"a HIP bundle has more entries than there are GPUs"};
  FatBinary fat_binary;
  fat_binary.declared = wrapper.declared;
  std::uint64_t at = bundle_signature.size() + 8;
  std::uint64_t end = 0;
  for (std::uint64_t i = 0; i < count; ++i) {
    const std::uint64_t offset = bundle.number(at, 8);
    const std::uint64_t size = bundle.number(at + 8, 8);
    if (offset > whole_size || size > whole_size - offset)
      throw Damage{"it is cut short: a HIP code object reaches beyond its bundle"};
    const Bytes id = bundle.slice(at + 24, bundle.number(at + 16, 8));
    if (size > 0) add_hip_object(fat_binary, id.text(0, 200));
    at += 24 + id.size();
    end = std::max(end, offset + size);
  }
  found.add(fat_binary);
  return std::max(at, end);
}

struct CompressedBundle {
  std::uint64_t header_size;
  std::uint64_t total_size;
  std::uint64_t plain_size;
};

// Version 1 does not give its size, so it ends where the next one starts.
std::uint64_t end_of_first_version(const Bytes& bytes) {
  return std::min(bytes.size(), bytes.find(bytes.text(0, 8), 8));
}

std::optional<CompressedBundle> describe_compressed_bundle(const Bytes& bytes) {
  switch (bytes.number(4, 2)) {
    case 1: return CompressedBundle{20, end_of_first_version(bytes), bytes.number(8, 4)};
    case 2: return CompressedBundle{24, bytes.number(8, 4), bytes.number(12, 4)};
    case 3: return CompressedBundle{32, bytes.number(8, 8), bytes.number(16, 8)};
    default: return {};
  }
}

// The ids stand at a bundle's start, so only that is decompressed. Returns the bundle's size.
std::uint64_t read_compressed_bundle(const Bytes& bytes, const Wrapper& wrapper,
                                     FatBinarySet& found) {
  constexpr std::size_t most_input = 160U << 10U;  // More than one block of zstd.
  constexpr std::size_t most_output = 64U << 10U;  // More than the ids of `max_objects`.
  constexpr std::uint64_t zlib = 0;
  const std::optional<CompressedBundle> header = describe_compressed_bundle(bytes);
  std::string start;
  if (header) {
    if (header->total_size <= header->header_size)
      throw Damage{"a HIP bundle's header is malformed"};
    const auto decompress = bytes.number(6, 2) == zlib ? start_of_zlib : start_of_zstd;
    start = decompress(bytes.slice(0, header->total_size).view(header->header_size, most_input),
                       most_output);
  }
  if (header && !start.empty()) {
    ByteSource source(start);
    read_hip_bundle(Bytes(source), header->plain_size, wrapper, found);
  } else {
    found.add(opaque_hip_fat_binary("compressed-hip"));
  }
  return header ? header->total_size : bytes.size();
}

}  // namespace

FatBinary opaque_hip_fat_binary(const char* name) {
  FatBinary fat_binary = opaque_fat_binary(CodeObject::Kind::opaque_amd);
  fat_binary.objects[0].gfx.name = name;
  return fat_binary;
}

bool is_hip_bundle(const Bytes& bytes) {
  return bytes.starts_with(bundle_signature) || bytes.starts_with(compressed_signature);
}

void add_hip_object(FatBinary& fat_binary, string_view id) {
  const string_view target = after(id, "amdhsa");
  if (target.empty()) return;
  const std::size_t gfx = target.find("gfx");
  CodeObject object;
  object.kind = CodeObject::Kind::amd;
  object.gfx.name = gfx == string_view::npos ? "amdgcnspirv" : printable(target.substr(gfx));
  fat_binary.objects.push_back(object);
}

void read_hip_bundles(const Section& section, const Wrappers& wrappers, FatBinarySet& found) {
  const Bytes& bytes = section.bytes;
  std::size_t index = 0;
  for (std::uint64_t at = bytes.skip_zeros(0); at < bytes.size(); at = bytes.skip_zeros(at)) {
    const Bytes rest = bytes.from(at);
    const Wrapper wrapper = wrappers.find(section.address + at, index++);
    at += rest.starts_with(compressed_signature)
              ? read_compressed_bundle(rest, wrapper, found)
              : read_hip_bundle(rest, rest.size(), wrapper, found);
  }
}

FatBinary read_hip_code_object(const Bytes& file) {
  // The metadata note is MessagePack, in which a string has its length before it.
  constexpr string_view key = "\255amdhsa.target";
  constexpr std::uint64_t long_string = 0xd9;
  const std::uint64_t found = file.find(key);
  if (found == Bytes::npos) return opaque_hip_fat_binary("unknown-hip");
  const std::uint64_t at = found + key.size();
  const std::uint64_t marker = file.number(at, 1);
  FatBinary fat_binary;
  add_hip_object(fat_binary, marker == long_string ? file.text(at + 2, file.number(at + 1, 1))
                                                   : file.text(at + 1, marker & 0x1fU));
  if (fat_binary.objects.empty()) return opaque_hip_fat_binary("unknown-hip");
  return fat_binary;
}

}  // namespace gpuprobe::binary
