#include "graphics/vulkan.hpp"

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

#include "base/os/environment.hpp"
#include "machine/pci.hpp"
#include "machine/source.hpp"

namespace gpuprobe::graphics {
namespace {

template <class Function, class... Arguments>
void call_vulkan(const VendorApi& vulkan, const char* name, Arguments... arguments) {
  if (void* function = vulkan.prepare(name)) reinterpret_cast<Function>(function)(arguments...);
}

bool has_extension(const VendorApi& vulkan, VkPhysicalDevice handle, string_view name) {
  std::vector<VkExtensionProperties> extensions(1024);
  auto count = static_cast<std::uint32_t>(extensions.size());
  call_vulkan<PFN_vkEnumerateDeviceExtensionProperties>(
      vulkan, "vkEnumerateDeviceExtensionProperties", handle, nullptr, &count, extensions.data());
  for (const VkExtensionProperties& extension : extensions) {
    if (buffer_text(extension.extensionName, sizeof extension.extensionName) == name) return true;
  }
  return false;
}

void read_vulkan_identity(const VendorApi& vulkan, VkPhysicalDevice handle, Device& device) {
  VkPhysicalDevicePCIBusInfoPropertiesEXT pci{};
  pci.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PCI_BUS_INFO_PROPERTIES_EXT;
  VkPhysicalDeviceIDProperties ids{};
  ids.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES;
  if (has_extension(vulkan, handle, VK_EXT_PCI_BUS_INFO_EXTENSION_NAME)) ids.pNext = &pci;
  VkPhysicalDeviceProperties2 properties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &ids, {}};
  call_vulkan<PFN_vkGetPhysicalDeviceProperties2>(vulkan, "vkGetPhysicalDeviceProperties2", handle,
                                                  &properties);
  if (ids.pNext)
    device.pci_bus_id = bus_id_text(pci.pciDomain, pci.pciBus, pci.pciDevice, pci.pciFunction);
  if (ids.deviceLUIDValid) device.luid = luid_text(ids.deviceLUID);
}

Device describe_vulkan_device(const VendorApi& vulkan, VkPhysicalDevice handle) {
  VkPhysicalDeviceProperties properties{};
  VkPhysicalDeviceMemoryProperties memory{};
  call_vulkan<PFN_vkGetPhysicalDeviceProperties>(vulkan, "vkGetPhysicalDeviceProperties", handle,
                                                 &properties);
  call_vulkan<PFN_vkGetPhysicalDeviceMemoryProperties>(
      vulkan, "vkGetPhysicalDeviceMemoryProperties", handle, &memory);
  Device device;
  device.apis.push_back("vulkan");
  set_vendor(device, properties.vendorID);
  device.name = buffer_text(properties.deviceName, sizeof properties.deviceName);
  if (properties.deviceID != 0 && properties.deviceID <= 0xffff)
    device.pci_device_id = std::int64_t{properties.deviceID};
  device.software = properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
  device.integrated = properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU;
  device.usable = !device.software;
  for (const VkMemoryHeap& heap : memory.memoryHeaps) {
    const auto size = static_cast<std::int64_t>(heap.size);
    if (heap.flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT && size > device.memory_total.value_or(0))
      device.memory_total = size;
  }
  if (properties.apiVersion >= VK_API_VERSION_1_1) read_vulkan_identity(vulkan, handle, device);
  return device;
}

void vulkan_task(Sink& sink, const std::string& /*unused*/) {
  const VendorApi vulkan(sink, on_windows ? "vulkan-1.dll" : "libvulkan.so.1", "vkCreateInstance");
  const VkApplicationInfo application{
      VK_STRUCTURE_TYPE_APPLICATION_INFO, nullptr, "gpuprobe", 0, nullptr, 0, VK_API_VERSION_1_1};
  const VkInstanceCreateInfo request{
      VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, nullptr, 0, &application, 0, nullptr, 0, nullptr};
  VkInstance instance = nullptr;
  call_vulkan<PFN_vkCreateInstance>(vulkan, "vkCreateInstance", &request, nullptr, &instance);
  if (instance) {
    std::vector<VkPhysicalDevice> handles(max_devices);
    std::uint32_t count = max_devices;
    call_vulkan<PFN_vkEnumeratePhysicalDevices>(vulkan, "vkEnumeratePhysicalDevices", instance,
                                                &count, handles.data());
    for (VkPhysicalDevice handle : handles) {
      if (handle) send_device(sink, describe_vulkan_device(vulkan, handle));
    }
    call_vulkan<PFN_vkDestroyInstance>(vulkan, "vkDestroyInstance", instance, nullptr);
  }
  finish(sink);
}

}  // namespace

Devices read_vulkan(const Isolation& isolation, Findings& findings) {
  return collect_optional_source(vulkan_task, "Vulkan", isolation, findings);
}

}  // namespace gpuprobe::graphics
