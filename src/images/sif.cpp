#include "images/sif.hpp"

#include <algorithm>

namespace gpuprobe::images {
namespace {

// Takes a name off a line, in which a backslash escapes the next character.
std::string take_escaped_word(string_view& text) {
  std::string word;
  for (; !text.empty() && text[0] != ' '; text.remove_prefix(1)) {
    if (text[0] == '\\' && text.size() > 1) text.remove_prefix(1);
    word += text[0];
  }
  text = after(text, " ");
  return word;
}

}  // namespace

bool is_sif(string_view start) {
  constexpr std::size_t magic_at = 32;
  return start.size() > magic_at && starts_with(start.substr(magic_at), "SIF_MAGIC");
}

bool is_squashfs(string_view start) { return starts_with(start, "hsqs"); }

SifContents read_sif(const Bytes& file) {
  constexpr std::uint64_t descriptor_size = 585;
  constexpr std::uint64_t partition = 0x4004;
  enum : std::uint64_t { squashfs = 1, encrypted = 5 };
  enum : std::uint64_t { primary = 2, overlay = 4 };
  const Bytes table = file.slice(file.number(96, 8), file.number(104, 8));
  SifContents contents;
  for (std::uint64_t at = 0; at + descriptor_size <= table.size(); at += descriptor_size) {
    const Bytes descriptor = table.slice(at, descriptor_size);
    if (descriptor.number(0, 4) != partition || descriptor.number(4, 1) == 0) continue;
    const Bytes data = file.slice(descriptor.number(17, 8), descriptor.number(25, 8));
    const std::uint64_t system = descriptor.number(201, 4);
    const std::uint64_t role = descriptor.number(205, 4);
    contents.has_overlay |= role == overlay;
    if (role != primary) continue;
    if (system != squashfs)
      throw Damage{system == encrypted ? "its root is encrypted" : "its root is no SquashFS"};
    contents.root_offset = data.start();
  }
  if (contents.root_offset == 0) throw Damage{"it has no root file system"};
  return contents;
}

std::vector<ArchiveMember> read_pseudo_listing(string_view text) {
  using Type = ArchiveMember::Type;
  constexpr std::size_t fields_before_details = 4;  // The time, the mode, the owner and the group.
  std::vector<ArchiveMember> members;
  std::int64_t data_size = 0;
  while (!text.empty()) {
    ArchiveMember member;
    member.name = take_escaped_word(text);
    string_view line = until(text, "\n");
    text = after(text, "\n");
    const std::string kind = take_escaped_word(line);
    if (!is_one_of(kind, {"R", "D", "S", "L"})) continue;
    for (std::size_t field = 0; field < fields_before_details && kind != "L"; ++field) {
      const std::string word = take_escaped_word(line);
      if (field == 1) member.is_executable = word.find_first_of("1357") != std::string::npos;
    }
    member.type = kind == "R"   ? Type::file
                  : kind == "D" ? Type::folder
                  : kind == "S" ? Type::link
                                : Type::hard_link;
    if (kind == "S") member.target = line;
    if (kind == "L") member.target = take_escaped_word(line);
    if (kind == "R") {
      member.size = parse_number(take_escaped_word(line)).value_or(-1);
      if (member.size < 0 || member.size > INT64_MAX - data_size ||
          parse_number(take_escaped_word(line)) != data_size)
        throw Damage{format("unsquashfs lists {} in a form that is not known", {member.name})};
      data_size += member.size;
    }
    members.push_back(std::move(member));
  }
  return members;
}

}  // namespace gpuprobe::images
