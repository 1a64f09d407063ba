#include "packages/framework_answer.hpp"

#include <algorithm>

#include "packages/python_script.hpp"

namespace gpuprobe::packages {
namespace {

// Without its colours, and without the time and the source line before it.
std::string bare_log_line(const std::string& line) {
  std::string text;
  for (string_view rest = line; !rest.empty(); rest = after(after(rest, "\x1b["), "m"))
    text += until(rest, "\x1b");
  const std::size_t prefix_end = text.find("] ");
  const bool has_prefix =
      prefix_end != std::string::npos && contains(text.substr(0, prefix_end), ".cc:");
  return std::string(trim(has_prefix ? text.substr(prefix_end + 2) : text));
}

// TensorFlow, JAX and ONNX Runtime go on with the CPU, and only log why.
std::string logged_reason(const Strings& lines) {
  const auto last_with = [&lines](std::initializer_list<string_view> marks) {
    const auto found = std::find_if(lines.rbegin(), lines.rend(), [&](const std::string& line) {
      return contains_any(line, marks) && !starts_with(line, "raise ");
    });
    return found == lines.rend() ? std::string() : bare_log_line(*found);
  };
  for (const std::string& reason :
       {last_with({"Cannot dlopen", "Failed to load", "failed call to"}),
        last_with({"Error: ", "[E:", "Warning: "}),
        last_with(
            {"Could not find", "Falling back", "Ignoring visible", "[W:", "Fatal", "error"})}) {
    if (!reason.empty()) return reason;
  }
  return {};
}

std::string shortened(const std::string& text) {
  constexpr std::size_t longest = 600;
  const std::size_t end = text.size() > longest ? text.rfind(' ', longest) : std::string::npos;
  return end == std::string::npos ? text : text.substr(0, end) + " ...";
}

}  // namespace

FrameworkAnswer ask_framework(const std::string& python, const std::string& module, double timeout,
                              const std::function<void()>& waiting) {
  using Outcome = FrameworkAnswer::Outcome;
  using Step = FrameworkAnswer::Step;
  const ScriptResult result = run_script(python, Script::ask_framework, module, timeout, waiting);
  const std::string step = result.value("step");
  FrameworkAnswer answer{step == "operation" ? Step::operation
                         : step == "devices" ? Step::devices
                                             : Step::import,
                         Outcome::fails, result.value("error"), python, module};
  if (const std::string device = result.value("device"); !device.empty()) {
    answer.outcome = Outcome::works;
    answer.words = device;
  } else if (!result.value("imported").empty()) {
    answer.outcome = Outcome::imports;
  } else if (result.end == ScriptResult::End::timed_out) {
    answer.outcome = Outcome::silent;
  } else if (result.end == ScriptResult::End::stopped) {
    const std::string last =
        result.other_lines.empty() ? "" : bare_log_line(result.other_lines.back());
    answer.words = format(last.empty() ? "Python ended with {}" : "Python ended with {} after: {}",
                          {result.how, last});
  } else if (answer.words.empty()) {
    answer.words = logged_reason(result.other_lines);
    if (answer.words.empty()) answer.words = result.value("logged");
  }
  answer.words = shortened(answer.words);
  return answer;
}

const char* outcome_name(FrameworkAnswer::Outcome outcome) {
  constexpr const char* names[] = {"works", "imports", "fails", "silent"};
  return names[static_cast<int>(outcome)];
}

}  // namespace gpuprobe::packages
