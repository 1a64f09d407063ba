#include "images/file_keeper.hpp"

#include <algorithm>
#include <cstring>

#include "binary/libraries.hpp"
#include "gpu/tables/nvidia_libraries.hpp"
#include "images/rules/deciding_files.hpp"
#include "loader/elf.hpp"
#include "loader/elf_symbols.hpp"
#include "packages/embedded_texts.hpp"
#include "packages/package.hpp"

namespace gpuprobe::images {
namespace {

struct Span {
  std::uint64_t offset;
  std::uint64_t size;
  std::uint64_t stored_at = 0;
};

using Spans = std::vector<Span>;

// What was not kept reads as zeros.
class StoredContent : public FileContent {
 public:
  StoredContent(const RandomAccessFile& store, std::uint64_t size, Spans spans)
      : store_(store), size_(size), spans_(std::move(spans)) {}

  [[nodiscard]] std::uint64_t size() const override { return size_; }

  bool read(std::uint64_t offset, char* out, std::size_t count) const override {
    if (offset > size_ || count > size_ - offset) return false;
    if (spans_.size() != 1 || spans_[0].size != size_) std::memset(out, 0, count);
    return std::all_of(spans_.begin(), spans_.end(), [&](const Span& span) {
      const std::uint64_t begin = std::max(offset, span.offset);
      const std::uint64_t end = std::min(offset + count, span.offset + span.size);
      return begin >= end ||
             store_.read(span.stored_at + begin - span.offset, out + (begin - offset), end - begin);
    });
  }

 private:
  const RandomAccessFile& store_;
  std::uint64_t size_;
  Spans spans_;
};

class WatchedContent : public FileContent {
 public:
  WatchedContent(const FileContent& content, Spans& were_read)
      : content_(content), were_read_(were_read) {}
  [[nodiscard]] std::uint64_t size() const override { return content_.size(); }
  bool read(std::uint64_t offset, char* out, std::size_t count) const override {
    were_read_.push_back({offset, count});
    return content_.read(offset, out, count);
  }

 private:
  const FileContent& content_;
  Spans& were_read_;
};

// The loader's readers show what they need by reading it.
Spans spans_for_the_loader(const FileContent& content) {
  Spans spans;
  const WatchedContent watched(content, spans);
  const RandomAccessFile file(watched);
  ByteSource source(file);
  const Bytes bytes(source);
  try {
    if (is_elf(bytes) && is_linked_elf(bytes)) {
      elf_linkage(bytes);
      elf_sections(bytes);
      elf_symbols(bytes);
    }
  } catch (const Damage&) {
    return spans;  // They will meet the same damage.
  }
  return spans;
}

Spans joined_spans(Spans spans, std::uint64_t size) {
  std::sort(spans.begin(), spans.end(),
            [](const Span& a, const Span& b) { return a.offset < b.offset; });
  Spans joined;
  for (const Span& span : spans) {
    const std::uint64_t end = std::min(span.offset + span.size, size);
    if (joined.empty() || span.offset > joined.back().offset + joined.back().size)
      joined.push_back({span.offset, 0});
    joined.back().size = std::max(joined.back().size, end - joined.back().offset);
  }
  return joined;
}

// `umoci insert` ends a layer with the last byte of its last file. A cut one shows by its digest.
class PaddedTar : public ByteStream {
 public:
  explicit PaddedTar(ByteStream& tar) : tar_(tar) {}

  string_view next() override {
    static constexpr char zeros[512] = {};
    string_view block = has_ended_ ? string_view() : tar_.next();
    has_ended_ = block.empty();
    if (has_ended_) block = {zeros, (sizeof zeros - size_ % sizeof zeros) % sizeof zeros};
    size_ += block.size();
    return block;
  }

