#include "toolchain/flags.hpp"

namespace gpuprobe::toolchain {
namespace {

// Each value of an option, written "name value" or "name=value".
Strings flag_values(const Strings& flags, std::initializer_list<string_view> names) {
  Strings values;
  for (std::size_t i = 0; i < flags.size(); ++i) {
    if (!is_one_of(until(flags[i], "="), names)) continue;
    if (contains(flags[i], "=")) {
      values.emplace_back(after(flags[i], "="));
    } else if (i + 1 < flags.size()) {
      values.push_back(flags[i + 1]);
    }
  }
  return values;
}

// The images in "sm_80" or "[sm_80,compute_80]".
ArchList images_in(string_view text) {
  ArchList list;
  for (const std::string& name : split(text, ",[]\"'\\")) {
    const std::optional<Arch> arch = parse_cmake_arch(after(name, "_"));
    if (!arch) continue;
    if (starts_with(name, "sm_") || starts_with(name, "lto_"))
      merge(list, machine_code(arch->capability, arch->suffix));
    if (starts_with(name, "compute_")) merge(list, ptx_code(arch->capability, arch->suffix));
  }
  return list;
}

}  // namespace

Strings nvcc_flags(const ArchList& list) {
  Strings flags;
  for (const Arch& arch : list) {
    const std::string name = arch_name(arch);
    if (arch.real) flags.push_back(format("-gencode=arch=compute_{},code=sm_{}", {name, name}));
    if (arch.ptx) flags.push_back(format("-gencode=arch=compute_{},code=compute_{}", {name, name}));
  }
  return flags;
}

Strings clang_flags(const ArchList& list) {
  Strings flags;
  for (const Arch& arch : list) flags.push_back("--cuda-gpu-arch=sm_" + arch_name(arch));
  return flags;
}

std::string torch_text(const ArchList& list) {
  Strings entries;
  for (const Arch& arch : list) {
    std::string entry = arch.capability.version().str();
    if (arch.suffix) entry += arch.suffix;
    entries.push_back(arch.ptx ? entry + "+PTX" : entry);
  }
  return join(entries, ";");
}

ArchList architectures_in(const Strings& flags) {
  ArchList list;
  for (const std::string& value : flag_values(flags, {"-gencode", "--generate-code"}))
    merge(list, images_in(after(value, "code=")));
  const Strings codes = flag_values(flags, {"-code", "--gpu-code"});
  for (const std::string& value : codes) merge(list, images_in(value));
  Strings alone = flag_values(flags, {"--cuda-gpu-arch", "--offload-arch"});
  if (codes.empty()) alone.push_back(flag_value(flags, {"-arch", "--gpu-architecture"}));
  for (Arch arch : images_in(join(alone, ","))) {
    arch.ptx = true;  // These options put PTX beside the machine code.
    merge(list, arch);
  }
  return list;
}

bool names_architectures(const Strings& flags) {
  return !architectures_in(flags).empty() ||
         is_one_of(flag_value(flags, {"-arch", "--gpu-architecture"}),
                   {"native", "all", "all-major"});
}

Strings without_architectures(const Strings& flags) {
  Strings kept;
  for (std::size_t i = 0; i < flags.size(); ++i) {
    if (!is_one_of(until(flags[i], "="),
                   {"-gencode", "--generate-code", "-arch", "--gpu-architecture", "-code",
                    "--gpu-code", "--cuda-gpu-arch", "--offload-arch"})) {
      kept.push_back(flags[i]);
    } else if (!contains(flags[i], "=")) {
      ++i;
    }
  }
  return kept;
}

std::string flag_value(const Strings& flags, std::initializer_list<string_view> names) {
  const Strings values = flag_values(flags, names);
  return values.empty() ? std::string() : values.back();
}

}  // namespace gpuprobe::toolchain
