// The answer of `gpuprobe doctor`, as text and as JSON.
#pragma once

#include "cli/module.hpp"
#include "packages/environment.hpp"
#include "packages/rules/framework_diagnosis.hpp"

namespace gpuprobe::cli {

using FrameworkRows = std::vector<FrameworkRow>;

struct DoctorReport {
  Diagnosis diagnosis;
  FrameworkRows rows;
  std::optional<PythonEnvironment> environment;
  bool machine_works = false;  ///< Whatever the packages do.
  ExitStatus status = exit_yes;
};

std::string doctor_json(const DoctorReport& report);
void print_doctor_text(const DoctorReport& report);

}  // namespace gpuprobe::cli
