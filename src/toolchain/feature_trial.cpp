#include "toolchain/feature_trial.hpp"

#include "base/os/command.hpp"
#include "base/os/environment.hpp"
#include "base/os/file.hpp"
#include "gpu/tables/architectures.hpp"
#include "toolchain/search.hpp"

namespace gpuprobe::toolchain {
namespace {

Strings assemble_command(const std::string& ptxas, const ScratchFolder& folder, string_view name,
                         string_view version, const Arch& entry, string_view instruction) {
  const std::string source = folder.path(format("{}.ptx", {name}));
  write_file(source,
             format(".version {}\n.target sm_{}\n.address_size 64\n.visible .entry trial() {\n"
                    ".reg .b8 b; .reg .b16 h; .reg .b32 r; .reg .b64 d; .reg .f32 f; .reg .f64 "
                    "g;\n{}\nret;\n}\n",
                    {version, arch_name(entry), instruction}));
  return {ptxas, "--gpu-name", "sm_" + arch_name(entry), source, "-o", source + ".cubin"};
}

// "+" or "-" before each key.
Strings ask_ptxas(const std::string& ptxas, const Compiler& compiler, const Strings& keys) {
  const ScratchFolder folder;
  // It names the newest version of PTX when it refuses a later one.
  const std::string refusal = run_command(assemble_command(ptxas, folder, "version", "99.0",
                                                           compiler.supported.front(), ""))
                                  .output;
  const Version version = first_version(after(refusal, "current version is"));
  if (!version) return {};
  std::vector<Strings> commands;
  for (const std::string& key : keys) {
    commands.push_back(assemble_command(ptxas, folder, std::to_string(commands.size()),
                                        version.str(), parse_cmake_arch(after(key, " ")).value(),
                                        find_gpu_feature(until(key, " "))->instruction));
  }
  Strings answers;
  for (const CommandResult& result : run_side_by_side(commands)) {
    if (!result.succeeded && !contains(result.output, ", line "))
      return {};  // It was not the instruction.
    answers.push_back((result.succeeded ? "+" : "-") + keys[answers.size()]);
  }
  return answers;
}

}  // namespace

void try_features(Compiler& compiler, bool (*ask)(const Compiler&, const Arch&, const GpuFeature&),
                  const Cache& cache) {
  Strings keys;
  for (const Arch& entry : compiler.supported) {
    for (const GpuFeature& feature : gpu_features) {
      if (ask(compiler, entry, feature)) keys.push_back(feature_key(feature, entry));
    }
  }
  if (keys.empty()) return;
  const std::string ptxas = ptxas_of(compiler);
  const Strings cache_key{"features", ptxas, file_stamp(ptxas), compiler.toolkit.str(),
                          join(keys, ",")};
  Strings answers = split(cache.find(cache_key).value_or(""), ",");
  if (answers.empty() && !ptxas.empty()) {
    answers = ask_ptxas(ptxas, compiler, keys);
    if (!answers.empty()) cache.keep(cache_key, join(answers, ","), {});
  }
  for (const std::string& answer : answers)
    (answer[0] == '+' ? compiler.assembled : compiler.not_assembled).push_back(answer.substr(1));
}

bool is_beyond_the_table(const Compiler& compiler, const Arch& entry, const GpuFeature& feature) {
  if (!find_architecture(entry.capability)) return true;
  return compiler.toolkit < oldest_tested_toolkit && feature.first >= sm(89) &&
         entry_has_feature(entry, feature);
}

}  // namespace gpuprobe::toolchain
