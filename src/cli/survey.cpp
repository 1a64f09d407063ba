#include "cli/survey.hpp"

#include "graphics/opencl.hpp"
#include "graphics/vulkan.hpp"
#include "machine/rules/assembly.hpp"

namespace gpuprobe::cli {

Machine survey_for_command(const Common& common, DirectX directx) {
  const Isolation isolation = isolation_of(common);
  Machine machine = survey_devices(Depth::thorough, common.all ? DirectX::ask : directx, isolation);
  if (!common.all) return machine;
  join_other_api(machine.devices, read_vulkan(isolation, machine.findings));
  join_other_api(machine.devices, read_opencl(isolation, machine.findings));
  return machine;
}

}  // namespace gpuprobe::cli
