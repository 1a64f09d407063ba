// The answer of `gpuprobe check`, from what was read.
#pragma once

#include <deque>

#include "check/module.hpp"
#include "packages/rules/package_check.hpp"

namespace gpuprobe::check {

struct GpuAnswer {
  Verdict verdict = Verdict::no_gpu_code;
  std::string reason;  ///< When it is no plain yes: "torch 2.16.0 needs 7.5 or newer".
};

/// What lowers the verdict on every GPU: a file that could not be read, or a library that is
/// missing.
struct Obstacle {
  Verdict verdict = Verdict::unknown;
  std::string reason;
};

struct CheckReport {
  Targets targets;  ///< Empty when the files are only listed.
  std::deque<FileCheck> files;
  std::vector<const FileCheck*> loose_files;  ///< Those that no package answers for.
  std::vector<PackageCheck> packages;
  std::int64_t without_code = 0;  ///< Binaries in folders and dependencies that are left out.
  std::vector<Obstacle> obstacles;
  Findings findings;

  std::vector<GpuAnswer> answers;  ///< One for each target.
  Verdict verdict = Verdict::no_gpu_code;
};

/// The fat binaries of all of `files`.
DeviceCode joined_code(const std::vector<const FileCheck*>& files);
/// served_generations() for files of which a package loads one.
Strings generations_served_by_any(const std::vector<const FileCheck*>& files, bool partly);

/// Adds the findings about the files and packages, the answers and the verdict.
void conclude_check(CheckReport& report);
/// For a report without targets: holds its code against a driver alone.
void hold_code_against_driver(CheckReport& report, const Driver& driver);

}  // namespace gpuprobe::check
