// The answer of `gpuprobe check`, from what was read.
#pragma once

#include <deque>
#include <memory>
#include "binary/rules/occasion.hpp"
#include "check/module.hpp"
#include "gpu/target.hpp"
#include "packages/rules/package_check.hpp"

namespace gpuprobe::check {

/// Where the software is to run.
struct Destinations {
  Hosts hosts;                         ///< Of every machine. Empty when the files are only listed.
  std::vector<FleetMachine> machines;  ///< Those of the profiles.
  Driver driver;                       ///< That the user supposes. The hosts have it already.
  /// This machine was asked about and has no GPU to show, or its driver does not answer.
  bool this_machine_is_unknown = false;
  Findings findings;
};

/// What was read.
struct CheckFacts {
  std::deque<CodeFile> files;
  Software loose;  ///< The files that no package answers for.
  std::vector<PackageCheck> packages;
  struct OfImage {
    std::string platform;
    std::string started_by;
  };
  std::optional<OfImage> image;
  Software start;  ///< Only faults: what keeps a container of the image from starting.
  std::int64_t without_code = 0;  ///< Binaries in folders and dependencies that are left out.
  Findings remarks;               ///< They do not change a verdict.
  bool wants_gpu_code = false;    ///< --require-gpu-code.
};

/// A file or a package by itself.
struct ReportRow {
  struct Cell {
    Verdict verdict;
    std::int64_t served;  ///< Source files.
    std::int64_t total;
    bool is_from_code;  ///< What keeps it from a yes lies in those files.
  };
  std::vector<Cell> cells;  ///< One for each host.
  Verdict verdict = Verdict::no_gpu_code;
};

struct MachineVerdict {
  FleetMachine machine;
  Verdict verdict = Verdict::no_gpu_code;
  std::string reason;  ///< Empty for a yes.
};

/// It points into itself, so it can be moved and not copied.
struct CheckReport {
  std::unique_ptr<const CheckFacts> facts;
  std::vector<Software> of_packages;  ///< One for each of the facts' packages.

  Hosts hosts;                      ///< One for each kind of GPU.
  std::vector<Assessment> answers;  ///< One for each host.
  Assessment on_any_gpu;            ///< Where there is no host.
  Driver driver;
  bool this_machine_is_unknown = false;
  std::vector<ReportRow> package_rows;
  std::map<const CodeFile*, ReportRow> file_rows;
  std::vector<MachineVerdict> machines;

  Verdict verdict = Verdict::no_gpu_code;
  ExitStatus status = exit_yes;
  Findings findings;
};

CheckReport make_check_report(std::unique_ptr<const CheckFacts> facts,
                              const Destinations& destinations, const Occasion& occasion);

}  // namespace gpuprobe::check
