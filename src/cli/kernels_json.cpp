#include <algorithm>

#include "base/os/file.hpp"
#include "cli/check_report.hpp"
#include "cli/kernels_report.hpp"
#include "cli/named_gpus.hpp"
#include "formats/encoding.hpp"
#include "formats/json.hpp"
#include "runtime/machine_json.hpp"

namespace gpuprobe::cli {
namespace {

void write_kernel(JsonWriter& json, const KernelReport& kernel, const KernelsReport& report) {
  const Hosts& targets = report.targets;
  json.begin_object();
  json.text("name", kernel.name);
  json.text("symbol", kernel.symbol);
  json.text("file", kernel.file);
  json.begin_array("targets");
  for (std::size_t i = 0; i < targets.size(); ++i) {
    const KernelOnGpu& gpu = kernel.gpus[i];
    json.begin_object();
    json.text("arch", arch_key(targets[i]));
    json.text("state", state_name(gpu.state));
    json.text("code", gpu.object);
    const Resources& resources = gpu.resources;
    json.number("registers", resources.registers);
    json.number("shared_memory", resources.shared_memory);
    json.number("stack", resources.stack);
    json.number("spills", resources.spills ? resources.spills->stored : Number());
    json.number("spill_loads", resources.spills ? resources.spills->loaded : Number());
    json.number("max_block", gpu.max_block);
    const std::optional<LaunchFit> fit = launch_fit(report, kernel, i);
    json.flag("launches", fit ? launches(*fit) : std::nullopt);
    json.number("resident_blocks", fit && fit->residency ? fit->residency->blocks : Number());
    json.end();
  }
  json.end();
  json.end();
}

void write_size(JsonWriter& json, const ArchitectureSize& size) {
  json.begin_object();
  json.text("code", size.object);
  json.number("bytes", size.stored);
  json.number("unpacked_bytes", size.plain);
  json.number("identical_bytes", size.identical);
  json.texts("identical_to", size.same_as);
  json.end();
}

KernelState read_state(const Json& word) {
  for (const KernelState state : {KernelState::runs, KernelState::jit, KernelState::unknown,
                                  KernelState::empty, KernelState::trap, KernelState::absent}) {
    if (word.text() == state_name(state)) return state;
  }
  throw SyntaxError{word.source().data(), format("a kernel's state is \"{}\"", {word.text()})};
}

Host read_target(const Json& entry) {
  const std::optional<Arch> arch = parse_cmake_arch(after(entry["arch"].text(), "sm_"));
  if (!arch) throw SyntaxError{entry.source().data(), "a kernel's target has no arch"};
  return Host(arch->capability);
}

KernelOnGpu read_kernel_on(const Json& entry, const Host& target) {
  const auto number = [&entry](const char* key) { return parse_number(entry[key].text()); };
  KernelOnGpu gpu;
  gpu.state = read_state(entry["state"]);
  Resources& resources = gpu.resources;
  resources.registers = number("registers");
  resources.stack = number("stack");
  // A baseline without spills still shows that a kernel without a stack had none.
  if (number("spills") || resources.stack == 0)
    resources.spills = Spills{number("spills").value_or(0), number("spill_loads").value_or(0)};
  gpu.max_block = number("max_block");
  // What its registers allowed is judged as today, so that a corrected limit is no change.
  if (const Number registers = resources.registers; registers && *registers < 1024 && gpu.max_block)
    gpu.max_block =
        std::min(*gpu.max_block, threads_for_registers(*registers, target.arch.capability()));
  return gpu;
}

KernelBaseline read_baseline(const Json& document) {
  if (document["kernels"].type() != Json::Type::array)
    throw SyntaxError{nullptr, "it has no list of kernels"};
  for (JsonItems findings(document["findings"]); findings.next();) {
    if (is_one_of(findings.value["code"].text(),
                  {code_name(Code::bad_input), code_name(Code::file_damaged),
                   code_name(Code::file_unreadable)}))
      throw SyntaxError{nullptr, format("the run that wrote it could not read everything: {}",
                                        {findings.value["message"].text()})};
  }
  KernelBaseline baseline;
  baseline.targets_named = document["targets_named"].text() == "true";
  for (JsonItems kernels(document["kernels"]); kernels.next();) {
    KernelReport& kernel = baseline.kernels.emplace_back();
    kernel.name = kernels.value["name"].text();
    for (JsonItems gpus(kernels.value["targets"]); gpus.next();) {
      if (baseline.kernels.size() == 1) baseline.targets.push_back(read_target(gpus.value));
      baseline.has_spills |= !gpus.value["spills"].source().empty();
      if (kernel.gpus.size() == baseline.targets.size())
        throw SyntaxError{nullptr, "its kernels do not all have the same targets"};
      kernel.gpus.push_back(read_kernel_on(gpus.value, baseline.targets[kernel.gpus.size()]));
    }
    if (kernel.gpus.size() != baseline.targets.size())
      throw SyntaxError{nullptr, "its kernels do not all have the same targets"};
  }
  return baseline;
}

}  // namespace

void write_kernels_json(const KernelsReport& report, bool ok,
                        const std::function<void(string_view)>& take) {
  constexpr std::size_t kernels_at_once = 256;
  JsonWriter json;
  json.flag("ok", ok);
  if (report.check) {
    write_answers(json, *report.check);
  } else {
    json.text("verdict", "");
    json.texts("targets", {});
  }
  json.flag("targets_named", report.targets_named);
  json.begin_array("kernels");
  for (std::size_t i = 0; i < report.kernels.size(); ++i) {
    write_kernel(json, report.kernels[i], report);
    if (i % kernels_at_once == 0) take(json.take_written());
  }
  json.end();
  if (report.sizes) {
    json.begin_array("sizes");
    for (const ArchitectureSize& size : *report.sizes) write_size(json, size);
    json.end();
  }
  write_findings(json, report.findings);
  take(json.finish());
}

KernelBaseline read_kernel_baseline(const std::string& path) {
  constexpr const char* how = "Record one with: gpuprobe kernels --json FILE > baseline.json";
  std::string bytes;
  if (!read_file(path, SIZE_MAX, bytes))
    reject(Code::bad_input, format("cannot read the baseline {}: {}", {path, bytes}), how);
  try {
    const std::string text = plain_text(bytes).value_or("");
    string_view rest = text;
    return read_baseline(Json::take(rest));
  } catch (const SyntaxError& error) {
    reject(Code::bad_input, format("{} is not a baseline: {}", {path, error.cause}), how);
  }
}

}  // namespace gpuprobe::cli
