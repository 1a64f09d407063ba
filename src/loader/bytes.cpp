#include "loader/bytes.hpp"

namespace gpuprobe::loader {
namespace {

constexpr std::size_t header_window = 2048;  // It takes in a container without kernels whole.
constexpr std::size_t first_scan_block = 256;
constexpr std::size_t scan_block = std::size_t{1} << 18U;

std::uint64_t smaller(std::uint64_t a, std::uint64_t b) { return a < b ? a : b; }

std::uint64_t reading_budget(std::uint64_t size) {
  return smaller(size, std::uint64_t{1} << 30U) * 8 + (1U << 22U);
}

}  // namespace

ByteSource::ByteSource(const RandomAccessFile& file)
    : file_(&file), size_(file.size()), budget_(reading_budget(size_)) {}

ByteSource::ByteSource(string_view memory)
    : window_(memory), size_(memory.size()), budget_(reading_budget(size_)) {}

string_view ByteSource::read(std::uint64_t offset, std::size_t count) {
  if (count > budget_) throw Damage{"it is too large to search, or its parts overlap"};
  budget_ -= count;
  if (offset < window_offset_ || offset + count > window_offset_ + window_.size())
    move_window(offset, count);
  return window_.substr(offset - window_offset_, count);
}

void ByteSource::move_window(std::uint64_t offset, std::size_t count) {
  const std::size_t size = count < header_window ? smaller(header_window, size_ - offset) : count;
  if (buffer_.size() < size) buffer_.resize(size);
  window_ = {};
  if (!file_->read(offset, buffer_.data(), size)) throw Damage{"it cannot be read to its end"};
  window_ = {buffer_.data(), size};
  window_offset_ = offset;
}

void Bytes::check(std::uint64_t offset, std::uint64_t size) const {
  if (offset > size_ || size > size_ - offset) throw_beyond_end();
}

void Bytes::throw_beyond_end() const {
  throw Damage{format(begin_ + size_ == source_->size()
                          ? "it is cut short: a part reaches beyond its end at byte {}"
                          : "a part reaches beyond its section's end at byte {}",
                      {begin_ + size_})};
}

string_view Bytes::view(std::uint64_t offset, std::size_t limit) const {
  check(offset, 0);
  return source_->read(begin_ + offset, smaller(limit, size_ - offset));
}

Bytes Bytes::slice(std::uint64_t offset, std::uint64_t size) const {
  check(offset, size);
  Bytes part = *this;
  part.begin_ += offset;
  part.size_ = size;
  return part;
}

Bytes Bytes::from(std::uint64_t offset) const {
  return slice(offset, size_ - smaller(offset, size_));
}

std::uint64_t Bytes::number(std::uint64_t offset, std::size_t width) const {
  check(offset, width);
  const string_view bytes = source_->read(begin_ + offset, width);
  std::uint64_t value = 0;
  for (std::size_t i = width; i-- > 0;) value = value << 8U | static_cast<unsigned char>(bytes[i]);
  return value;
}

std::string Bytes::text(std::uint64_t offset, std::size_t limit) const {
  return std::string(view(offset, limit));
}

std::string Bytes::c_string(std::uint64_t offset, std::size_t limit) const {
  const string_view bytes = view(offset, limit);
  return std::string(bytes.substr(0, bytes.find('\0')));
}

string_view Bytes::view_to_nul(std::uint64_t offset) const {
  for (std::size_t limit = 32;; limit *= 4) {
    const string_view text = view(offset, limit);
    if (const std::size_t end = text.find('\0'); end != string_view::npos)
      return text.substr(0, end);
    if (text.size() < limit) throw Damage{"a name has no end"};
  }
}

bool Bytes::ends_in_zeros() const {
  constexpr std::uint64_t most_zeros = 64;
  return size_ >= most_zeros && skip_zeros(size_ - most_zeros) == size_;
}

bool Bytes::starts_with(string_view prefix) const { return view(0, prefix.size()) == prefix; }

std::uint64_t Bytes::find(string_view needle, std::uint64_t offset) const {
  // Blocks grow, because the next match is often near.
  for (std::size_t block = first_scan_block; offset + needle.size() <= size_;
       block = smaller(block * 4, scan_block)) {
    const std::size_t at = view(offset, block).find(needle);
    if (at != string_view::npos) return offset + at;
    offset += block - needle.size() + 1;
  }
  return npos;
}

std::uint64_t Bytes::skip_zeros(std::uint64_t offset) const {
  for (std::size_t block = 16; offset < size_; block = smaller(block * 4, scan_block)) {
    const std::size_t at = view(offset, block).find_first_not_of('\0');
    if (at != string_view::npos) return offset + at;
    offset += block;
  }
  return size_;
}

}  // namespace gpuprobe::loader
