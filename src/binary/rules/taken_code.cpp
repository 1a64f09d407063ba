#include "binary/rules/taken_code.hpp"

#include <algorithm>
#include <tuple>

#include "gpu/tables/releases.hpp"

namespace gpuprobe::binary {

Version container_toolkit(const Container& container) {
  Version toolkit;
  for (const Image& image : container.images) {
    toolkit = std::max(toolkit, image.toolkit);
    if (image.kind == Image::Kind::ptx) toolkit = std::max(toolkit, cuda_for_ptx(image.version));
  }
  return toolkit;
}

Coverage cover_object(const Image& image, const Version& toolkit, const Target& target) {
  if (image.kind == Image::Kind::amd) return cover(GfxList{image.gfx}, target);
  if (image.kind != Image::Kind::sass && !is_compiled_by_driver(image)) return {};
  const Version compiler_needed = image.kind == Image::Kind::ptx    ? cuda_for_ptx(image.version)
                                  : image.kind == Image::Kind::tile ? image.version
                                                                    : Version();
  return cover(entry_of(image), {toolkit, compiler_needed, image.packing}, target);
}

std::optional<std::size_t> taken_image(const Container& container, const Target& target) {
  const Version toolkit = container_toolkit(container);
  const auto preference = [](const Image& image) {
    const int specificity = image.suffix == 'a' ? 2 : image.suffix == 'f' ? 1 : 0;
    return std::tuple(image.kind == Image::Kind::sass, image.capability, specificity);
  };
  std::optional<std::size_t> taken;
  for (std::size_t i = 0; i < container.images.size(); ++i) {
    const Image& image = container.images[i];
    if (may_run(cover_object(image, toolkit, target)) &&
        (!taken || preference(image) > preference(container.images[*taken])))
      taken = i;
  }
  return taken;
}

}  // namespace gpuprobe::binary
