#include "kernels/cubin_records.hpp"
#include "kernels/object_kernels.hpp"

namespace gpuprobe::kernels {
namespace {

// Such a section names the architecture or repeats another one, or holds the relocations of one
// that does.
bool only_describes_code(const ElfSection& section, string_view name) {
  if (starts_with(name, ".rel")) name.remove_prefix(1 + until(name.substr(1), ".").size());
  return section.type == elf_section_type::note || name == ".nv.compat" ||
         starts_with(name, ".debug_") || starts_with(name, ".nv_debug_") ||
         starts_with(name, ".nv.merc.") || starts_with(name, ".nv.capmerc.");
}

std::size_t section_digest(const ElfSectionTable& sections, const ElfSection& section,
                           string_view name) {
  const std::hash<string_view> hash;
  if (section.type == elf_section_type::no_bits) return hash(std::to_string(section.size));
  if (!starts_with(name, ".nv.info")) return hash(section_bytes(sections, section));
  std::string kept;
  for_each_record(sections.content(section), [&kept](std::uint64_t attribute, const Bytes& value) {
    // Code is fit for the later GPUs of its major version without their workarounds.
    if (attribute != nv_info::workaround && attribute != nv_info::workarounds)
      kept += format("{} {} {}", {attribute, value.size(), value.view(0, value.size())});
  });
  return hash(kept);
}

}  // namespace

std::size_t cubin_code_digest(string_view cubin) {
  ByteSource source(cubin);
  const ElfSectionTable sections{Bytes(source)};
  const std::hash<string_view> hash;
  std::size_t digest = 0;  // A sum, because the sections' order does not matter.
  for (std::uint64_t i = 0; i < sections.count(); ++i) {
    const ElfSection section = sections.at(i);
    const string_view name = sections.name(section);
    if (!only_describes_code(section, name))
      digest += (hash(name) | 1U) * section_digest(sections, section, name);
  }
  return digest;
}

}  // namespace gpuprobe::kernels
