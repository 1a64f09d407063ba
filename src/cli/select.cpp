#include "runtime/select.hpp"
#include "cli/commands.hpp"
#include "decide/mask.hpp"
#include "os/environment.hpp"

namespace gpuprobe::detail {
namespace {

std::string shell_word(string_view text) {
  constexpr const char* harmless =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789,-";
  if (!text.empty() && text.find_first_not_of(harmless) == string_view::npos)
    return std::string(text);
  std::string quoted = "'";
  for (const char c : printable(text))
    quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + '\'';
}

// With no GPU free it hides them all, so that a careless script does not take a busy one.
std::string export_line(const Selection& selection) {
  if (selection.api == "dml")
    reject(Code::bad_input, "DirectML has no variable that hides adapters",
           "Use --format index or torch.");
  Mask mask = mask_for(selection.devices, variable("HIP_VISIBLE_DEVICES"),
                       variable("CUDA_VISIBLE_DEVICES"));
  if (selection.api == "hip" && selection.devices.empty()) mask = {"ROCR_VISIBLE_DEVICES", ""};
  return format("export {}={}", {mask.variable, shell_word(mask.value)});
}

std::string selection_text(const Selection& selection, const std::string& style) {
  if (style == "env") return export_line(selection);
  Strings entries;
  for (std::size_t i = 0; i < selection.devices.size(); ++i) {
    const Device& device = selection.devices[i];
    const int index = selection.indices[i];
    // PyTorch calls ROCm's devices cuda too.
    entries.push_back(
        style == "uuid"    ? printable(or_dash(device.uuid.empty() ? device.luid : device.uuid))
        : style == "torch" ? format("{}:{}", {selection.api == "dml" ? "dml" : "cuda", index})
                           : format("{}", {index}));
  }
  return entries.empty() && style == "torch" ? "cpu" : join(entries, ",");
}

}  // namespace

int select_command(const Common& common, const SelectArguments& arguments) {
  SelectOptions options = arguments.options;
  options.timeout = common.timeout;
  const Selection selection = select_announcing(options, [](std::int64_t wanted) {
    print(format("Waiting for {}...\n", {counted(wanted, "free GPU")}), stderr);
  });
  int status = exit_status(selection.ok, selection.findings);
  if (common.json) {
    print(to_json(selection));
    return status;
  }
  // For PyTorch the CPU is an answer.
  const bool takes_cpu = status == exit_no && arguments.style == "torch";
  if (takes_cpu) status = exit_yes;
  const std::string text =
      status == exit_bad_input ? "" : selection_text(selection, arguments.style);
  if (!text.empty()) print(text + '\n');
  Findings findings;
  add_all(findings, selection.findings, takes_cpu ? Severity::warning : Severity::error);
  print_findings(findings);
  return status;
}

}  // namespace gpuprobe::detail
