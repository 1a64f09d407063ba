#include "packages/python_script.hpp"

#include <algorithm>

#include "base/os/child.hpp"
#include "base/os/environment.hpp"
#include "base/os/file.hpp"
#include "base/os/process.hpp"

namespace gpuprobe::packages {
namespace {

constexpr const char* script_texts[] = {
#include "describe_interpreter.py.inc"
    ,
#include "ask_framework.py.inc"
};

// Python takes an empty entry, as `PYTHONPATH=$PYTHONPATH:x` leaves one, for the current folder.
void take_current_folder_off_python_path() {
  const std::optional<std::string> list = find_variable("PYTHONPATH");
  if (!list) return;
  Strings kept;
  for (const std::string& folder : split(*list, on_windows ? ";" : ":")) {
    if (is_absolute(folder) || real_path(folder) != real_path(".")) kept.push_back(folder);
  }
  set_environment("PYTHONPATH", join(kept, on_windows ? ";" : ":"));
}

}  // namespace

std::string ScriptResult::value(string_view key) const {
  const auto found = std::find_if(said.rbegin(), said.rend(),
                                  [key](const auto& entry) { return entry.first == key; });
  return found == said.rend() ? std::string() : found->second;
}

ScriptResult run_script(const std::string& python, Script script, const std::string& argument,
                        double timeout, const std::function<void()>& waiting) {
  using End = ScriptResult::End;
  constexpr double patience = 0.2;
  constexpr string_view last_line = "\ngpuprobe:end:";
  take_current_folder_off_python_path();
  Child child(Strings{python, "-c", script_texts[static_cast<int>(script)], argument});
  const double deadline = monotonic_seconds() + timeout;
  ScriptResult result;
  std::string output;
  // A framework takes long to unload, so the script's last line ends the wait.
  for (result.end = End::timed_out; result.end == End::timed_out;) {
    if (monotonic_seconds() >= deadline || output.size() >= max_child_output) break;
    waiting();
    const std::size_t searched = output.size() - std::min(output.size(), last_line.size());
    const Child::Read read = child.read(output, std::min(deadline, monotonic_seconds() + patience));
    if (output.find(last_line, searched) != std::string::npos) {
      result.end = End::finished;
    } else if (read == Child::Read::ended) {
      result.end = End::stopped;
      if (child.wait(result.how) == 0) result.how = "status 0";
    }
  }
  for (std::string& line : split(output, "\r\n")) {
    if (starts_with(line, "gpuprobe:")) {
      const string_view entry = after(line, ":");
      result.said.emplace_back(until(entry, ":"), after(entry, ":"));
    } else {
      result.other_lines.push_back(std::move(line));
    }
  }
  return result;
}

}  // namespace gpuprobe::packages
