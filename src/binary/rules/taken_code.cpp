#include "binary/rules/taken_code.hpp"

#include <algorithm>
#include <tuple>

#include "gpu/tables/releases.hpp"

namespace gpuprobe::binary {

Version toolkit_of(const FatBinary& fat_binary) {
  Version toolkit;
  for (const CodeObject& object : fat_binary.objects) {
    toolkit = std::max(toolkit, object.toolkit);
    if (object.kind == CodeObject::Kind::ptx)
      toolkit = std::max(toolkit, cuda_for_ptx(object.version));
  }
  return toolkit;
}

Coverage cover_object(const CodeObject& object, const Version& toolkit, const Host& host) {
  if (object.kind == CodeObject::Kind::amd) return cover(GfxList{object.gfx}, host);
  if (object.kind != CodeObject::Kind::sass && !is_compiled_by_driver(object)) return {};
  const Version compiler_needed = object.kind == CodeObject::Kind::ptx
                                      ? cuda_for_ptx(object.version)
                                  : object.kind == CodeObject::Kind::tile ? object.version
                                                                          : Version();
  return cover(entry_of(object), {toolkit, compiler_needed, object.packing}, host, host.jit);
}

std::optional<std::size_t> taken_object(const FatBinary& fat_binary, const Host& host) {
  const Version toolkit = toolkit_of(fat_binary);
  std::optional<std::size_t> taken;
  for (std::size_t i = 0; i < fat_binary.objects.size(); ++i) {
    const CodeObject& object = fat_binary.objects[i];
    if (!may_run(cover_object(object, toolkit, host))) continue;
    if (!taken ||
        (object.capability && is_preferred(entry_of(object), entry_of(fat_binary.objects[*taken]))))
      taken = i;
  }
  return taken;
}

}  // namespace gpuprobe::binary
