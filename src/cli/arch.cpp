#include <utility>
#include "build/rules/choices.hpp"
#include "build/rules/decide.hpp"
#include "cli/commands.hpp"
#include "cli/configure.hpp"
#include "fleet/rules/toolkit_range.hpp"
#include "packages/torch_architectures.hpp"
#include "runtime/machine_json.hpp"
#include "toolchain/flags.hpp"
#include "toolchain/rules/plan.hpp"

namespace gpuprobe::cli {
namespace {

constexpr std::size_t most_machines_shown = 12;

struct Explanation {
  std::vector<Strings> machines;  ///< For each entry of the list.
  Targets gpus;                   ///< Those asked for, served or not.
  ToolkitRange toolkits;

  explicit Explanation(const Configuration& configuration)
      : gpus(configuration.answer.named.nvidia) {
    if (configuration.answer.named.native)
      append_all(gpus, local_targets(configuration.facts, Vendor::nvidia));
    for (const Arch& entry : configuration.answer.cuda.list)
      machines.push_back(machines_needing(entry, configuration.answer.cuda.list,
                                          configuration.answer.cuda.targets));
    if (!gpus.empty()) toolkits = allowed_toolkits(gpus);
  }
};

std::string machine_names(Strings machines) {
  const std::size_t count = machines.size();
  if (count > most_machines_shown) machines.resize(most_machines_shown);
  return format(count > machines.size() ? "{}: {}, ... (--json lists all)" : "{}: {}",
                {counted(static_cast<std::int64_t>(count), "machine"), join(machines, ", ")});
}

std::string toolkit_lines(const ToolkitRange& range) {
  if (!range.newest)
    return format("No one toolkit gives all of them machine code: {}.\n", {printable(range.limit)});
  std::string lines =
      range.limit.empty()
          ? format("Newest toolkit for all of them: {}, the newest that GpuProbe knows.\n",
                   {range.newest})
          : format("Newest toolkit for all of them: {}, because {}.\n",
                   {range.newest, printable(range.limit)});
  if (range.newest_with_ptx && range.newest_with_ptx != range.newest)
    lines +=
        format("Newest whose PTX all their drivers compile too: {}.\n", {range.newest_with_ptx});
  return lines;
}

void print_explanation(const Configuration& configuration) {
  const CudaChoice& cuda = configuration.answer.cuda;
  const Explanation explanation(configuration);
  Table table;
  for (std::size_t i = 0; i < cuda.list.size(); ++i) {
    table.add({{cmake_text(cuda.list[i]), Colour::bold},
               i < cuda.reasons.size() ? cuda.reasons[i] : "as given"});
    if (configuration.answer.named.profiles && !explanation.machines[i].empty())
      table.add({"", {machine_names(explanation.machines[i]), Colour::dim}});
  }
  print(format("For {}, {}:\n{}", {compiler_label(configuration.facts.cuda.compiler),
                                   printable(cuda.origin), table.text(stderr)}),
        stderr);
  if (!explanation.gpus.empty()) print(toolkit_lines(explanation.toolkits), stderr);
}

void print_hip_explanation(const Configuration& configuration) {
  Table table;
  for (const Target& target : distinct(configuration.answer.hip.targets))
    table.add({{target.arch.text(), Colour::bold}, gpu_label(target)});
  print(
      format("For HIP, {}:\n{}", {printable(configuration.answer.hip.origin), table.text(stderr)}),
      stderr);
}

// Clang puts PTX beside all machine code or beside none, by its version.
std::string clang_text(const ArchList& list) {
  Strings flags = clang_flags(list);
  flags.emplace_back("--no-cuda-include-ptx=all");
  for (const Arch& arch : list) {
    if (arch.ptx) flags.push_back("--cuda-include-ptx=sm_" + arch_name(arch));
  }
  return join(flags, " ");
}

// torch stops at an architecture that its own list lacks, so that one gives way to the nearest.
ArchList list_for_torch(Configuration& configuration) {
  const ArchList& planned = configuration.answer.cuda.list;
  Compiler torch;
  torch.supported = architectures_torch_accepts();
  if (torch.supported.empty()) return planned;
  Compiler both = planning_compiler(configuration.facts.cuda.compiler);
  for (const Arch& arch : std::exchange(both.supported, {})) {
    if (accepts(torch, arch.capability, arch.suffix)) both.supported.push_back(arch);
  }
  ArchList list;
  for (const Arch& arch : planned) {
    std::optional<Arch> entry = arch;
    if (!accepts(torch, arch.capability, arch.suffix)) {
      entry = best_entry(Target(arch.capability), both,
                         arch.suffix ? Specialize::arch : Specialize::off);
      if (entry) entry->ptx |= arch.ptx;
      add(configuration.answer.findings, entry ? Severity::warning : Severity::error,
          Code::compiler_too_old,
          format(entry ? "the installed torch does not know {}, so its list has {} for that"
                       : "the installed torch does not know {}",
                 {torch_text({{arch.capability, arch.suffix}}), entry ? torch_text({*entry}) : ""}),
          "Install a release of torch that knows it.");
    }
    if (entry) merge(list, *entry);
  }
  return list;
}

std::string plan_json(const Configuration& configuration, const ArchList& for_torch) {
  const CudaChoice& cuda = configuration.answer.cuda;
  const Explanation explanation(configuration);
  JsonWriter json;
  json.flag("ok", !has_error(configuration.answer.findings));
  json.text("cmake", cuda.value);
  json.text("nvcc", join(nvcc_flags(cuda.list), " "));
  json.text("clang", clang_text(cuda.list));
  json.text("torch", torch_text(for_torch));
  json.text("hip", configuration.answer.hip.value);
  json.text("origin", cuda.origin);
  json.text("toolkit", configuration.facts.cuda.compiler.toolkit.str());
  json.text("newest_toolkit", explanation.toolkits.newest.str());
  json.text("newest_toolkit_with_ptx", explanation.toolkits.newest_with_ptx.str());
  json.begin_array("entries");
  for (std::size_t i = 0; i < cuda.list.size(); ++i) {
    json.begin_object();
    json.text("entry", cmake_text(cuda.list[i]));
    json.text("reason", i < cuda.reasons.size() ? cuda.reasons[i] : "");
    json.texts("machines", explanation.machines[i]);
    json.end();
  }
  json.end();
  write_findings(json, configuration.answer.findings);
  return json.finish();
}

}  // namespace

int arch_command(const Common& common, const BuildArguments& arguments, const std::string& style,
                 bool explain) {
  Configuration configuration = configure_from(
      common, arguments, style == "hip" ? Request::Purpose::hip_list : Request::Purpose::cuda_list);
  if (style != "hip" && !common.json && only_amd(configuration.answer.named)) {
    add(configuration.answer.findings, Severity::warning, Code::other_api,
        "only AMD's GPUs were named, so this list of NVIDIA's architectures was not made for them",
        "Use --format hip.");
  }
  const ArchList& list = configuration.answer.cuda.list;
  const ArchList for_torch = style == "torch" ? list_for_torch(configuration) : list;
  const int status = configuration_status(configuration.answer);
  if (common.json) {
    print(plan_json(configuration, for_torch));
    return status;
  }
  const bool for_clang =
      style == "clang" || (style == "nvcc" && configuration.facts.cuda.compiler.is_clang);
  if (status == exit_yes)
    print((style == "hip"     ? configuration.answer.hip.value
           : for_clang        ? clang_text(list)
           : style == "nvcc"  ? join(nvcc_flags(list), " ")
           : style == "torch" ? torch_text(for_torch)
                              : configuration.answer.cuda.value) +
          '\n');
  if (explain) (style == "hip" ? print_hip_explanation : print_explanation)(configuration);
  print_findings(configuration.answer.findings);
  return status;
}

}  // namespace gpuprobe::cli
