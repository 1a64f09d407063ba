#include "binary/archive.hpp"

namespace gpuprobe::binary {

bool is_archive(const Bytes& file) {
  return file.starts_with("!<arch>\n") || file.starts_with("!<thin>\n");
}

ArchiveMembers::ArchiveMembers(const Bytes& file)
    : file_(file),
      long_names_(file.slice(0, 0)),
      content_(long_names_),
      thin_(file.starts_with("!<thin>")) {}

bool ArchiveMembers::next() {
  constexpr std::size_t header_size = 60;
  while (offset_ < file_.size()) {
    const std::string header = file_.slice(offset_, header_size).text(0, header_size);
    const Number size = parse_number(trim(string_view(header).substr(48, 10)));
    if (!size || !ends_with(header, "`\n"))
      throw Damage{format("the archive has no member header at byte {}", {offset_})};
    name_ = trim(string_view(header).substr(0, 16));
    const Number name_offset =
        starts_with(name_, "/") ? parse_number(until(name_.substr(1), ": /")) : Number();
    const bool index = starts_with(name_, "/") && !name_offset;
    content_ =
        file_.slice(offset_ + header_size, thin_ && !index ? 0 : static_cast<std::uint64_t>(*size));
    offset_ += header_size + content_.size() + content_.size() % 2;
    if (name_ == "//") long_names_ = content_;
    if (index) continue;

    if (name_offset) {
      name_ = std::string(
          until(long_names_.c_string(static_cast<std::uint64_t>(*name_offset), thin_ ? 4096 : 200),
                "\n"));
    } else if (const Number length = parse_number(after(name_, "#1/"))) {
      name_ = content_.slice(0, static_cast<std::uint64_t>(*length)).c_string(0, 200);
      content_ = content_.from(static_cast<std::uint64_t>(*length));
    }
    if (ends_with(name_, "/")) name_.pop_back();
    return true;
  }
  return false;
}

}  // namespace gpuprobe::binary
