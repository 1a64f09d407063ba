#include "packages/embedded_texts.hpp"

#include "base/finding.hpp"
#include "base/path.hpp"
#include "gpu/tables/nvidia_libraries.hpp"
#include "loader/elf.hpp"

namespace gpuprobe::packages {
namespace {

// In the order of EmbeddedText.
constexpr struct {
  const char* section;
  const char* start;
  std::size_t most;
} text_kinds[] = {
    {".rodata", "Cuda compilation tools, release 1", 1},
    {".rodata", "libnvrtc-builtins.so.", 1},
    {".rodata", "libcudnn_", 64},
    {".rodata", "libcu", 256},
    {".note.cuda.fwd_compatibility", "{", 1},
};

std::vector<std::uint64_t> places_of(const Bytes& file, EmbeddedText kind) {
  const auto& [section_name, start, most] = text_kinds[static_cast<int>(kind)];
  Bytes constants = file;
  if (is_elf(file)) {
    const Sections sections = elf_sections(file);
    const Section* section = find_section(sections, section_name);
    if (!section) return {};
    constants = section->bytes;
  }
  std::vector<std::uint64_t> places;
  for (std::uint64_t at = 0;
       places.size() < most && (at = constants.find(start, at)) != Bytes::npos; ++at)
    places.push_back(constants.start() + at);
  return places;
}

}  // namespace

Strings embedded_texts(const std::string& path, EmbeddedText kind) {
  try {
    const RandomAccessFile file(path);
    ByteSource source(file);
    const Bytes bytes(source);
    Strings texts;
    for (const std::uint64_t place : places_of(bytes, kind))
      append_once(texts, bytes.c_string(place, longest_embedded_text));
    return texts;
  } catch (const Error&) {
    return {};
  } catch (const Damage&) {
    return {};
  }
}

bool has_compiler_name(string_view path) {
  return is_one_of(until(file_name(path), "."), {"ptxas", "ptxas-blackwell", "nvcc"});
}

std::vector<std::uint64_t> places_of_telling_texts(const RandomAccessFile& file, string_view path,
                                                   const DeviceCode& code) {
  const std::string stem = library_stem(file_name(path));
  const std::optional<EmbeddedText> kind = has_compiler_name(path) ? EmbeddedText::compiler_banner
                                           : stem == "nvrtc"       ? EmbeddedText::nvrtc_builtins
                                           : stem == "cudnn"       ? EmbeddedText::cudnn_parts
                                           : stem == "cuda"        ? EmbeddedText::compat_note
                                           : has_gpu_code(code) && code.maker != Maker::nvidia
                                               ? std::optional(EmbeddedText::cuda_libraries)
                                               : std::nullopt;
  ByteSource source(file);
  try {
    return kind ? places_of(Bytes(source), *kind) : std::vector<std::uint64_t>();
  } catch (const Damage&) {
    return {};
  }
}

}  // namespace gpuprobe::packages
