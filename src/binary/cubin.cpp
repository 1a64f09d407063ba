#include "binary/cubin.hpp"

#include "loader/elf.hpp"

namespace gpuprobe::binary {
namespace {

void take_architecture(CodeObject& object, string_view text) {
  const std::optional<Arch> arch = parse_cmake_arch(until(text, ", \t\r\n"));
  if (!arch) return;
  object.capability = arch->capability;
  object.suffix = arch->suffix;
}

}  // namespace

CodeObject read_cubin(const Bytes& cubin) {
  CodeObject object;
  const std::uint64_t flags = cubin.number(48, 4);
  if (cubin.number(8, 1) < 8) {  // The ABI's version. The older one has the toolkit in e_version.
    object.capability = sm(static_cast<int>(flags & 0xffU));
    // Before Hopper, this bit meant something else.
    object.suffix = flags & 0x800U && object.capability >= sm(90) ? 'a' : '\0';
    const std::uint64_t toolkit = cubin.number(20, 4);
    if (toolkit >= 50 && toolkit < 130)
      object.toolkit = {static_cast<int>(toolkit / 10), static_cast<int>(toolkit % 10)};
    return object;
  }
  object.capability = sm(static_cast<int>(flags >> 8U & 0xffU));
  const ElfSectionTable sections(cubin);
  // The notes come before the sections of the kernels, of which there may be thousands.
  for (std::uint64_t i = 0; i < sections.count() && i < 32; ++i) {
    const ElfSection section = sections.at(i);
    if (section.type != elf_section_type::note || sections.name(section) != ".note.nv.tkinfo")
      continue;
    const std::string note =
        sections.content(section).text(0, 1024);  // The tool's banner and its options.
    object.toolkit = first_version(after(note, "release "));
    take_architecture(object, after(note, "-arch sm_"));
  }
  return object;
}

bool cubin_has_content(string_view cubin) {
  return !starts_with(cubin, "\177ELF") || contains(cubin, ".text.") ||
         contains(cubin, ".nv.global") || contains(cubin, ".nv.constant");
}

bool ptx_has_content(string_view ptx) {
  return !contains(ptx, ".version") || contains(ptx, ".entry") || contains(ptx, ".func") ||
         contains(ptx, ".global") || contains(ptx, ".const");
}

string_view without_leading_comments(string_view text) {
  for (text = trim(text); starts_with(text, "//") || starts_with(text, "/*");)
    text = trim(after(text.substr(2), text[1] == '/' ? "\n" : "*/"));
  return text;
}

bool read_ptx(const Bytes& file, CodeObject& object) {
  const std::string text = file.c_string(0, 2048);
  const string_view head = without_leading_comments(text);
  // Scripts and sources that merely quote PTX start with something else.
  if (!starts_with(head, ".version")) return false;
  object.kind = CodeObject::Kind::ptx;
  object.version = Version::parse(trim(until(after(head, ".version"), "\n/")));
  take_architecture(object, after(head, "\n.target sm_"));
  return object.version && object.capability;
}

}  // namespace gpuprobe::binary
