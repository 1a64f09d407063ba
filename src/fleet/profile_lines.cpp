#include <algorithm>

#include "fleet/names/gpu_lookup.hpp"
#include "fleet/profile_forms.hpp"

namespace gpuprobe::fleet {
namespace {

bool starts_with_any(string_view line, std::initializer_list<string_view> starts) {
  return std::any_of(starts.begin(), starts.end(),
                     [line](string_view start) { return starts_with(line, start); });
}

bool is_date(string_view line) {
  return starts_with_any(line, {"Mon ", "Tue ", "Wed ", "Thu ", "Fri ", "Sat ", "Sun "}) &&
         contains(line, ":") && is_digit(line.back());
}

bool is_command(string_view line) {
  return contains_any(line, {"--query-gpu", "gpuprobe --json", "kubectl get", "kubectl describe",
                             "nvidia-smi -L", "nvidia-smi -q", "sinfo -", "scontrol show"}) ||
         ends_with(line, "nvidia-smi") || ends_with(line, "$") || ends_with(line, "]#") ||
         starts_with_any(line, {"$ ", "PS "});
}

}  // namespace

bool is_failure_line(string_view line) {
  return starts_with_any(
             line, {"NVIDIA-SMI has failed", "NVIDIA-SMI couldn't", "No devices were found",
                    "No devices found", "Failed to initialize NVML",
                    "Unable to determine the device handle", "Host key verification failed",
                    "Segmentation fault", "ssh: connect to host", "ssh: Could not resolve"}) ||
         ends_with(line, "is not a valid field to query.") ||
         contains(line, "Permission denied (") ||
         (contains_any(line, {"nvidia-smi", "gpuprobe"}) &&
          contains_any(line, {"not found", "No such file", "is not recognized"}));
}

bool is_decoration(string_view line, bool before_reports) {
  if (std::none_of(line.begin(), line.end(), [](char c) {
        return is_alphanumeric(c) || static_cast<unsigned char>(c) > '~';
      }))
    return true;
  if (starts_with_any(line,
                      {"#", "==", "--", "**", "```", "sep=", "Welcome", "Last login", "logout",
                       "Warning: Permanently added", "NVML library version", "Pseudo-terminal",
                       "Please also try adding", "Make sure that the latest"}) ||
      (starts_with(line, "Connection to") && ends_with(line, "closed.")) || is_date(line) ||
      is_command(line))
    return true;
  return before_reports &&
         !contains_any(lower(line), {"error", "fail", "denied", "refused", "timed out", "unable",
                                     "cannot", "] ("}) &&
         !mentions_gpu(line);
}

bool mentions_gpu(string_view text) {
  constexpr std::size_t longest_model = 16;
  const std::string lowered = lower(text);
  if (contains_any(lowered, {"gpu:", ".com/gpu", "tesla ", "geforce ", "quadro ", "titan ",
                             "radeon ", "instinct ", "jetson "}))
    return true;
  string_view before;
  for (const std::string& word : split(lowered, " \t\n\r,;:|=()[]{}<>\"'_-/")) {
    const bool has_digit = until(word, "0123456789") != word;
    if (has_digit && is_one_of(before, {"nvidia", "rtx", "gtx"})) return true;
    if (has_digit && !is_digit(word[0]) && word.size() <= longest_model &&
        !lookup_gpu(word).empty())
      return true;
    before = word == "nvidia" ? "nvidia" : word == "rtx" || word == "gtx" ? "rtx" : "";
  }
  return false;
}

string_view host_in_heading(string_view line) {
  const bool is_ansibles =
      contains_any(line, {" | CHANGED", " | SUCCESS", " | FAILED", " | UNREACHABLE"});
  if (!is_ansibles && !starts_with_any(line, {"==", "--", "**"})) return {};
  constexpr const char* frame = "=-*<> ";
  const std::size_t start = line.find_first_not_of(frame);
  if (start == string_view::npos) return {};
  const string_view host =
      is_ansibles ? until(line, " ") : line.substr(start, line.find_last_not_of(frame) + 1 - start);
  return host.empty() || contains(host, " ") || !is_alphanumeric(host.back())
             ? string_view()
             : without_report_extension(host.substr(host.rfind('/') + 1));
}

const char* unsupported_form(string_view line) {
  if (is_one_of(line, {"kind: Node", "kind: List"})) return "kubectl's YAML";
  if (contains(line, "CUDA Device Query") || contains(line, "CUDA Capability Major/Minor"))
    return "the output of deviceQuery";
  if (contains_any(line, {" VGA compatible controller", " 3D controller"}) &&
      is_alphanumeric(line[0]))
    return "the output of lspci";
  if (starts_with_any(line, {"ROCk module", "HSA System Attributes"}))
    return "the output of rocminfo";
  return nullptr;
}

bool is_programs_name(string_view word) {
  return is_one_of(lower(word), {"ssh", "sh", "bash", "-bash", "zsh", "fish", "sudo", "srun",
                                 "slurmstepd", "clush", "warning", "error"});
}

}  // namespace gpuprobe::fleet
