// One fuzzer for each binary format, which FUZZ_FORMAT names. Input of other formats is passed
// over.
#include <cstdlib>

#include "binary/archive.hpp"
#include "binary/fatbin.hpp"
#include "binary/hip_bundle.hpp"
#include "binary/reader.hpp"
#include "binary/rules/file_findings.hpp"
#include "binary/rules/file_verdict.hpp"
#include "loader/elf.hpp"
#include "loader/elf_symbols.hpp"
#include "loader/pe.hpp"

#ifndef FUZZ_FORMAT
#define FUZZ_FORMAT "fatbin"
#endif

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace gpuprobe::binary;
  ByteSource source(string_view(reinterpret_cast<const char*>(data), size));
  const Bytes file(source);
  const string_view kind = is_archive(file)      ? "archive"
                           : is_elf(file)        ? "elf"
                           : is_hip_bundle(file) ? "hip_bundle"
                           : is_pe(file)         ? "pe"
                                                 : "fatbin";
  if (kind != FUZZ_FORMAT) return 0;

  const DeviceCode code = read_device_code(file, "", Search::everywhere);
  Targets targets{Target(sm(80)), Target(Gfx{"gfx90a"})};
  targets[0].driver.cuda = {12, 2};

  explain_files({judge_file("file", code, targets)}, targets);
  for (const Target& target : targets) {
    const Judgement judgement = judge_code(code, target);
    if (!code.damage.empty() && judgement.verdict != gpuprobe::Verdict::unknown) std::abort();
  }
  try {
    if (kind == "elf") elf_linkage(file);
    if (kind == "elf") elf_symbols(file);
    if (kind == "pe") pe_linkage(file);
  } catch (const Damage&) {
    return 0;
  }
  return 0;
}
