// What `rocm-smi --json` prints.
#include "fleet/profile_forms.hpp"
#include "gpu/device.hpp"

namespace gpuprobe::fleet {

bool read_rocm_smi(const Json& object, ReportBuilder& report) {
  Machine machine;
  for (JsonItems items(object); items.next();) {
    if (!starts_with(items.key.text(), "card") || items.value.type() != Json::Type::object)
      continue;
    const Json& card = items.value;
    Device gpu;
    gpu.vendor = "amd";
    gpu.usable = true;
    gpu.name = card["card series"].text();
    gpu.memory_total = parse_number(card["vram total memory (b)"].text());
    // Some releases print gfx90a as gfx9010, so a known name counts first.
    if (Device named = gpu; identify_by_name(named).empty() && named.vendor == "amd") {
      gpu = named;
    } else {
      const std::string gfx = card["gfx version"].text();
      if (!parse_gfx(gfx))
        throw SyntaxError{
            card.source().data(),
            format(
                "rocm-smi does not say which GPU {} is. A recent one does with --showproductname",
                {items.key.text()})};
      gpu.arch = gfx;
    }
    add_reported_device(machine, gpu, card.source().data());
  }
  if (!machine.devices.empty()) report.take_whole(machine);
  return !machine.devices.empty();
}

}  // namespace gpuprobe::fleet
