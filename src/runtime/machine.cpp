// The API's questions about the machine alone.
#include "setup/machine.hpp"

#include "inventory/launch.hpp"
#include "inventory/processes.hpp"
#include "inventory/rules/selection.hpp"
#include "machine/gpus.hpp"
#include "runtime/module.hpp"
#include "startup/boundary.hpp"

namespace gpuprobe {

using namespace runtime;

Machine probe(const Options& options) {
  return make_result<Machine>([&](Machine& machine) {
    machine = survey_devices(Depth::thorough, options.directml ? DirectX::ask : DirectX::skip,
                             isolation_of(options));
    try {
      describe_software_from_files(machine);
    } catch (
        const Error& error) {  // No compiler could be started, which says nothing about the GPUs.
      add(machine.findings, with_severity(error.finding(), Severity::warning));
    }
  });
}

int device_count(const CountOptions& options) {
  try {
    const Machine machine = survey_devices(
        Depth::enough, directx_for(options.api, options.directml), isolation_of(options));
    return count_served(choose_api(machine, options.api), machine.devices);
  } catch (const Error&) {
    return 0;
  }
}

KernelTests test_kernel(const Options& options) {
  return make_result<KernelTests>([&](KernelTests& result) {
    const Isolation isolation = isolation_of(options);
    const Machine machine = survey_gpus(Depth::thorough, isolation);  // NVML sees a lost GPU.
    result.findings = machine.findings;
    for (const Device& device : machine.devices) {
      if (device.cuda_index)
        result.devices.push_back(
            {device, run_trial_kernel(device, trial_ptx, isolation, result.findings)});
    }
    result.ok = !result.devices.empty() && !find_code(result.findings, Code::gpu_lost);
    for (const KernelTest& test : result.devices) result.ok = result.ok && test.passed;
  });
}

Processes processes(std::int64_t root, const Options& options) {
  return make_result<Processes>([&](Processes& result) {
    const Isolation isolation = isolation_of(options);
    result = ProcessWatch(0, isolation).next();
    std::vector<Process> kept;
    for (const Process& process : result.list) {
      if (root == 0 || descends_from(process.pid, root)) kept.push_back(process);
    }
    result.list = kept;
    if (kept.empty()) return;
    const Machine machine = survey_gpus(Depth::thorough, isolation);
    for (Process& process : result.list) {
      process.device = described_in(machine, process.device);
      add_process_facts(process);
    }
  });
}

QueryResult query_gpus(std::string_view fields, const Options& options) {
  return make_result<QueryResult>([&](QueryResult& result) {
    QueryRequest request;
    request.fields = split(fields, ",");
    Sample sample;
    Query(request, isolation_of(options)).next(sample);
    result.header = query_header(request);
    result.rows = sample.rows;
    result.findings = sample.findings;
    result.ok = sample.status == 0;
  });
}

}  // namespace gpuprobe