 private:
  ByteStream& tar_;
  std::uint64_t size_ = 0;
  bool has_ended_ = false;
};

bool starts_as_binary(string_view start) {
  ByteSource source(start);
  return read_device_code(Bytes(source), "", Search::headers).recognised;
}

// The kernels of the user's own files are looked at one by one, and only the whole image tells
// which files those are. rocBLAS is judged by the files beside it.
bool is_needed_whole(const std::string& name, const DeviceCode& code) {
  const bool may_be_users = code.maker == Maker::user && has_code_for(code, Vendor::nvidia) &&
                            !is_frameworks_file(name) && !is_passed_over("/" + name);
  return may_be_users || library_stem(file_name(name)) == "rocblas";
}

}  // namespace

FileKeeper::FileKeeper(std::int64_t packed_size, Announce announce)
    : announce_(std::move(announce)), room_(most_unpacked(packed_size)), reader_(store_.path()) {}

LayerEntry FileKeeper::take(ArchiveMember member, ByteStream& content) {
  if (++entries_ > most_entries)
    throw BeyondLimit{format("it has more than {} entries", {most_entries})};
  if (member.size < 0 || member.size > room_) throw BeyondLimit{unpacks_too_far};
  room_ -= member.size + static_cast<std::int64_t>(member.name.size() + member.target.size());
  announce_(member.name);
  LayerEntry entry{std::move(member)};
  if (entry.member.type == ArchiveMember::Type::file) entry.kept = keep(entry.member, content);
  return entry;
}

Layer FileKeeper::take_layer(PeekedStream& packed) {
  const std::unique_ptr<ByteStream> tar = decompressed(packed);
  PaddedTar padded(*tar);
  PrefetchedStream ahead(padded);
  ArchiveReader archive(ahead);
  Layer layer;
  while (std::optional<ArchiveMember> member = archive.next_member())
    layer.push_back(take(std::move(*member), archive));
  return layer;
}

std::shared_ptr<const KeptFile> FileKeeper::keep(const ArchiveMember& member, ByteStream& content) {
  const std::string& name = member.name;
  const auto size = static_cast<std::uint64_t>(member.size);
  constexpr std::uint64_t largest_text = std::uint64_t{64} << 20U;
  constexpr std::uint64_t largest_script = std::uint64_t{256} << 10U;
  constexpr std::uint64_t header_size = 256;
  const bool is_text = is_read_as_text(name) && size <= largest_text;
  if (!is_text && has_text_name(name) && !member.is_executable) return {};
  PeekedStream peeked(content);
  if (!is_text && starts_as_binary(peeked.start())) {
    write_at_end(name, peeked);
    return keep_binary(name, size);
  }
  const bool is_script = starts_with(peeked.start(), "#!") || has_shell_name(name);
  if (!is_text && !has_library_name(name) && !is_script) return {};
  // A long script's start names its interpreter. That of a library that is none tells a linker's
  // script from a file of zeros.
  const bool is_whole = is_text || (is_script && size <= largest_script);
  const Span span{0, is_whole ? size : std::min(size, header_size), end_};
  if (is_whole) {
    write_at_end(name, peeked);
  } else {
    store_.write(end_, peeked.start().substr(0, span.size));
  }
  end_ += span.size;
  return std::make_shared<KeptFile>(
      KeptFile{std::make_unique<StoredContent>(reader_, size, Spans{span}), {}});
}

void FileKeeper::write_at_end(const std::string& name, ByteStream& content) {
  string_view block;
  for (std::uint64_t at = end_; !(block = content.next()).empty(); at += block.size()) {
    store_.write(at, block);
    announce_(name);
  }
}

std::shared_ptr<const KeptFile> FileKeeper::keep_binary(const std::string& name,
                                                        std::uint64_t size) {
  constexpr std::uint64_t header_size = 256;
  const StoredContent whole(reader_, size, {{0, size, end_}});
  const RandomAccessFile file(whole);
  ByteSource source(file);
  auto code = std::make_unique<DeviceCode>(read_device_code(Bytes(source), "", Search::everywhere));
  Spans spans{{0, size}};
  if (!is_needed_whole(name, *code)) {
    spans = spans_for_the_loader(whole);
    spans.push_back({0, header_size});
    for (const std::uint64_t offset : places_of_telling_texts(file, name, *code))
      spans.push_back({offset, longest_embedded_text});
    for (FatBinary& fat_binary : code->fat_binaries) fat_binary.origins.clear();  // Frees them.
  }
  spans = joined_spans(spans, size);
  // Each moves down, over what is no longer needed.
  const std::uint64_t start = end_;
  std::string block;
  for (Span& span : spans) {
    span.stored_at = end_;
    for (std::uint64_t done = 0; done < span.size && end_ != start + span.offset;
         done += block.size()) {
      block.resize(std::min<std::uint64_t>(stream_block_size, span.size - done));
      if (!whole.read(span.offset + done, block.data(), block.size()))
        throw Damage{"it is cut short"};
      store_.write(end_ + done, block);
    }
    end_ += span.size;
  }
  return std::make_shared<KeptFile>(
      KeptFile{std::make_unique<StoredContent>(reader_, size, std::move(spans)), std::move(code)});
}

}  // namespace gpuprobe::images
