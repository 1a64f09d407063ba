#include "kernels/rules/kernel_sizes.hpp"

#include <algorithm>
#include <tuple>

#include "binary/rules/taken_code.hpp"
#include "gpu/rules/coverage.hpp"

namespace gpuprobe::kernels {
namespace {

// The code object with the same code that would serve the GPUs of code object `index`, were that
// one gone.
const CodeObject* identical_substitute(const UnitKernels& unit, std::size_t index) {
  const CodeObject& object = unit.fat_binary->objects[index];
  const ObjectContents& own = unit.objects[index];
  if (!own.code_digest) return nullptr;
  FatBinary others{unit.fat_binary->place, unit.fat_binary->objects};
  others.objects[index].kind = CodeObject::Kind::opaque_nvidia;
  const Host gpu(entry_of(object).capability);
  const std::optional<std::size_t> other = taken_object(others, gpu);
  if (!other || cover_object(others.objects[*other], {}, gpu).outcome != Coverage::Outcome::real ||
      unit.objects[*other].code_digest != own.code_digest)
    return nullptr;
  // Of two code objects for one GPU, such as 90 and 90a, the one that serves more GPUs has to stay.
  const CodeObject& substitute = unit.fat_binary->objects[*other];
  const bool family_is_enough = object.suffix != 0 || substitute.capability < object.capability;
  return substitute.suffix == 0 || (substitute.suffix == 'f' && family_is_enough) ? &substitute
                                                                                  : nullptr;
}

}  // namespace

void add_sizes(std::vector<ArchitectureSize>& sizes, const FileKernels& units) {
  for (const UnitKernels& unit : units) {
    for (std::size_t i = 0; i < unit.objects.size(); ++i) {
      const std::string name = object_name(unit.fat_binary->objects[i]);
      auto size = std::find_if(sizes.begin(), sizes.end(), [&name](const ArchitectureSize& known) {
        return known.object == name;
      });
      if (size == sizes.end()) size = sizes.insert(size, {name, 0, 0, 0, {}});
      size->stored += unit.objects[i].stored_size;
      size->plain += unit.objects[i].plain_size;
      if (const CodeObject* substitute = identical_substitute(unit, i)) {
        size->identical += unit.objects[i].stored_size;
        append_once(size->same_as, object_name(*substitute));
      }
    }
  }
  const auto rank = [](const ArchitectureSize& size) {
    return std::tuple(!starts_with(size.object, "sm_"), until(size.object, "_"),
                      parse_number(until(after(size.object, "_"), "af")), string_view(size.object));
  };
  std::sort(sizes.begin(), sizes.end(),
            [&rank](const auto& a, const auto& b) { return rank(a) < rank(b); });
}

}  // namespace gpuprobe::kernels
