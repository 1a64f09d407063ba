#include "images/start_command.hpp"

#include <algorithm>

#include "base/os/environment.hpp"
#include "base/os/file.hpp"
#include "loader/loaded.hpp"

namespace gpuprobe::images {
namespace {

// A Dockerfile's `CMD app --fast` is stored as `/bin/sh -c "app --fast"`, after any entry point.
Strings words_of_shell_line(const Strings& command) {
  const auto option = std::find(command.begin(), command.end(), "-c");
  if (option == command.begin() || option == command.end() || option + 1 == command.end() ||
      !is_one_of(file_name(option[-1]), {"sh", "bash"}))
    return {};
  Strings words = split(option[1], " \t\n");
  const auto is_prefix = [](const std::string& word) {
    return word == "exec" || contains(word, "=");
  };
  words.erase(words.begin(), std::find_if_not(words.begin(), words.end(), is_prefix));
  return words;
}

// Empty when the kernel can start it.
std::string why_it_cannot_start(const std::string& word) {
  const std::string path = find_program(word);
  if (path.empty())
    return is_file(word) && contains(word, "/") ? "is not executable" : "is not in the image";
  std::string start;
  const bool is_script = read_file(path, 256, start) && starts_with(start, "#!");
  if (is_script && ends_with(until(start, "\n"), "\r")) return "has the line ends of Windows";
  const Strings line = is_script ? split(until(start.substr(2), "\n"), " \t")
                                 : Strings{read_linkage(path).interpreter};
  if (line.empty() || line[0].empty()) return {};
  const std::string& interpreter =
      line.size() > 1 && file_name(line[0]) == "env" && line[1][0] != '-' ? line[1] : line[0];
  return find_program(interpreter).empty()
             ? format("needs {}, which is not in the image", {interpreter})
             : "";
}

// Whether shell code names the library path, or reads other code that may.
bool may_set_library_path(string_view code) {
  for (const std::string& line : split(code, "\n;&")) {
    const string_view statement = trim(line);
    if (starts_with(statement, "#")) continue;
    if (contains_any(statement, {"LD_LIBRARY_PATH", "ldconfig", "conda activate", "conda run"}) ||
        is_one_of(until(statement, " \t"), {".", "source"}))
      return true;
  }
  return false;
}

bool is_script_that_may_set_library_path(const std::string& word) {
  // NVIDIA's reads only scripts that print a banner and warnings.
  if (file_name(word) == "nvidia_entrypoint.sh") return false;
  const std::string program = find_program(word);
  const std::string text = read_text(program.empty() ? word : program);
  return (starts_with(text, "#!") || ends_with(word, ".sh")) && may_set_library_path(text);
}

std::optional<Fault> fault_of_starting(const std::string& word) {
  const std::string why = why_it_cannot_start(word);
  if (why.empty()) return {};
  const std::string reason = format("its command {} {}", {word, why});
  return Fault{
      Effect::fails,
      make_finding(Code::command_fails, format("the image does not start: {}", {reason}),
                   "Mend that, or correct ENTRYPOINT and CMD. What a volume brings is not seen."),
      "the image", reason};
}

}  // namespace

StartCommand follow_command(const Strings& command) {
  if (command.empty()) return {};
  const Strings line = words_of_shell_line(command);
  StartCommand start{"", fault_of_starting(command[0])};
  Strings words = command;
  append_all(words, line);
  start.may_set_library_path =
      may_set_library_path(join(command, " ")) || may_set_library_path(join(line, " ")) ||
      std::any_of(words.begin(), words.end(), is_script_that_may_set_library_path);
  // Another word may be the shell's own, or be made by it.
  if (!start.fault && !line.empty() && is_absolute(line[0]) && until(line[0], "$;&|*`") == line[0])
    start.fault = fault_of_starting(line[0]);
  // A script such as NVIDIA's entry point starts the rest of the command.
  for (const std::string& word : line.empty() ? command : line) {
    const std::string path = find_program(word);
    if (start.program.empty() && !path.empty() && read_linkage(path).machine != 0)
      start.program = real_path(path);
  }
  return start;
}

}  // namespace gpuprobe::images
