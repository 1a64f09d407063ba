#include "runtime/select.hpp"
#include "base/os/environment.hpp"
#include "base/os/file.hpp"
#include "binary/rules/answer_text.hpp"
#include "build/rules/requirement_words.hpp"
#include "check/check.hpp"
#include "cli/commands.hpp"
#include "formats/shell.hpp"
#include "gpu/rules/requirements.hpp"
#include "inventory/rules/mask.hpp"
#include "machine/hosts.hpp"

namespace gpuprobe::cli {
namespace {

// --require and --runs.
class Demands {
 public:
  explicit Demands(const SelectArguments& arguments)
      : requirements_(parse_requirements(split(join(arguments.requirements, " "), " ="))),
        programs_(arguments.programs) {
    if (requirements_.cuda || requirements_.cudnn || requirements_.nccl || requirements_.tensorrt ||
        requirements_.device_count)
      reject(Code::bad_input, "select's --require takes only what a GPU and its driver can have",
             "Use COMPUTE_CAPABILITY, MEMORY, SHARED_MEMORY, FEATURES or DRIVER, and --limit for a "
             "number of GPUs.");
    for (const std::string& path : programs_) {
      if (!exists(path))
        reject(Code::bad_input, format("--runs names {}, which does not exist", {path}),
               "Name a program, a library or an environment.");
    }
  }

  std::optional<Finding> operator()(const Device& device, const Driver& driver) {
    if (device.arch.empty())
      return make_finding(Code::requirement_unmet,
                          format("the architecture of {} is unknown", {device_label(device)}),
                          "Leave out --require and --runs.");
    const Host gpu(make_gpu(device, driver, this_machine), read_jit_rules(driver));
    if (const std::string lack = shortfall(requirements_, gpu); !lack.empty())
      return make_finding(Code::requirement_unmet, format("{} {}", {gpu_label(gpu), lack}),
                          "Ask for less, or use another machine.");
    if (programs_.empty()) return {};
    const auto [place, is_new] = answers_.try_emplace(gpu.arch.text());
    if (is_new) place->second = objection_to(gpu);
    return place->second;
  }

 private:
  [[nodiscard]] std::optional<Finding> objection_to(const Host& gpu) const {
    CheckRequest request;
    request.paths = programs_;
    request.destinations.hosts = {gpu};
    PackageIndex packages;
    const CheckReport report = run_check(request, packages, [](const std::string& /*name*/) {});
    if (const Finding* bad = find_code(report.findings, Code::bad_input)) throw Error(*bad);
    if (surely_runs(report.verdict)) return {};
    const std::string reason = brief_reason(report.answers[0], gpu);
    return make_finding(
        Code::no_kernel_image,
        format("{} cannot be chosen: {}",
               {gpu_label(gpu), reason.empty() ? "there is no GPU code for it" : reason}),
        "`gpuprobe check` has the details.");
  }

  Requirements requirements_;
  Strings programs_;
  /// By architecture, because waiting asks again and again.
  std::map<std::string, std::optional<Finding>> answers_;
};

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
  const bool has_demands = !arguments.requirements.empty() || !arguments.programs.empty();
  const Selection selection = select_announcing(
      options, has_demands ? Objection(Demands(arguments)) : Objection(), [](std::int64_t wanted) {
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

}  // namespace gpuprobe::cli
