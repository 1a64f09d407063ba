#include "setup/rules/examination.hpp"

#include <algorithm>

#include "gpu/device.hpp"
#include "gpu/tables/releases.hpp"
#include "loader/rules/library_versions.hpp"
#include "toolchain/rules/compiler_faults.hpp"
#include "toolchain/rules/hip_plan.hpp"
#include "toolchain/rules/plan.hpp"

namespace gpuprobe::setup {
namespace {

bool has_any_code(const Finding& finding, std::initializer_list<Code> codes) {
  return std::any_of(codes.begin(), codes.end(),
                     [&finding](Code code) { return has_code(finding, code); });
}

// A configure only warns of what has one of these codes, but the user's program would not work.
Findings as_errors(Findings findings, std::initializer_list<Code> codes) {
  for (Finding& finding : findings) {
    if (has_any_code(finding, codes)) finding.severity = Severity::error;
  }
  return findings;
}

class Doctor {
 public:
  explicit Doctor(const DoctorFacts& facts)
      : facts_(facts), machine_(facts.machine), gpus_(machine_gpus(machine_, Vendor::nvidia)) {
    for (const Device& device : machine_.devices) works_ |= device.usable || runs_directml(device);
  }

  Diagnosis run() {
    examine_gpu_and_driver();
    if (facts_.about_building) {
      examine_toolchain();
      examine_cudnn();
      examine_rocm();
    } else {
      mention_unused("toolkit", machine_.toolkit.version, machine_.toolkit.compiler);
      mention_unused("cudnn", machine_.libraries.cudnn.version, machine_.libraries.cudnn.path);
    }
    result_.machine = machine_;
    add_all(result_.machine.findings, facts_.of_libraries);
    result_.ok = works_ && !has_error(result_.findings);
    return result_;
  }

 private:
  // CUDA's faults do not keep another vendor's GPU from working.
  [[nodiscard]] Severity ceiling() const {
    return works_ && gpus_.empty() ? Severity::warning : Severity::error;
  }

  void conclude(const char* subject, bool present, const std::string& summary,
                const Findings& findings, Vendor vendor = Vendor::nvidia) {
    const Severity most = vendor == Vendor::nvidia ? ceiling()
                          : gpus_.empty()          ? Severity::error
                                                   : Severity::warning;
    Severity worst = Severity::note;
    for (const Finding& finding : findings)
      worst = std::max(worst, std::min(finding.severity, most));
    add_all(result_.findings, findings, most);
    result_.checks.push_back({subject,
                              worst != Severity::note ? severity_name(worst)
                              : present               ? "ok"
                                                      : "absent",
                              summary});
  }

  void examine_gpu_and_driver() {
    add_all(result_.findings, machine_.findings,
            ceiling());  // In their own order, root cause first.
    Findings of_gpu;
    Findings of_driver;
    for (const Finding& finding : machine_.findings) {
      const bool about_gpu = has_any_code(
          finding, {Code::no_gpu, Code::devices_hidden, Code::gpu_lost, Code::gpu_unavailable});
      add(about_gpu ? of_gpu : of_driver, finding);
    }
    examine_gpu(of_gpu);
    examine_driver(of_driver);
  }

  void examine_gpu(const Findings& findings) {
    Strings labels;
    for (const Device& device : machine_.devices) {
      if (!device.software) append_once(labels, device_label(device));
    }
    const int usable = count_usable(machine_.devices);
    conclude("gpu", !labels.empty(),
             labels.empty() ? "none found" : format("{}; {} usable", {join(labels, ", "), usable}),
             findings);
    Check& check = result_.checks.back();
    if (labels.empty() && is_cuda_machine(machine_))
      check = {"gpu", "unknown", "the driver does not say"};
    if (!works_ && check.status == "ok") check.status = "warning";
  }

  void examine_driver(const Findings& findings) {
    const Driver& driver = machine_.driver;
    if (!driver.library.empty()) {
      const bool known = driver.cuda || !driver.version.empty();
      conclude("driver", true,
               format("{}, loaded from {}",
                      {known ? driver_label(driver) : "version unknown", driver.library}),
               findings);
      return;
    }
    Strings others;
    for (const Device& device : machine_.devices) {
      if (!is_cuda_machine(machine_) && !device.kernel_driver.empty())
        append_once(others, device.kernel_driver);
    }
    conclude("driver", !others.empty(),
             others.empty() ? "no CUDA driver loads"
                            : format("{}, and none for CUDA", {join(others, ", ")}),
             findings);
  }

