#include "binary/container_set.hpp"

#include "binary/bytes.hpp"

namespace gpuprobe::detail {

std::optional<bool>& ContainerSet::content_of(const std::string& payload) {
  constexpr std::size_t most_remembered = 512;
  if (contents_.size() > most_remembered) contents_.clear();
  return contents_[payload];
}

std::size_t ContainerSet::add(const Container& container) {
  constexpr std::size_t most_images_kept = 50000;
  std::string key(1, static_cast<char>(container.place));
  for (const Image& image : container.images) {
    const Capability capability = image.capability.value_or(Capability());
    for (const int fact : {static_cast<int>(image.kind), capability.major, capability.minor,
                           int{image.suffix}, image.version.major, image.version.minor,
                           image.toolkit.major, image.toolkit.minor, image.zstd ? 1 : 0}) {
      key += static_cast<char>(fact);
    }
    key.append(image.gfx.name).append(1, '\0');
  }
  const auto [place, is_new] = places_.try_emplace(key, containers_.size());
  if (!is_new) {
    ++containers_[place->second].count;
    return place->second;
  }
  images_ += container.images.size();
  if (images_ > most_images_kept) throw Damage{"it lists more kinds of GPU code than exist"};
  containers_.push_back(container);
  return place->second;
}

void ContainerSet::move(std::size_t number, std::optional<Container::Place> place) {
  --containers_[number].count;
  if (place) add({*place, containers_[number].images});
}

std::vector<Container> ContainerSet::take() {
  std::vector<Container> counted;
  for (Container& container : containers_) {
    if (container.count > 0 && !container.images.empty()) counted.push_back(std::move(container));
  }
  return counted;
}

}  // namespace gpuprobe::detail
