#include "binary/rules/device_link.hpp"
#include "binary/rules/taken_code.hpp"

#include <algorithm>
#include <map>

namespace gpuprobe::binary {
namespace {

using Place = Container::Place;

DeviceLink link_on(const Container& result, const Target& target) {
  const std::optional<std::size_t> taken = taken_image(result, target);
  if (!taken || result.images[*taken].kind != Image::Kind::sass) return {};
  return {&result.images[*taken],
          cover_object(result.images[*taken], container_toolkit(result), target)};
}

}  // namespace

std::vector<DeviceLink> links_on(const DeviceCode& code, const Target& target) {
  std::map<std::string, DeviceLink> distinct;
  std::int64_t results = 0;
  for (const Container& result : code.containers) {
    if (result.place != Place::link_result) continue;
    const DeviceLink link = link_on(result, target);
    distinct.try_emplace(link.taken ? image_name(*link.taken) : "", link);
    results += result.count;
  }
  if (results == 0 || results < code.device_links) distinct.try_emplace("");
  std::vector<DeviceLink> links;
  links.reserve(distinct.size());
  for (const auto& entry : distinct) links.push_back(entry.second);
  return links;
}

bool link_keeps(const Container& input, const Image& result) {
  return std::any_of(input.images.begin(), input.images.end(), [&result](const Image& image) {
    if (image.kind == Image::Kind::opaque_nvidia) return true;
    const Arch code = entry_of(image);
    const Capability linked_for = entry_of(result).capability;
    if (image.kind == Image::Kind::sass) return real_fit(code, linked_for, {}) != Fit::no;
    return ptx_fits(code, linked_for) && (image.suffix != 'a' || result.suffix == 'a');
  });
}

}  // namespace gpuprobe::binary
