#include "inventory/directx.hpp"

#include "base/os/environment.hpp"
#include "base/os/file.hpp"
#include "formats/encoding.hpp"
#include "inventory/directx_api.hpp"
#include "machine/pci.hpp"
#include "machine/source.hpp"

namespace gpuprobe::inventory {
namespace {

namespace dx = directx;

// Owns a COM interface. Its methods return an HRESULT, negative on failure, or a count.
class ComObject {
 public:
  explicit ComObject(Sink& sink) : sink_(sink) {}
  ~ComObject() {
    if (pointer_) static_cast<void>(invoke(dx::slot::release));
  }
  ComObject(const ComObject&) = delete;
  ComObject& operator=(const ComObject&) = delete;

  [[nodiscard]] void* get() const { return pointer_; }
  void** out() { return &pointer_; }

  template <class... Arguments>
  int call(const char* name, int slot, Arguments... arguments) const {
    announce(sink_, name);
    return invoke(slot, arguments...);
  }

 private:
  template <class... Arguments>
  [[nodiscard]] int invoke(int slot, Arguments... arguments) const {
    void* method = (*static_cast<void***>(pointer_))[slot];
    return reinterpret_cast<int (*)(void*, Arguments...)>(method)(pointer_, arguments...);
  }

  Sink& sink_;
  void* pointer_ = nullptr;
};

std::string directx_library(const char* stem) {
  return format(on_windows ? "{}.dll" : "lib{}.so", {stem});
}

class AdapterLister {
 public:
  explicit AdapterLister(Sink& sink)
      : sink_(sink),
        d3d12_(sink, directx_library("d3d12"), "D3D12CreateDevice"),
        directml_(sink, directx_library("directml"), "DMLCreateDevice") {}

  void list_dxgi() {
    const VendorApi dxgi(sink_, "dxgi.dll", "CreateDXGIFactory1");
    ComObject factory(sink_);
    if (dxgi.call("CreateDXGIFactory1", &dx::dxgi_factory1, factory.out()) < 0 || !factory.get())
      return;
    for (unsigned index = 0; index < max_devices; ++index) {
      ComObject adapter(sink_);
      dx::AdapterDescription facts{};
      if (factory.call("EnumAdapters1", dx::slot::enum_adapters1, index, adapter.out()) < 0 ||
          !adapter.get())
        return;
      if (adapter.call("GetDesc1", dx::slot::get_desc1, &facts) < 0) continue;
      Device device = identify("dxgi", facts.vendor_id, facts.device_id, facts.luid,
                               facts.dedicated_video_memory);
      const std::u16string name(std::begin(facts.name), std::end(facts.name));
      device.name = utf8_from_utf16(name.substr(0, name.find(u'\0'))).value_or("");
      device.software |= (facts.flags & dx::software_flag) != 0;
      device.directml_index = std::int64_t{index};
      try_and_send(adapter, device);
    }
  }

  void list_dxcore() {
    const VendorApi dxcore(sink_, directx_library("dxcore"), "DXCoreCreateAdapterFactory");
    ComObject factory(sink_);
    if (dxcore.call("DXCoreCreateAdapterFactory", &dx::dxcore_factory, factory.out()) < 0 ||
        !factory.get())
      return;
    for (const dx::Guid* attribute :
         {&dx::generic_ml, &dx::core_compute}) {  // Older systems lack the first.
      ComObject list(sink_);
      if (factory.call("CreateAdapterList", dx::slot::create_adapter_list, 1U, attribute,
                       &dx::dxcore_list, list.out()) < 0 ||
          !list.get())
        continue;
      const int count = list.call("GetAdapterCount", dx::slot::get_adapter_count);
      for (int index = 0; index < count && index < max_devices; ++index) {
        ComObject adapter(sink_);
        if (list.call("GetAdapter", dx::slot::get_adapter, index, &dx::dxcore_adapter,
                      adapter.out()) >= 0 &&
            adapter.get())
          send_dxcore_adapter(adapter, index);
      }
      if (count > 0) return;
    }
  }

