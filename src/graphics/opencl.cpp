#include "graphics/opencl.hpp"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <CL/cl_ext.h>

#include "base/os/environment.hpp"
#include "machine/pci.hpp"
#include "machine/source.hpp"

namespace gpuprobe::graphics {
namespace {

template <class Value>
bool read_opencl_value(const VendorApi& opencl, cl_device_id handle, cl_device_info name,
                       Value& value) {
  return opencl.call("clGetDeviceInfo", handle, name, sizeof value, static_cast<void*>(&value),
                     static_cast<std::size_t*>(nullptr)) == CL_SUCCESS;
}

Device describe_opencl_device(const VendorApi& opencl, cl_device_id handle) {
  const auto read = [&](cl_device_info name, auto& value) {
    return read_opencl_value(opencl, handle, name, value);
  };
  Device device;
  device.apis.push_back("opencl");
  cl_uint number = 0;
  read(CL_DEVICE_VENDOR_ID, number);
  set_vendor(device, number);
  char name[1024] = {};
  if (read(CL_DEVICE_NAME, name)) device.name = trim(buffer_text(name, sizeof name));
  cl_device_type type = 0;
  read(CL_DEVICE_TYPE, type);
  device.software = (type & CL_DEVICE_TYPE_CPU) != 0;
  device.usable = !device.software && read(CL_DEVICE_AVAILABLE, number) && number != 0;
  device.integrated =
      !device.software && read(CL_DEVICE_HOST_UNIFIED_MEMORY, number) && number != 0;
  if (read(CL_DEVICE_MAX_COMPUTE_UNITS, number)) device.multiprocessors = std::int64_t{number};
  if (std::int64_t memory = 0; read(CL_DEVICE_GLOBAL_MEM_SIZE, memory) && memory > 0)
    device.memory_total = memory;
  if (cl_device_pci_bus_info_khr pci{}; read(CL_DEVICE_PCI_BUS_INFO_KHR, pci) && !device.software) {
    device.pci_bus_id = bus_id_text(pci.pci_domain, pci.pci_bus, pci.pci_device, pci.pci_function);
  }
  if (unsigned char luid[CL_LUID_SIZE_KHR] = {};
      read(CL_DEVICE_LUID_VALID_KHR, number) && number != 0 && read(CL_DEVICE_LUID_KHR, luid)) {
    device.luid = luid_text(luid);
  }
  return device;
}

void opencl_task(Sink& sink, const std::string& /*unused*/) {
  const VendorApi opencl(sink, on_windows ? "OpenCL.dll" : "libOpenCL.so.1", "clGetPlatformIDs");
  constexpr cl_uint room = 256;
  cl_uint count = 0;
  std::vector<cl_platform_id> platforms(room);
  opencl.call("clGetPlatformIDs", room, platforms.data(), &count);
  for (cl_platform_id platform : platforms) {
    std::vector<cl_device_id> handles(room);
    if (!platform || opencl.call("clGetDeviceIDs", platform, cl_device_type{CL_DEVICE_TYPE_ALL},
                                 room, handles.data(), &count) != CL_SUCCESS)
      continue;
    for (cl_device_id handle : handles) {
      if (handle) send_device(sink, describe_opencl_device(opencl, handle));
    }
  }
  finish(sink);
}

}  // namespace

Devices read_opencl(const Isolation& isolation, Findings& findings) {
  return collect_optional_source(opencl_task, "OpenCL", isolation, findings);
}

}  // namespace gpuprobe::graphics
