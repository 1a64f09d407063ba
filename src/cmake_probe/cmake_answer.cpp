#include "cmake_probe/cmake_answer.hpp"

#include <algorithm>
#include "base/os/file.hpp"
#include "build/rules/choices.hpp"
#include "build/rules/decide.hpp"
#include "build/rules/kernel_groups.hpp"
#include "build/spellings.hpp"
#include "gpu/device.hpp"
#include "gpu/tables/library_kinds.hpp"
#include "gpu/tables/releases.hpp"
#include "handover/advice.hpp"
#include "toolchain/rules/plan.hpp"

namespace gpuprobe::cmake_probe {
namespace {

std::string gpu_summary(const Configuration& configuration) {
  const Facts& facts = configuration.facts;
  const int profiles = configuration.answer.named.profiles;
  if (!facts.machine) return profiles > 0 ? counted(profiles, "profile") : "cross build";
  Targets gpus = local_targets(facts, Vendor::nvidia);
  append_all(gpus, local_targets(facts, Vendor::amd));
  if (gpus.empty())
    return driver_gave_no_answer(*facts.machine) ? "cannot tell which GPUs there are" : "no GPU";
  Strings parts;
  for (const Target& gpu : gpus)
    parts.push_back(gpu.count > 1 ? format("{} x {}", {gpu.count, gpu_label(gpu)})
                                  : gpu_label(gpu));
  const Driver& driver = facts.machine->driver;
  if (driver.cuda || !driver.version.empty()) parts.push_back(driver_label(driver));
  return printable(join(parts, ", "));
}

std::string software_summary(const Configuration& configuration) {
  const Compiler& compiler = configuration.facts.cuda.compiler;
  std::string line = compiler.path.empty()
                         ? "no CUDA compiler"
                         : format("{} ({})", {compiler_label(compiler), compiler.path});
  if (!compiler.path.empty() && !configuration.answer.cuda_works) line += ", which does not work";
  for (const LibraryKind& kind : library_kinds) {
    const Library& library = configuration.facts.libraries.found.*kind.member;
    if (can_build_with(library)) line += format(", {} {}", {kind.title, library.version});
  }
  return printable(line);
}

// The list with `a` wherever that leaves no GPU out.
ArchList specific_list(const Configuration& configuration) {
  const CudaChoice& cuda = configuration.answer.cuda;
  if (cuda.portable || cuda.source == Choice::Source::own_list || cuda.list.empty())
    return cuda.list;
  return plan_architectures(cuda.targets, configuration.facts.cuda.compiler, Specialize::arch).list;
}

std::string finding_line(const Finding& finding) {
  return format("[{}] {}", {finding.code, printable(finding.message)});
}

}  // namespace

void CMakeAnswer::set(string_view name, string_view value) {
  code_ += format("set(_gp_{} \"", {name});
  for (const char c : value) {
    if (c == '\\' || c == '"' || c == '$' || c == '@') code_ += '\\';
    code_ += c;
  }
  code_ += "\")\n";
}

void CMakeAnswer::set_flag(string_view name, bool value) { set(name, value ? "TRUE" : "FALSE"); }

void CMakeAnswer::set_choice(string_view language, const Choice& choice) {
  constexpr const char* sources[] = {"none", "own_list", "named_targets", "detection", "fallback"};
  set(format("{}_value", {language}), choice.value);
  set(format("{}_source", {language}), sources[static_cast<int>(choice.source)]);
  set(format("{}_origin", {language}), printable(choice.origin));
  set_flag(format("{}_expands_word", {language}), choice.expands_word);
}

void CMakeAnswer::add_findings(const Findings& findings) {
  Strings numbers;
  for (const Finding& finding : findings) {
    const std::string& number = numbers.emplace_back(std::to_string(numbers.size()));
    const bool with_fix = !finding.fix.empty() && finding.severity != Severity::note;
    set("severity_" + number, severity_name(finding.severity));
    // CMake prints lines that start with a space as they are.
    set("text_" + number,
        finding_line(finding) +
            (with_fix ? "\n fix: " + printable(with_whereabouts_of_gpuprobe(finding).fix) : ""));
  }
  set("findings", join(numbers, ";"));
  set_flag("failed", has_error(findings));
  const auto error = std::find_if(findings.begin(), findings.end(), [](const Finding& finding) {
    return finding.severity == Severity::error;
  });
  if (error != findings.end()) set("first_error", finding_line(*error));
}

void CMakeAnswer::add_libraries(const Facts& facts) {
  const LibraryFacts& libraries = facts.libraries;
  set("toolkit_include", facts.cuda.compiler.include_dir);
  set("tensorrt_onnxparser", libraries.tensorrt_onnxparser);
  set("tensorrt_plugin", libraries.tensorrt_plugin);
  set("cudnn_archives", join(libraries.cudnn_archives, ";"));
  set("cudnn_dependencies", join(libraries.cudnn_dependencies, ";"));
  for (const LibraryKind& kind : library_kinds) {
    const Library& library = libraries.found.*kind.member;
    const bool found = can_build_with(library);
    Strings set_apart;
    for (const std::string& header : libraries.headers_to_set_apart) {
      if (starts_with(file_name(header), kind.header_prefix))
        set_apart.emplace_back(file_name(header));
    }
    set_flag(format("{}_FOUND", {kind.title}), found);
    set(format("{}_VERSION", {kind.title}), found ? library.version.str() : "");
    set(format("{}_LIBRARY", {kind.title}), found ? library.path : "");
    set(format("{}_INCLUDE_DIR", {kind.title}), library.include_dir);
    set(format("{}_headers_to_set_apart", {kind.title}), join(set_apart, ";"));
  }
}

void CMakeAnswer::add_configuration(const Configuration& configuration) {
  const Facts& facts = configuration.facts;
  const Answer& answer = configuration.answer;
  set("gpus", gpu_summary(configuration));
  set("software", software_summary(configuration));
  Strings paths = answer.paths;
  if (!facts.cuda.compiler.path.empty()) paths.push_back(facts.cuda.compiler.path);
  add_paths(paths);
  set("compiler_id", facts.cuda.compiler.is_clang ? "Clang" : "NVIDIA");
  const std::optional<Capability>& by_default = facts.cuda.compiler.default_capability;
  set("compilers_default", by_default ? std::to_string(by_default->number()) : answer.cuda.value);
  set_flag("counts_nvidia", counts_nvidia(configuration.request, answer));
  set_flag("cross", configuration.request.platform.cross);
  set("compiler", facts.cuda.compiler.path);
  set_flag("CUDA_FOUND", answer.cuda_works);
  set("CUDA_VERSION", facts.cuda.compiler.toolkit.str());
  set_flag("HIP_FOUND", answer.hip_works);
  set_flag("hip_wanted", answer.hip.wanted);
  set_flag("hip_is_incidental", !answer.hip.wanted && answer.named.amd.empty() &&
                                    answer.hip.source != Choice::Source::detection);
  set_flag("GPU_FOUND", answer.device_count > 0);
  set("DEVICE_COUNT", std::to_string(answer.device_count));
  const bool has_cause = facts.machine && !facts.machine->findings.empty();
  set("no_gpu_cause", has_cause ? finding_line(facts.machine->findings[0]) : "");
  set_choice("CUDA", answer.cuda);
  set_choice("HIP", answer.hip);
  set_flag("replaces_cmakes_default", answer.cuda.replaces_cmakes_default);
  set("compiled", cmake_text(answer.cuda.compiled));
  for (const Spelling& spelling : spellings_of(answer.cuda.list, specific_list(configuration)))
    set(format("as_{}", {spelling.name}), spelling.text);
}

void CMakeAnswer::set_each(string_view name, const Strings& values) {
  Strings numbers;
  for (const std::string& value : values)
    set(format("{}_{}", {name, numbers.emplace_back(std::to_string(numbers.size()))}), value);
  set(name, join(numbers, ";"));
}

void CMakeAnswer::add_paths(const Strings& paths) { set_each("paths", paths); }

void CMakeAnswer::add_reply(const Reply& reply, const Configuration& build) {
  set_flag("met", reply.reason.empty());
  set("reason", printable(reply.reason));
  set("qualified", cmake_text(reply.qualified));
  set("specialized", cmake_text(specialized_list(reply.qualified, meant_gpus(build.answer.cuda),
                                                 planning_compiler(build.facts.cuda.compiler))));
}

void CMakeAnswer::add_named_gpus(const Targets& gpus) {
  Strings lines;
  for (const Target& gpu : gpus)
    lines.push_back(format("{} {}", {gpu.arch.capability().number(), gpu.name}));
  set_each("named_gpus", lines);
}

void CMakeAnswer::add_deliveries(const Strings& lines) { set_each("deliveries", lines); }

void CMakeAnswer::add_variant(const std::string& name, const Configuration& configuration) {
  const Answer& answer = configuration.answer;
  set(name + "_CUDA", answer.cuda.value);
  set(name + "_HIP", answer.hip.value);
  set(name + "_compiled", cmake_text(answer.cuda.compiled));
  const std::vector<NamedGroup>& groups = configuration.request.variant.groups;
  if (!groups.empty())
    set(name + "_table", join(group_table(groups, meant_gpus(answer.cuda)), ";"));
  set_flag(name + "_has_gpu_code", configuration.request.variant.has_gpu_code);
}

}  // namespace gpuprobe::cmake_probe
