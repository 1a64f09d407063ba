#include "binary/wrappers.hpp"

#include <utility>

namespace gpuprobe::binary {
namespace {

// "GpuProbe: a group for some GPUs of 80-real;90", as templates/optional_mark.h.in writes it.
constexpr string_view mark_start = "GpuProbe: a ";

Declaration parse_mark(string_view mark) {
  return {starts_with(after(mark, mark_start), "group"), std::string(after(mark, " GPUs of "))};
}

// Some linkers, such as lld, leave a pointer zero and keep its value in the relocation alone.
void fill_from_relocations(std::vector<Wrapper>& wrappers,
                           const std::map<std::uint64_t, std::size_t>& pointers,
                           const Sections& sections) {
  constexpr std::uint64_t stride = 24;
  const Section* relocations = pointers.empty() ? nullptr : find_section(sections, ".rela.dyn");
  for (std::uint64_t at = 0; relocations && at + stride <= relocations->bytes.size();
       at += stride) {
    const auto pointer = pointers.find(relocations->bytes.number(at, 8));
    if (pointer != pointers.end())
      wrappers[pointer->second].address = relocations->bytes.number(at + 16, 8);
  }
}

}  // namespace

Wrappers::Wrappers(const Sections& sections, Vendor vendor) : linked_(sections.linked) {
  constexpr std::size_t longest_mark = 1024;
  const bool nvidia = vendor == Vendor::nvidia;
  const std::uint64_t magic = nvidia ? 0x466243b1 : 0x48495046;
  const Section* section =
      find_section(sections, nvidia ? ".nvFatBinSegment" : ".hipFatBinSegment");
  if (!section) return;

  const Bytes& bytes = section->bytes;
  std::optional<Declaration> mark;
  std::map<std::uint64_t, std::size_t> unfilled;
  for (std::uint64_t at = 0; at + 16 <= bytes.size(); at += 8) {
    if (bytes.from(at).starts_with(mark_start)) mark = parse_mark(bytes.c_string(at, longest_mark));
    if (bytes.number(at, 4) != magic) continue;
    if (list_.size() == most_modules) throw Damage{"it registers more GPU code than any real file"};
    const Wrapper wrapper{linked_ ? bytes.number(at + 8, 8) : 0, bytes.number(at + 4, 4) == 2,
                          std::exchange(mark, {})};
    if (linked_ && wrapper.address == 0 && (wrapper.of_device_link || wrapper.declared))
      unfilled[section->address + at + 8] = list_.size();
    list_.push_back(wrapper);
  }
  fill_from_relocations(list_, unfilled, sections);

  for (std::size_t i = 0; i < list_.size(); ++i) {
    // Sources that were linked into one fat binary are optional only if each of them is.
    const auto [place, is_new] = by_address_.try_emplace(list_[i].address, i);
    if (!is_new && !list_[i].declared) place->second = i;
  }
}

Wrapper Wrappers::find(std::uint64_t address, std::size_t index) const {
  if (!linked_) return index < list_.size() ? list_[index] : Wrapper();
  const auto found = by_address_.find(address);
  return found == by_address_.end() ? Wrapper() : list_[found->second];
}

}  // namespace gpuprobe::binary
