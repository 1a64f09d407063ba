// One fuzzer for each binary format, which FUZZ_FORMAT names. Input of other formats is passed
// over.
#include <cstdlib>

#include "binary/archive.hpp"
#include "binary/fatbin.hpp"
#include "binary/hip_bundle.hpp"
#include "binary/reader.hpp"
#include "binary/rules/answer_text.hpp"
#include "binary/rules/explanation.hpp"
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

  const CodeFile read{"file", read_device_code(file, "", Search::everywhere)};
  Hosts hosts{Host(sm(80)), Host(Gfx{"gfx90a"})};
  hosts[0].driver.cuda = {12, 2};

  const Software software{{{{&read}}}, {}};
  const std::vector<Assessment> assessments = assess(software, hosts);
  explain(assessments, hosts, {});
  for (std::size_t i = 0; i < hosts.size(); ++i) {
    answer_text(assessments[i], hosts[i]);
    if (!read.code.damage.empty() && status_of(assessments[i], {}) == exit_yes) std::abort();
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