  void mention_unused(const char* subject, const Version& version, const std::string& path) {
    result_.checks.push_back(
        {subject, path.empty() ? "absent" : "unused",
         path.empty()
             ? "only building needs one"
             : std::string(trim(format("{} in {}; --toolkit examines it", {version, path})))});
  }

  void examine_toolchain() {
    const Compiler& compiler = facts_.cuda.compiler;
    const ToolchainVerdict verdict = judge_cuda_toolchain(facts_.request, {}, facts_.cuda);
    if (compiler.path.empty()) {
      conclude("toolkit", false, "no CUDA compiler; only building needs one", verdict.of_toolkit);
      return;
    }
    // A build may bring the runtime's libraries in its own link flags.
    const bool compiles = facts_.cuda.trial.result != Trial::Result::did_not_compile;
    Findings findings =
        compiles ? verdict.of_toolkit : as_errors(verdict.of_toolkit, {Code::compiler_broken});
    const Plan plan = plan_architectures(targets_for(gpus_), compiler, Specialize::off);
    add_all(findings, plan.list.empty()
                          ? as_errors(plan.findings, {Code::gpu_too_old})
                          : as_errors(plan.findings, {Code::driver_too_old, Code::ptx_too_new}));
    const std::string label = format("{} ({})", {compiler_label(compiler), compiler.path});
    conclude("toolkit", true,
             plan.list.empty() || !compiles
                 ? label
                 : format("{} builds {}", {label, cmake_text(plan.list)}),
             findings);
    if (!facts_.cuda.host) return;
    conclude(
        "host-compiler", true, host_compiler_label(*facts_.cuda.host),
        as_errors(verdict.of_host_compiler, {Code::compiler_broken, Code::host_compiler_too_new}));
  }

  void examine_cudnn() {
    const Library& installed = machine_.libraries.cudnn;
    if (installed.path.empty()) {
      conclude("cudnn", false, "not installed", facts_.of_libraries);
      return;
    }
    Findings findings = as_errors(facts_.of_libraries, {Code::library_mismatch});
    std::string summary =
        format("{} in {}",
               {installed.version ? installed.version.str() : "version unknown", installed.path});
    const Library& loaded = facts_.cudnn.library;
    if (installed.version) {
      add_all(findings, check_loaded_library(cudnn_kind, facts_.cudnn, installed.version));
      summary += loaded.path.empty() ? "; not on the library path"
                                     : format("; {} loads from {}", {loaded.version, loaded.path});
    }
    add_all(findings,
            check_cudnn_support(loaded.version ? loaded.version : installed.version, gpus_));
    conclude("cudnn", true, summary, findings);
  }

  void examine_rocm() {
    const Gpus gpus = distinct(machine_gpus(machine_, Vendor::amd));
    if (!facts_.hip.path.empty()) {
      Findings findings;
      add(findings, explain_hip_trial(facts_.hip));
      const GfxList list =
          plan_hip_architectures(targets_for(gpus), facts_.hip.supported, findings);
      conclude("hip", true,
               format(has_failed(facts_.hip.trial) || list.empty() ? "{}" : "{} builds {}",
                      {facts_.hip.path, cmake_text(list)}),
               as_errors(findings, {Code::compiler_broken}), Vendor::amd);
    }
    const RocblasKernels& rocblas = facts_.rocblas;
    if (rocblas.processors.empty()) return;
    Gpus without;
    for (const Gpu& gpu : gpus) {
      if (!includes(rocblas.processors, gpu.arch.gfx().processor())) without.push_back(gpu);
    }
    Findings findings;
    if (!without.empty())
      add(findings, without.size() == gpus.size() ? Severity::error : Severity::warning,
          Code::no_kernel_image,
          format("rocBLAS has no kernel files for {} in {}, and aborts without them",
                 {gpu_labels(without), rocblas.folder}),
          "Install a rocBLAS that was built for this GPU, or hide the GPU with "
          "ROCR_VISIBLE_DEVICES.");
    conclude("rocblas", true, format("kernels for {}", {join(rocblas.processors, " ")}), findings,
             Vendor::amd);
  }

  const DoctorFacts& facts_;
  const Machine& machine_;
  Gpus gpus_;
  bool works_ = false;
  Diagnosis result_;
};

}  // namespace

Diagnosis examine(const DoctorFacts& facts) { return Doctor(facts).run(); }

}  // namespace gpuprobe::setup
