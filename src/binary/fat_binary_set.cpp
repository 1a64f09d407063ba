#include "binary/fat_binary_set.hpp"

namespace gpuprobe::binary {

std::optional<bool>& FatBinarySet::content_of(const std::string& payload) {
  constexpr std::size_t most_remembered = 512;
  if (contents_.size() > most_remembered) contents_.clear();
  return contents_[payload];
}

FatBinarySet::Handle FatBinarySet::add(const FatBinary& fat_binary,
                                       const std::optional<Origin>& origin) {
  constexpr std::size_t most_objects_kept = 50000;
  constexpr std::size_t most_fat_binaries = 1000000;
  if (++added_ > most_fat_binaries) throw Damage{"it has more than a million units of GPU code"};
  std::string key(1, static_cast<char>(fat_binary.place));
  for (const CodeObject& object : fat_binary.objects) {
    const Capability capability = object.capability.value_or(Capability());
    for (const int fact :
         {static_cast<int>(object.kind), capability.major, capability.minor, int{object.suffix},
          object.version.major, object.version.minor, object.toolkit.major, object.toolkit.minor,
          static_cast<int>(object.packing)}) {
      key += static_cast<char>(fact);
    }
    key.append(object.gfx.name).append(1, '\0');
  }
  if (fat_binary.declared)
    key.append(fat_binary.declared->is_group ? "group of " : "library of ")
        .append(fat_binary.declared->build);
  const auto [place, is_new] = places_.try_emplace(key, fat_binaries_.size());
  if (is_new) {
    objects_ += fat_binary.objects.size();
    if (objects_ > most_objects_kept) throw Damage{"it lists more kinds of GPU code than exist"};
    fat_binaries_.push_back({fat_binary.place, fat_binary.objects, 0, {}, fat_binary.declared});
  }
  FatBinary& kind = fat_binaries_[place->second];
  ++kind.count;
  if (origin) kind.origins.insert(*origin);
  return {place->second, origin};
}

void FatBinarySet::move(const Handle& handle, std::optional<FatBinary::Place> place) {
  --kind(handle).count;
  if (handle.origin) kind(handle).origins.erase(*handle.origin);
  if (place) add({*place, kind(handle).objects, 1, {}, kind(handle).declared}, handle.origin);
}

std::vector<FatBinary> FatBinarySet::take() {
  std::vector<FatBinary> counted;
  for (FatBinary& fat_binary : fat_binaries_) {
    if (fat_binary.count > 0 && !fat_binary.objects.empty())
      counted.push_back(std::move(fat_binary));
  }
  return counted;
}

}  // namespace gpuprobe::binary
