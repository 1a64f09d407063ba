#include "inventory/rules/mask.hpp"

namespace gpuprobe::inventory {

Mask mask_for(const Devices& devices, string_view hip_mask, string_view cuda_mask) {
  const bool hip = !devices.empty() && !devices[0].cuda_index;
  // UUIDs hold whatever CUDA's order is. Older HIP releases take only indices.
  bool by_uuid = !hip;
  for (const Device& device : devices) by_uuid = by_uuid && !device.uuid.empty();
  Strings in_force;
  for (const std::string& entry : split(hip && !hip_mask.empty() ? hip_mask : cuda_mask, ","))
    append_once(in_force, entry);
  Strings entries;
  for (const Device& device : devices) {
    const auto index =
        static_cast<std::size_t>((hip ? device.hip_index : device.cuda_index).value_or(0));
    entries.push_back(by_uuid                   ? device.uuid
                      : index < in_force.size() ? in_force[index]
                                                : format("{}", {index}));
  }
  return {hip ? "HIP_VISIBLE_DEVICES" : "CUDA_VISIBLE_DEVICES", join(entries, ",")};
}

}  // namespace gpuprobe::inventory
