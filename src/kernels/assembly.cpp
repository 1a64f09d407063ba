#include "kernels/assembly.hpp"

#include <algorithm>

#include "base/first_error.hpp"
#include "base/os/command.hpp"
#include "base/os/file.hpp"
#include "binary/rules/taken_code.hpp"
#include "kernels/demangle.hpp"
#include "kernels/object_kernels.hpp"
#include "kernels/rules/hollow_kernels.hpp"

namespace gpuprobe::kernels {
namespace {

// Those that shape the code. They come from a file, so none that names another file is passed on.
Strings options_that_count(const Strings& options) {
  Strings kept;
  bool wants_value = false;
  for (const std::string& word : options) {
    const string_view name =
        until(string_view(word).substr(std::min(word.find_first_not_of('-'), word.size())),
              "=0123456789");
    const bool takes_value = starts_with(word, "-") &&
                             is_one_of(name, {"maxrregcount", "maxntid", "minnctapersm", "O",
                                              "opt-level", "register-usage-level", "regUsageLevel",
                                              "fmad", "allow-expensive-optimizations"});
    const bool is_switch =
        is_one_of(word, {"-g", "--device-debug", "-c", "--compile-only", "--dont-merge-basicblocks",
                         "--return-at-end", "--override-directive-values"});
    if (takes_value || is_switch || wants_value) kept.push_back(word);
    wants_value = takes_value && ends_with(word, name);
  }
  return kept;
}

Strings wanted_symbols(const UnitKernels& unit, std::size_t object,
                       const std::vector<Pattern>& patterns) {
  Strings symbols;
  for (const auto& [symbol, slots] : unit.kernels) {
    if (!slots[object]) continue;
    KernelReport kernel;
    kernel.symbol = symbol;
    kernel.name = demangle(symbol);
    const auto matches = [&kernel](const Pattern& pattern) {
      return matches_kernel(pattern, kernel);
    };
    if (patterns.empty() || std::any_of(patterns.begin(), patterns.end(), matches))
      symbols.push_back(symbol);
  }
  return symbols;
}

Findings assemble_object(UnitKernels& unit, std::size_t object, const PtxSource& source,
                         const Strings& symbols, const std::set<Capability>& gpus,
                         const std::string& ptxas) {
  const ScratchFolder folder;
  write_file(folder.path("code.ptx"), source.text);
  write_file(folder.path("entries"), "--entry " + join(symbols, ","));
  const char suffix = unit.fat_binary->objects[object].suffix;
  std::vector<Strings> commands;
  for (const Capability gpu : gpus) {
    Strings& command = commands.emplace_back(Strings{
        ptxas, format("-arch=sm_{}{}", {gpu.number(), string_view(&suffix, suffix ? 1 : 0)}),
        folder.path("code.ptx"), "-optf", folder.path("entries"), "-o",
        folder.path(std::to_string(gpu.number()))});
    append_all(command, options_that_count(source.options));
  }
  const std::vector<CommandResult> results = run_side_by_side(commands);
  Findings notes;
  auto result = results.begin();
  for (const Capability gpu : gpus) {
    std::string cubin;
    if (result->succeeded &&
        read_file(folder.path(std::to_string(gpu.number())), SIZE_MAX, cubin)) {
      for (const auto& [symbol, kernel] : read_cubin_kernels(cubin, gpu))
        unit.assembled[{object, gpu, symbol}] = kernel.resources;
    } else {
      const std::string error = first_error(result->output);
      add(notes, Severity::note, Code::kernels_unknown,
          format("{} does not assemble the PTX for {}: {}",
                 {ptxas, gpu.version(),
                  contains(error, " : ") ? after(error, " : ") : string_view(error)}),
          "");
    }
    ++result;
  }
  return notes;
}

}  // namespace

Findings assemble_ptx(const FileKernelReader& reader, FileKernels& units,
                      const Assembly& assembly) {
  Findings notes;
  ZstdContext zstd;
  for (std::size_t i = 0; i < units.size() && !assembly.ptxas.empty(); ++i) {
    const FatBinary& fat_binary = *units[i].fat_binary;
    std::map<std::size_t, std::set<Capability>> gpus_by_object;
    for (const Host& gpu : assembly.gpus) {
      const std::optional<std::size_t> taken = taken_object(fat_binary, gpu);
      if (taken && fat_binary.objects[*taken].kind == CodeObject::Kind::ptx)
        gpus_by_object[*taken].insert(gpu.arch.capability());
    }
    for (const auto& [object, gpus] : gpus_by_object) {
      const Strings symbols = wanted_symbols(units[i], object, assembly.kernels);
      if (symbols.empty()) continue;
      try {
        add_all(notes, assemble_object(units[i], object, reader.read_ptx(i, object, zstd), symbols,
                                       gpus, assembly.ptxas));
      } catch (const Damage& damage) {
        units[i].problem = damage.what;
      }
    }
  }
  return notes;
}

}  // namespace gpuprobe::kernels
