#include "base/os/command.hpp"

#include <algorithm>

#include "base/finding.hpp"
#include "base/os/environment.hpp"
#include "base/os/file.hpp"

namespace gpuprobe::base {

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

std::vector<CommandResult> run_side_by_side(const std::vector<Strings>& commands) {
  constexpr std::int64_t most_at_once = 8;  // A compiler may take gigabytes.
  const auto at_once = static_cast<std::size_t>(
      std::clamp<std::int64_t>(processor_count().value_or(1), 1, most_at_once));
  std::optional<RunningCommand> running[most_at_once];
  std::vector<CommandResult> results;
  for (std::size_t i = 0; i < commands.size() + at_once; ++i) {
    std::optional<RunningCommand>& slot = running[i % at_once];
    if (slot) results.push_back(slot->finish());
    slot.reset();
    if (i < commands.size()) slot.emplace(commands[i]);
  }
  return results;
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

}  // namespace gpuprobe::base
