#include "binary/hip_bundle.hpp"

namespace gpuprobe::detail {
namespace {

constexpr string_view compressed_signature = "CCOB";

Container opaque_hip_container() {
  Container container;
  container.images.emplace_back().kind = Image::Kind::opaque_amd;
  return container;
}

// After the signature: the number of entries, then for each its offset, size, id length and id.
// Returns the bundle's size.
std::uint64_t read_hip_bundle(const Bytes& bundle, ContainerSet& found) {
  const std::uint64_t count = bundle.number(bundle_signature.size(), 8);
  if (count > max_images) throw Damage{"a HIP bundle has more entries than there are GPUs"};
  Container container;
  std::uint64_t at = bundle_signature.size() + 8;
  std::uint64_t end = 0;
  for (std::uint64_t i = 0; i < count; ++i) {
    const std::uint64_t offset = bundle.number(at, 8);
    const Bytes code = bundle.slice(offset, bundle.number(at + 8, 8));
    const Bytes id = bundle.slice(at + 24, bundle.number(at + 16, 8));
    if (code.size() > 0) add_hip_image(container, id.text(0, 200));
    at += 24 + id.size();
    if (offset + code.size() > end) end = offset + code.size();
  }
  found.add(container);
  return at > end ? at : end;
}

}  // namespace

bool is_hip_bundle(const Bytes& bytes) {
  return bytes.starts_with(bundle_signature) || bytes.starts_with(compressed_signature);
}

void add_hip_image(Container& container, string_view id) {
  const string_view target = after(id, "amdhsa");
  if (target.empty()) return;
  const std::size_t gfx = target.find("gfx");
  Image image;
  image.kind = Image::Kind::amd;
  image.gfx.name = gfx == string_view::npos ? "amdgcnspirv" : printable(target.substr(gfx));
  container.images.push_back(image);
}

void read_hip_bundles(const Bytes& bytes, ContainerSet& found) {
  for (std::uint64_t at = bytes.skip_zeros(0); at < bytes.size(); at = bytes.skip_zeros(at)) {
    const Bytes rest = bytes.from(at);
    if (rest.starts_with(compressed_signature)) {
      found.add(opaque_hip_container());  // Its ids are compressed too, and it settles the verdict.
      return;
    }
    if (!rest.starts_with(bundle_signature)) throw Damage{"a HIP bundle's header is malformed"};
    at += read_hip_bundle(rest, found);
  }
}

Container read_hip_code_object(const Bytes& file) {
  // The target stands in the metadata note, as a MessagePack string with its length before it.
  const std::uint64_t at = file.find("amdgcn-amd-amdhsa--gfx", 1);
  if (at == Bytes::npos) return opaque_hip_container();
  const std::uint64_t marker = file.number(at - 1, 1);
  Container container;
  add_hip_image(container, file.text(at, marker >= 0xa0 ? marker & 0x1fU : marker));
  return container;
}

}  // namespace gpuprobe::detail
