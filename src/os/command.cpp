#include "os/command.hpp"

#include "model/finding.hpp"
#include "os/environment.hpp"
#include "os/file.hpp"

namespace gpuprobe::detail {

RunningCommand::RunningCommand(const Strings& command) : child_(std::make_unique<Child>(command)) {}

CommandResult RunningCommand::finish(double timeout) {
  CommandResult result;
  const double deadline = monotonic_seconds() + timeout;
  Child::Read read = Child::Read::data;
  while (read == Child::Read::data && result.output.size() < max_child_output &&
         monotonic_seconds() < deadline)
    read = child_->read(result.output, deadline);
  std::string how;
  result.succeeded = read == Child::Read::ended && child_->wait(how) == 0;
  child_.reset();
  return result;
}

CommandResult run_command(const Strings& command) {
  constexpr double timeout = 60;
  return RunningCommand(command).finish(timeout);
}

ScratchFolder::ScratchFolder() {
  constexpr int most_attempts = 1000;
  for (int attempt = 0; attempt < most_attempts; ++attempt) {
    folder_ = join_path(temporary_folder(), format("gpuprobe-{}-{}", {own_process_id(), attempt}));
    if (make_private_folder(folder_)) return;
  }
  reject(Code::write_failed, format("cannot make a folder in {}", {temporary_folder()}),
         "Point TMPDIR at a folder that is writable and has free space.");
}

ScratchFolder::~ScratchFolder() {
  for (const std::string& name : list_directory(folder_)) remove_path(path(name));
  remove_path(folder_);
}

std::string ScratchFolder::path(string_view name) const { return join_path(folder_, name); }

}  // namespace gpuprobe::detail