 private:
  static Device identify(const char* api, std::uint32_t vendor, std::uint32_t id,
                         const unsigned char* luid, std::uint64_t memory) {
    Device device;
    device.apis.push_back(api);
    set_vendor(device, vendor);
    device.pci_device_id = std::int64_t{id};
    device.luid = luid_text(luid);
    if (static_cast<std::int64_t>(memory) > 0)
      device.memory_total = static_cast<std::int64_t>(memory);
    const bool basic_render_driver = vendor == 0x1414 && id == 0x8c;
    device.software = basic_render_driver || device.vendor == "mesa";
    return device;
  }

  void send_dxcore_adapter(const ComObject& adapter, int index) {
    const auto read = [&adapter](std::uint32_t property, auto& value) {
      return adapter.call("GetProperty", dx::slot::get_property, property, sizeof value,
                          static_cast<void*>(&value)) >= 0;
    };
    unsigned char luid[8] = {};
    std::uint32_t ids[4] = {};
    std::uint64_t memory = 0;
    char name[512] = {};
    unsigned char hardware = 1;
    unsigned char integrated = 0;
    if (!read(dx::property::luid, luid) || !read(dx::property::hardware_id, ids)) return;
    read(dx::property::dedicated_memory, memory);
    read(dx::property::description, name);
    read(dx::property::is_hardware, hardware);
    read(dx::property::is_integrated, integrated);
    Device device = identify("dxcore", ids[0], ids[1], luid, memory);
    device.name = buffer_text(name, sizeof name);
    device.software |= hardware == 0;
    device.integrated = integrated != 0;
    if (!on_windows) device.directml_index = std::int64_t{index};  // On Windows that is DXGI's.
    try_and_send(adapter, device);
  }

  void try_and_send(const ComObject& adapter, Device& device) {
    if (!includes(tried_, device.luid)) try_devices(adapter, device);
    tried_.push_back(device.luid);
    send_device(sink_, device);
  }

  void try_devices(const ComObject& adapter, Device& device) {
    for (const int level : dx::feature_levels) {
      ComObject d3d12(sink_);
      if (d3d12_.call("D3D12CreateDevice", adapter.get(), level, &dx::d3d12_device, d3d12.out()) <
              0 ||
          !d3d12.get())
        continue;
      device.apis.push_back("d3d12");
      ComObject directml(sink_);
      if (directml_.call("DMLCreateDevice", d3d12.get(), 0U, &dx::directml_device,
                         directml.out()) >= 0 &&
          directml.get())
        device.apis.push_back("directml");
      return;
    }
  }

  Sink& sink_;
  VendorApi d3d12_;
  VendorApi directml_;
  Strings tried_;
};

void directx_task(Sink& sink, const std::string& /*unused*/) {
  AdapterLister lister(sink);
  if (on_windows) lister.list_dxgi();
  lister.list_dxcore();
  finish(sink);
}

}  // namespace

Devices read_directx_adapters(const Isolation& isolation, Findings& findings) {
  // 32-bit Windows has another calling convention for COM, and no DirectML on WSL.
  if (sizeof(void*) < 8 || (!on_windows && !exists(system_path("/dev/dxg")))) return {};
  Devices adapters;
  for (const Device& device : collect_optional_source(directx_task, "DirectX", isolation, findings))
    join_devices(adapters, {device});
  for (Device& adapter : adapters) adapter.usable = runs_directml(adapter);
  if (count_usable(adapters) > 0) return adapters;
  for (const Device& adapter : adapters) {
    if (adapter.software || !includes(adapter.apis, "d3d12")) continue;
    add(findings, Severity::note, Code::library_not_found,
        format("D3D12 works on {}, but DirectML does not: {} is missing, or cannot create a device",
               {device_label(adapter), directx_library("directml")}),
        on_windows
            ? "Update Windows and the GPU's driver."
            : "Put libdirectml.so, from the package Microsoft.AI.DirectML, on the library path.");
  }
  return adapters;
}

}  // namespace gpuprobe::inventory
