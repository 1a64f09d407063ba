#include "binary/fat_binary_set.hpp"

namespace gpuprobe::binary {

std::optional<bool>& ContainerSet::content_of(const std::string& payload) {
  constexpr std::size_t most_remembered = 512;
  if (contents_.size() > most_remembered) contents_.clear();
  return contents_[payload];
}

ContainerSet::Handle ContainerSet::add(const Container& container,
                                       const std::optional<Origin>& origin) {
  constexpr std::size_t most_images_kept = 50000;
  constexpr std::size_t most_containers = 1000000;
  if (++added_ > most_containers) throw Damage{"it has more than a million units of GPU code"};
  std::string key(1, static_cast<char>(container.place));
  for (const Image& image : container.images) {
    const Capability capability = image.capability.value_or(Capability());
    for (const int fact :
         {static_cast<int>(image.kind), capability.major, capability.minor, int{image.suffix},
          image.version.major, image.version.minor, image.toolkit.major, image.toolkit.minor,
          static_cast<int>(image.packing)}) {
      key += static_cast<char>(fact);
    }
    key.append(image.gfx.name).append(1, '\0');
  }
  const auto [place, is_new] = places_.try_emplace(key, containers_.size());
  if (is_new) {
    images_ += container.images.size();
    if (images_ > most_images_kept) throw Damage{"it lists more kinds of GPU code than exist"};
    containers_.push_back({container.place, container.images, 0});
  }
  Container& kind = containers_[place->second];
  ++kind.count;
  if (origin) kind.origins.insert(*origin);
  return {place->second, origin};
}

void ContainerSet::move(const Handle& handle, std::optional<Container::Place> place) {
  --kind(handle).count;
  if (handle.origin) kind(handle).origins.erase(*handle.origin);
  if (place) add({*place, kind(handle).images}, handle.origin);
}

std::vector<Container> ContainerSet::take() {
  std::vector<Container> counted;
  for (Container& container : containers_) {
    if (container.count > 0 && !container.images.empty()) counted.push_back(std::move(container));
  }
  return counted;
}

}  // namespace gpuprobe::binary
