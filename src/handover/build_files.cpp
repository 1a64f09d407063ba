#include "handover/build_files.hpp"

#include "base/os/environment.hpp"
#include "base/os/file.hpp"
#include "machine/records.hpp"

namespace gpuprobe::handover {

void transfer(Transfer& members, BuildFile& file) {
  members(file.build, file.gpus, file.timeout_ms, file.ptxas);
}
void transfer(Transfer& members, KernelFile& file) { members(file.compile_command, file.machine); }

namespace {

template <class File>
File read_saved(const std::string& path) {
  std::string text;
  const std::optional<File> file =
      read_file(path, SIZE_MAX, text) ? decode<File>(text) : std::nullopt;
  if (!file)
    reject(Code::probe_failed, format("{} is missing or damaged", {path}), "Run CMake again.");
  return *file;
}

}  // namespace

void write_build_file(const std::string& folder, const BuildFile& file) {
  write_file(join_path(folder, "build"), encode(file));
}

void write_kernel_file(const std::string& folder, const KernelFile& file) {
  write_file(join_path(folder, "kernel"), encode(file));
}

BuildFile read_build_file(const std::string& folder) {
  return read_saved<BuildFile>(join_path(folder, "build"));
}

KernelFile read_kernel_file(const std::string& folder) {
  return read_saved<KernelFile>(join_path(folder, "kernel"));
}

Isolation isolation_of(const BuildFile& file) {
  const std::string given = variable("GPUPROBE_TIMEOUT");
  return {given.empty() ? static_cast<double>(file.timeout_ms) / 1000 : parse_timeout(given)};
}

}  // namespace gpuprobe::handover
