#include "startup/rules/verification.hpp"

#include <algorithm>

#include "binary/rules/file_findings.hpp"
#include "gpu/rules/requirements.hpp"
#include "loader/rules/library_versions.hpp"

namespace gpuprobe::startup {
namespace {

bool is_runnable(const Device& device) {
  return device.usable && !device.arch.empty() && (device.cuda_index || device.hip_index);
}

class BuildJudge {
 public:
  BuildJudge(const Build& build, const Machine& machine, const JitVariables& jit)
      : build_(build), machine_(machine), targets_(runnable_gpus(machine, jit)) {
    for (const Device& device : machine.devices) {
      if (is_runnable(device)) result_.devices.push_back({device, Verdict::no_gpu_code, false});
    }
    result_.driver = machine.driver;
  }

  Verification run(const std::vector<FileCheck>& files) {
    if (!files.empty() && has_gpu_code(files[0].code)) {
      count_file(files[0], false);
    } else {
      judge_lists();
    }
    for (std::size_t i = 1; i < files.size(); ++i) {
      if (has_gpu_code(files[i].code)) count_file(files[i], true);
    }
    result_.ok = !for_nvidia_ && !for_amd_;
    if (result_.ok) return result_;

    const std::int64_t needed = build_.requirements.device_count.value_or(1);
    const std::int64_t fitting = count_fitting();
    result_.ok = fitting >= needed;
    if (!result_.ok && needed > 1) {
      add(problems_, Code::requirement_unmet,
          format("{} GPUs are required, but {} can run this program", {needed, fitting}),
          "Run it with more GPUs, and see that CUDA_VISIBLE_DEVICES hides none.");
    }
    const Severity ceiling = result_.ok ? Severity::warning : Severity::error;
    add_machine_findings(ceiling);
    add_all(result_.findings, problems_, ceiling);
    return result_;
  }

 private:
  void count_file(FileCheck check, bool library) {
    excuse_optional_code(check, targets_, build_, library);
    for_nvidia_ |= has_code_for(check.code, Vendor::nvidia);
    for_amd_ |= has_code_for(check.code, Vendor::amd);
    if (result_.built.empty()) result_.built = join(object_names(check.code), " ");
    FileCheck explained{library ? check.path : "this program", check.code,
                        std::vector<Judgement>(targets_.size())};
    for (std::size_t i = 0; i < targets_.size(); ++i) {
      if (!has_code_for(check.code, targets_[i].arch.vendor())) continue;
      record(i, check.judgements[i].verdict);
      explained.judgements[i] = check.judgements[i];
    }
    add_all(problems_, explain_files({explained}, targets_));
  }

  void judge_lists() {
    const ArchList list = parse_cmake_list(build_.architectures);
    GfxList hip_list;
    for (const std::string& name : split(build_.hip_architectures, ";")) hip_list.push_back({name});
    for_nvidia_ = !list.empty();
    for_amd_ = !hip_list.empty();
    result_.built = for_nvidia_ ? build_.architectures : build_.hip_architectures;
    for (std::size_t i = 0; i < targets_.size(); ++i) {
      const Target& target = targets_[i];
      const bool nvidia = target.arch.is_nvidia();
      if (!(nvidia ? for_nvidia_ : for_amd_)) continue;
      const Coverage coverage =
          nvidia ? cover(list, provenance_of(build_.cuda), target) : cover(hip_list, target);
      record(i, verdict_of(coverage));
      add(problems_, explain(coverage, {target}, "this program",
                             nvidia ? build_.architectures : build_.hip_architectures,
                             rebuild_advice({target})));
    }
  }

  void record(std::size_t index, Verdict verdict) {
    Verdict& recorded = result_.devices[index].verdict;
    recorded = worse_verdict(recorded, verdict);
  }

