#include "binary/rules/device_link.hpp"
#include "binary/rules/taken_code.hpp"

#include <algorithm>
#include <map>

namespace gpuprobe::binary {
namespace {

using Place = FatBinary::Place;

DeviceLink link_on(const FatBinary& result, const Host& host) {
  const std::optional<std::size_t> taken = taken_object(result, host);
  if (!taken || result.objects[*taken].kind != CodeObject::Kind::sass) return {};
  return {&result.objects[*taken], cover_object(result.objects[*taken], toolkit_of(result), host)};
}

}  // namespace

std::vector<DeviceLink> links_on(const DeviceCode& code, const Host& host) {
  std::map<std::string, DeviceLink> distinct;
  std::int64_t results = 0;
  for (const FatBinary& result : code.fat_binaries) {
    if (result.place != Place::link_result) continue;
    const DeviceLink link = link_on(result, host);
    distinct.try_emplace(link.taken ? object_name(*link.taken) : "", link);
    results += result.count;
  }
  if (results == 0 || results < code.device_links) distinct.try_emplace("");
  std::vector<DeviceLink> links;
  links.reserve(distinct.size());
  for (const auto& entry : distinct) links.push_back(entry.second);
  return links;
}

bool link_keeps(const FatBinary& input, const CodeObject& result) {
  return std::any_of(
      input.objects.begin(), input.objects.end(), [&result](const CodeObject& object) {
        if (object.kind == CodeObject::Kind::opaque_nvidia) return true;
        const Arch code = entry_of(object);
        const Capability linked_for = entry_of(result).capability;
        if (object.kind == CodeObject::Kind::sass) return real_fit(code, linked_for, {}) != Fit::no;
        return ptx_fits(code, linked_for) && (object.suffix != 'a' || result.suffix == 'a');
      });
}

}  // namespace gpuprobe::binary
