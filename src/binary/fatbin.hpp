// Finds and counts NVIDIA's containers.
#pragma once

#include <functional>

#include "binary/container_set.hpp"
#include "binary/fatbin_entry.hpp"

namespace gpuprobe::detail {

/// Calls `visit` with each container of a range that holds nothing else but padding, and its
/// offset.
void for_each_fatbin(const Bytes& bytes,
                     const std::function<void(const Bytes&, std::uint64_t)>& visit);

struct FatbinRead {
  bool has_content = false;  ///< It holds a kernel or a device variable.
  std::optional<ContainerSet::Handle> counted;
};

/// Counts a container that has content, and the result of a device link that has images.
FatbinRead read_fatbin(const Bytes& bytes, Container::Place place, ContainerSet& found);
/// Looks for containers among other data, and with `single_cubins` for those too.
void search_fatbins(const Bytes& bytes, bool single_cubins, ContainerSet& found);

}  // namespace gpuprobe::detail
