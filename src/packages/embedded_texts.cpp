#include "packages/embedded_texts.hpp"

#include "base/finding.hpp"
#include "loader/elf.hpp"

namespace gpuprobe::packages {

Strings texts_starting_with(const std::string& path, string_view start, std::size_t most) {
  constexpr std::size_t longest = 200;
  try {
    const RandomAccessFile file(path);
    ByteSource source(file);
    Bytes constants(source);
    if (is_elf(constants)) {
      const Sections sections = elf_sections(constants);
      if (const Section* section = find_section(sections, ".rodata")) constants = section->bytes;
    }
    Strings texts;
    for (std::uint64_t at = 0;
         texts.size() < most && (at = constants.find(start, at)) != Bytes::npos; ++at)
      append_once(texts, constants.c_string(at, longest));
    return texts;
  } catch (const Error&) {
    return {};
  } catch (const Damage&) {
    return {};
  }
}

}  // namespace gpuprobe::packages