  std::int64_t count_fitting() {
    std::int64_t fitting = 0;
    for (std::size_t i = 0; i < targets_.size(); ++i) {
      DeviceVerdict& entry = result_.devices[i];
      const Target& target = targets_[i];
      if (entry.verdict == Verdict::no_gpu_code) continue;
      // Whatever the kernels need, the CUDA runtime that is linked in needs its own major version.
      if (may_run(entry.verdict) && driver_is_too_old(target.driver.cuda, build_.cuda)) {
        entry.verdict = Verdict::fails;
        add(problems_, explain({Coverage::Outcome::driver_too_old, {build_.cuda.major, 0}},
                               {target}, "this program", result_.built, ""));
      }
      const std::string lack = shortfall(build_.requirements, target);
      if (!lack.empty())
        add(problems_, Code::requirement_unmet, format("{} {}", {target_label(target), lack}),
            "Run it on a machine that meets the program's requirements.");
      entry.fits = may_run(entry.verdict) && lack.empty();
      fitting += entry.fits ? 1 : 0;
      if (entry.fits && entry.verdict == Verdict::jit) {
        add(problems_, Code::jit,
            format("this program ({}) is compiled for {} at its first launch",
                   {result_.built, target_label(target)}),
            rebuild_advice({target}));
      }
    }
    return fitting;
  }

  void add_machine_findings(Severity ceiling) {
    for (const Finding& finding : machine_.findings) {
      // Diagnosis speaks of NVIDIA's GPUs, which a HIP program does not miss.
      if (for_nvidia_ || !has_code(finding, Code::no_gpu))
        add_all(result_.findings, {finding}, result_.ok && !for_nvidia_ ? Severity::note : ceiling);
    }
    if (result_.ok || has_error(result_.findings) || has_error(problems_)) return;
    add(result_.findings, Code::no_gpu,
        format("this program ({}) needs an {} GPU, and there is no usable one",
               {result_.built, for_nvidia_ ? "NVIDIA" : "AMD"}),
        "Run `gpuprobe doctor` to see why.");
  }

  const Build& build_;
  const Machine& machine_;
  Targets targets_;  ///< One for each of the result's devices.
  Verification result_;
  Findings problems_;
  bool for_nvidia_ = false;
  bool for_amd_ = false;
};

void judge_cudnn_on_devices(Verification& result, const Build& build) {
  std::int64_t fitting = 0;
  Findings found;
  for (DeviceVerdict& entry : result.devices) {
    const Findings own = check_cudnn_support(
        result.cudnn.version, {make_target(entry.device, result.driver, this_machine)});
    entry.fits = entry.fits && !has_error(own);
    fitting += entry.fits ? 1 : 0;
    add_all(found, own);
  }
  if (has_error(found) && fitting < build.requirements.device_count.value_or(1)) result.ok = false;
  add_all(result.findings, found, result.ok ? Severity::warning : Severity::error);
}

}  // namespace

Target with_jit_variables(Target target, const JitVariables& jit) {
  target.jit_disabled_by = jit.disabled_by;
  target.jit_forced = jit.forced;
  return target;
}

Targets runnable_gpus(const Machine& machine, const JitVariables& jit) {
  Targets targets;
  for (const Device& device : machine.devices) {
    if (is_runnable(device))
      targets.push_back(with_jit_variables(make_target(device, machine.driver, this_machine), jit));
  }
  return targets;
}

Verification judge_build(const Build& build, const std::vector<FileCheck>& files,
                         const Machine& machine, const JitVariables& jit) {
  return BuildJudge(build, machine, jit).run(files);
}

bool has_no_answer(const Verification& result) {
  return !result.ok && result.devices.empty() &&
         std::any_of(result.findings.begin(), result.findings.end(), is_probe_fault);
}

void judge_libraries(Verification& result, const Build& build, const ProgramLibraries& libraries) {
  for (std::size_t i = 0; i < libraries.size(); ++i) {
    if (!libraries[i]) continue;
    const LibraryKind& kind = library_kinds[i];
    const Library& library = libraries[i]->library;
    add_all(result.findings, check_loaded_library(kind, *libraries[i], build.*kind.built_with));
    Findings unmet;
    require_version(unmet, kind.title, build.requirements.*kind.requirement, library.version,
                    library.path, "Put a newer one first on the library path.");
    // A library that is required and does not load may be linked statically.
    add_all(result.findings, unmet, library.path.empty() ? Severity::warning : Severity::error);
    if (is_cudnn(kind)) result.cudnn = library;
  }
  judge_cudnn_on_devices(result, build);
  result.ok = result.ok && !has_error(result.findings);
}

}  // namespace gpuprobe::startup
