#include "kernels/rules/kernel_sizes.hpp"

#include <algorithm>
#include <tuple>

#include "binary/rules/taken_code.hpp"
#include "gpu/rules/coverage.hpp"

namespace gpuprobe::kernels {
namespace {

// The image with the same code that would serve the GPUs of image `index`, were that one gone.
const Image* identical_substitute(const UnitKernels& unit, std::size_t index) {
  const Image& image = unit.container->images[index];
  const ImageContents& own = unit.images[index];
  if (!own.code_digest) return nullptr;
  Container others{unit.container->place, unit.container->images};
  others.images[index].kind = Image::Kind::opaque_nvidia;
  const Target gpu(entry_of(image).capability);
  const std::optional<std::size_t> other = taken_image(others, gpu);
  if (!other || cover_object(others.images[*other], {}, gpu).outcome != Coverage::Outcome::real ||
      unit.images[*other].code_digest != own.code_digest)
    return nullptr;
  // Of two images for one GPU, such as 90 and 90a, the one that serves more GPUs has to stay.
  const Image& substitute = unit.container->images[*other];
  const bool family_is_enough = image.suffix != 0 || substitute.capability < image.capability;
  return substitute.suffix == 0 || (substitute.suffix == 'f' && family_is_enough) ? &substitute
                                                                                  : nullptr;
}

}  // namespace

void add_sizes(std::vector<ArchitectureSize>& sizes, const FileKernels& units) {
  for (const UnitKernels& unit : units) {
    for (std::size_t i = 0; i < unit.images.size(); ++i) {
      const std::string name = image_name(unit.container->images[i]);
      auto size = std::find_if(sizes.begin(), sizes.end(), [&name](const ArchitectureSize& known) {
        return known.image == name;
      });
      if (size == sizes.end()) size = sizes.insert(size, {name, 0, 0, 0, {}});
      size->stored += unit.images[i].stored_size;
      size->plain += unit.images[i].plain_size;
      if (const Image* substitute = identical_substitute(unit, i)) {
        size->identical += unit.images[i].stored_size;
        append_once(size->same_as, image_name(*substitute));
      }
    }
  }
  const auto rank = [](const ArchitectureSize& size) {
    return std::tuple(!starts_with(size.image, "sm_"), until(size.image, "_"),
                      parse_number(until(after(size.image, "_"), "af")), string_view(size.image));
  };
  std::sort(sizes.begin(), sizes.end(),
            [&rank](const auto& a, const auto& b) { return rank(a) < rank(b); });
}

}  // namespace gpuprobe::kernels
