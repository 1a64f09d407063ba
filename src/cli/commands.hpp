// The executable's commands, apart from their command line. Each returns the exit status, and
// throws Error for bad input.
#pragma once

#include "build/request.hpp"
#include "cli/output.hpp"
#include "startup/boundary.hpp"

namespace gpuprobe::cli {

/// What every command takes.
struct Common : Options {
  bool json = false;
  bool all = false;  ///< Ask the slow sources too.
  std::string page;  ///< Of --html.
};

int list_command(const Common& common);
int count_command(const Common& common, bool physical, const std::string& api);
int features_command(const Common& common, const Strings& names);
int cmake_dir_command();
int test_command(const Common& common);
int ps_command(const Common& common);

/// What `arch` and `header` share. The environment fills in for what is not given.
struct BuildArguments {
  Strings targets;
  Strings requirements;
  std::string compiler;
  std::string fallback;
  std::string specialize;
  bool cpu_features = false;
};
int arch_command(const Common& common, const BuildArguments& arguments, const std::string& style,
                 bool explain);
int header_command(const Common& common, const BuildArguments& arguments,
                   const std::string& output);

struct CheckArguments {
  Strings paths;
  Strings targets;
  bool dependencies = false;
  bool allow_partial = false;
  bool require_gpu_code = false;
  bool verbose = false;
  std::optional<std::string> driver;
  std::string platform;
  std::string scheduler;  ///< Of --format.
};
int check_command(const Common& common, const CheckArguments& arguments);

struct KernelsArguments {
  Strings paths;
  Strings targets;
  std::optional<std::string> filter;
  std::optional<std::string> baseline;
  std::optional<std::string> threads;
  std::optional<std::string> shared_memory;
  std::optional<std::string> driver;
  bool allow_partial = false;
  bool size = false;
  bool verbose = false;
};

int kernels_command(const Common& common, const KernelsArguments& arguments);

struct DoctorArguments {
  Strings packages;
  std::optional<std::string> environment;
  bool toolkit = false;
  bool imports = false;
  bool never_imports = false;
};

int doctor_command(const Common& common, const DoctorArguments& arguments);

struct SelectArguments {
  SelectOptions options;
  std::string style = "index";
  Strings requirements;
  Strings programs;  ///< Of --runs.
};
int select_command(const Common& common, const SelectArguments& arguments);

int fleet_command(const Common& common, const Strings& paths);

struct RunArguments {
  Strings command;
  bool require_gpu = false;
  double interval = 0.05;
  std::string output;
};
int run_command(const Common& common, const RunArguments& arguments);

int watch_command(const Common& common, double interval, int frames);

/// nvidia-smi's interface.
struct QueryArguments {
  enum class Kind { none, gpus, processes, list, help_gpus, help_processes } kind = Kind::none;
  std::string fields;
  std::string format;
  std::optional<std::string> ids;
  int interval_ms = 0;
  std::string file;
};
int query_command(const Common& common, const QueryArguments& arguments);
/// A bare call under that name, which scripts use as a test for a GPU.
int bare_nvidia_smi_command(const Common& common);

/// Parses the command line and runs what it names.
int run_command_line(const Strings& arguments);

}  // namespace gpuprobe::cli
