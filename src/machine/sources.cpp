#include "machine/sources.hpp"

#include "machine/cuda_driver.hpp"
#include "machine/evidence.hpp"
#include "machine/jetson.hpp"
#include "machine/kfd.hpp"
#include "machine/nvml.hpp"
#include "machine/pci.hpp"

namespace gpuprobe::machine {

GpuReports ask_for_gpus(Depth depth, const Isolation& isolation) {
  Worker cuda_worker(cuda_driver_task, {}, for_cuda(isolation));
  std::optional<Worker> nvml_worker;
  if (depth == Depth::thorough) nvml_worker.emplace(nvml_task, "", isolation);
  GpuReports reports;
  reports.cuda = collect_report(cuda_worker, "the CUDA driver");
  reports.kfd = read_kfd();
  reports.amd_masks = read_amd_masks();
  reports.evidence = gather_evidence(reports.cuda);
  if (!nvml_worker && !reports.cuda.devices.empty() && !reports.cuda.incomplete) return reports;
  if (!nvml_worker) nvml_worker.emplace(nvml_task, "", isolation);
  reports.nvml = collect_report(*nvml_worker, "NVML");
  reports.pci = read_pci_bus();
  reports.jetson = read_jetson();
  return reports;
}

}  // namespace gpuprobe::machine
