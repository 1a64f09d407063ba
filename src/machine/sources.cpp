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
  GpuReports reports = reports_around(collect_report(cuda_worker, "the CUDA driver"));
  if (!nvml_worker && !reports.cuda.devices.empty() && !reports.cuda.incomplete) return reports;
  reports.nvml = nvml_worker ? collect_report(*nvml_worker, "NVML") : ask_nvml(isolation);
  reports.pci = read_pci_bus();
  reports.jetson = read_jetson();
  return reports;
}

GpuReports reports_around(const SourceReport& cuda) {
  GpuReports reports;
  reports.cuda = cuda;
  reports.kfd = read_kfd();
  reports.amd_masks = read_amd_masks();
  reports.evidence = gather_evidence(cuda);
  return reports;
}

SourceReport ask_nvml(const Isolation& isolation) {
  Worker worker(nvml_task, {}, isolation);
  return collect_report(worker, "NVML");
}

}  // namespace gpuprobe::machine
