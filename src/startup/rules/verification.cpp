#include "startup/rules/verification.hpp"

#include <algorithm>
#include "binary/rules/advice.hpp"
#include "binary/rules/explanation.hpp"
#include "gpu/device.hpp"
#include "gpu/rules/requirements.hpp"
#include "gpu/tables/releases.hpp"
#include "loader/rules/library_versions.hpp"

namespace gpuprobe::startup {
namespace {

// The code that the build's lists make.
DeviceCode code_of_lists(const Build& build) {
  FatBinary cuda;
  for (const Arch& entry : parse_cmake_list(build.architectures)) {
    CodeObject object{
        CodeObject::Kind::sass, entry.capability, entry.suffix, {}, build.cuda, {}, {}};
    if (entry.real) cuda.objects.push_back(object);
    object.kind = CodeObject::Kind::ptx;
    object.version = build.cuda ? ptx_of(build.cuda) : Version();
    if (entry.ptx) cuda.objects.push_back(object);
  }
  FatBinary hip;
  for (const std::string& name : split(build.hip_architectures, ";"))
    hip.objects.push_back({CodeObject::Kind::amd, {}, 0, {}, {}, {}, {name}});
  DeviceCode code;
  for (const FatBinary& source : {cuda, hip}) {
    if (!source.objects.empty()) code.fat_binaries.push_back(source);
  }
  return code;
}

class StartJudge {
 public:
  StartJudge(const Build& build, Software program, const std::string& built,
             const StartFacts& facts)
      : build_(build), program_(std::move(program)), facts_(facts) {
    if (!facts.advice.empty()) {
      for (Part& part : program_.parts)
        part.advise = [&facts](const Complaint& complaint, const Gpus& working) {
          const std::string driver =
              complaint.cause.coverage.needs
                  ? driver_advice(complaint.driver_needed, complaint.gpus, working)
                  : "";
          return driver.empty() ? facts.advice : format("{}. Or: {}", {driver, facts.advice});
        };
    }
    result_.built = built;
    result_.driver = facts.machine.driver;
  }

  Verification run() {
    const Findings of_libraries = judge_libraries();
    for (const Device& device : facts_.machine.devices) {
      if (runs_kernels(device)) result_.devices.push_back(judge_device(device));
    }
    const bool needs_gpu = for_nvidia_ || has_code_for(program_, Vendor::amd);
    const std::int64_t needed = build_.requirements.device_count.value_or(1);
    const std::int64_t fitting =
        std::count_if(result_.devices.begin(), result_.devices.end(),
                      [](const DeviceVerdict& entry) { return entry.fits; });
    const bool has_enough = !needs_gpu || fitting >= needed;
    if (needs_gpu) explain_gpus(has_enough);
    if (!has_enough && needed > 1)
      add(result_.findings, Code::requirement_unmet,
          format("{} GPUs are required, but {} can run this program", {needed, fitting}),
          "Run it with more GPUs, and see that CUDA_VISIBLE_DEVICES hides none.");
    if (!has_enough && !has_error(result_.findings))
      add(result_.findings, Code::no_gpu,
          format("this program ({}) needs an {} GPU, and there is no usable one",
                 {result_.built, for_nvidia_ ? "NVIDIA" : "AMD"}),
          format("Run it on a machine that has one. If this has, see what {} says.",
                 {for_nvidia_ ? "nvidia-smi" : "rocm-smi"}));
    add_all(result_.findings, of_libraries);
    result_.ok = has_enough && !has_error(of_libraries);
    return result_;
  }

 private:
  Findings judge_libraries() {
    Findings findings;
    for (std::size_t i = 0; i < facts_.libraries.size(); ++i) {
      const std::optional<LoadedLibrary>& loaded = facts_.libraries[i];
      if (!loaded) continue;
      const LibraryKind& kind = library_kinds[i];
      const Library& library = loaded->library;
      add_all(findings, check_loaded_library(kind, *loaded, build_.*kind.built_with));
      Findings unmet;
      require_version(unmet, kind.title, build_.requirements.*kind.requirement, library.version,
                      library.path, "Put a newer one first on the library path.");
      // A library that is required and does not load may be linked statically.
      add_all(findings, unmet, library.path.empty() ? Severity::warning : Severity::error);
      if (is_cudnn(kind)) result_.cudnn = library;
    }
    return findings;
  }

  DeviceVerdict judge_device(const Device& device) {
    const Host host(make_gpu(device, facts_.machine.driver, this_machine), facts_.jit);
    if (!has_code_for(program_, host.arch.vendor())) return {device, Verdict::no_gpu_code, false};
    hosts_.push_back(host);
    const Assessment& assessment = assessments_.emplace_back(assess(program_, host));

    Findings beside_code = check_cudnn_support(result_.cudnn.version, {host});
    if (const std::string lack = shortfall(build_.requirements, host); !lack.empty())
      add(beside_code, Code::requirement_unmet, format("{} {}", {gpu_label(host), lack}),
          "Run it on a machine that meets the program's requirements.");
    const bool fits =
        status_of(assessment, {Occasion::start}) == exit_yes && !has_error(beside_code);
    if (fits && assessment.verdict == Verdict::jit)
      add(beside_code, Code::jit,
          format("this program ({}) is compiled for {} at its first launch",
                 {result_.built, gpu_label(host)}),
          !facts_.advice.empty() ? facts_.advice
                                 : rebuild_advice(program_.parts[0].files[0]->code, {host}));
    add_all(of_devices_, beside_code);
    return {device, assessment.verdict, fits};
  }

  void explain_gpus(bool has_enough) {
    const Severity ceiling = has_enough ? Severity::warning : Severity::error;
    for (const Finding& finding : facts_.machine.findings) {
      // Diagnosis speaks of NVIDIA's GPUs, which a HIP program does not miss.
      if (for_nvidia_ || !has_code(finding, Code::no_gpu))
        add_all(result_.findings, {finding}, has_enough && !for_nvidia_ ? Severity::note : ceiling);
    }
    Occasion occasion{Occasion::start};
    occasion.has_alternative = has_enough;
    add_all(result_.findings, explain(assessments_, hosts_, occasion));
    add_all(result_.findings, of_devices_, ceiling);
  }

  const Build& build_;
  Software program_;
  const StartFacts& facts_;
  bool for_nvidia_ = has_code_for(program_, Vendor::nvidia);
  Hosts hosts_;
  std::vector<Assessment> assessments_;  ///< One for each of them.
  Findings of_devices_;
  Verification result_;
};

}  // namespace

Verification judge_start(const Build& build, const Software& program, const std::string& built,
                         const StartFacts& facts) {
  return StartJudge(build, program, built, facts).run();
}

Verification judge_lists(const Build& build, const StartFacts& facts) {
  const CodeFile file{"this program", code_of_lists(build)};
  return judge_start(build, {{{{&file}}}, {}},
                     build.architectures.empty() ? build.hip_architectures : build.architectures,
                     facts);
}

bool has_no_answer(const Verification& result) {
  return !result.ok && result.devices.empty() &&
         std::any_of(result.findings.begin(), result.findings.end(), is_probe_fault);
}

}  // namespace gpuprobe::startup
