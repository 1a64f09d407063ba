#include "packages/archive.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <zlib.h>

#include <clocale>
#include <filesystem>

#include "base/os/file.hpp"

namespace gpuprobe::packages {

// libarchive's reader, with a stream of ours as its source if it has one.
class ArchiveHandle {
 public:
  operator archive*() const { return handle_.get(); }

  void open(ByteStream& source) {
    source_ = &source;
    expect(archive_read_open(*this, this, nullptr, read_source, nullptr) == ARCHIVE_OK);
  }

  void expect(bool holds) const {
    if (holds) return;
    if (failure_) std::rethrow_exception(failure_);
    const char* reason = archive_error_string(*this);
    throw Damage{reason ? std::string(trim(reason)) : "it is cut short"};
  }

  string_view read_block() {
    block_.resize(stream_block_size);
    const la_ssize_t count = archive_read_data(*this, block_.data(), block_.size());
    expect(count >= 0);
    return {block_.data(), static_cast<std::size_t>(count)};
  }

 private:
  static la_ssize_t read_source(archive* /*handle*/, void* self, const void** bytes) {
    ArchiveHandle& handle = *static_cast<ArchiveHandle*>(self);
    try {
      const string_view block = handle.source_->next();
      *bytes = block.data();
      return static_cast<la_ssize_t>(block.size());
    } catch (...) {
      handle.failure_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  }

  std::unique_ptr<archive, int (*)(archive*)> handle_{archive_read_new(), archive_read_free};
  ByteStream* source_ = nullptr;
  std::exception_ptr failure_;
  std::string block_;
};

namespace {

class UnchangedStream : public ByteStream {
 public:
  explicit UnchangedStream(ByteStream& source) : source_(source) {}
  string_view next() override { return source_.next(); }

 private:
  ByteStream& source_;
};

// libarchive does not verify gzip's checksum, and zlib does.
class GzipStream : public ByteStream {
 public:
  explicit GzipStream(ByteStream& source) : source_(source) {
    constexpr int gzip_only = 16;
    if (inflateInit2(&zlib_, MAX_WBITS + gzip_only) != Z_OK) throw Damage{"zlib does not start"};
  }
  ~GzipStream() override { inflateEnd(&zlib_); }

  string_view next() override {
    block_.resize(stream_block_size);
    zlib_.next_out = reinterpret_cast<Bytef*>(block_.data());
    zlib_.avail_out = static_cast<uInt>(block_.size());
    while (zlib_.avail_out > 0 && has_input()) {
      // One compressed part may follow another, and zeros may follow the last.
      if (is_between_parts_ && *zlib_.next_in == 0) {
        ++zlib_.next_in;
        --zlib_.avail_in;
        continue;
      }
      const int status = inflate(&zlib_, Z_NO_FLUSH);
      if (status != Z_OK && status != Z_STREAM_END)
        throw Damage{format("its gzip data is damaged: {}", {zlib_.msg ? zlib_.msg : "no reason"})};
      is_between_parts_ = status == Z_STREAM_END;
      if (is_between_parts_) inflateReset(&zlib_);
    }
    return {block_.data(), block_.size() - zlib_.avail_out};
  }

 private:
  bool has_input() {
    if (zlib_.avail_in > 0) return true;
    const string_view input = source_.next();
    if (input.empty() && !is_between_parts_) throw Damage{"it is cut short"};
    zlib_.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(input.data()));
    zlib_.avail_in = static_cast<uInt>(input.size());
    return !input.empty();
  }

  ByteStream& source_;
  z_stream zlib_{};
  std::string block_;
  bool is_between_parts_ = false;
};

class FilteredStream : public ByteStream {
 public:
  explicit FilteredStream(ByteStream& source) {
    archive_read_support_format_raw(handle_);
    archive_read_support_format_empty(handle_);
    archive_read_support_filter_bzip2(handle_);
    archive_read_support_filter_xz(handle_);
    archive_read_support_filter_zstd(handle_);
    handle_.open(source);
    archive_entry* entry = nullptr;
    const int status = archive_read_next_header(handle_, &entry);
    is_empty_ = status == ARCHIVE_EOF;
    handle_.expect(is_empty_ || status == ARCHIVE_OK);
  }
  string_view next() override { return is_empty_ ? string_view() : handle_.read_block(); }

 private:
  ArchiveHandle handle_;
  bool is_empty_ = false;
};

ArchiveMember member_of(archive_entry* entry) {
  using Type = ArchiveMember::Type;
  const auto text = [](const char* name) {
    return name ? std::string(name + (starts_with(name, "./") ? 2 : 0)) : "?";
  };
  const auto type = archive_entry_filetype(entry);
  ArchiveMember member{type == AE_IFREG   ? Type::file
                       : type == AE_IFDIR ? Type::folder
                       : type == AE_IFLNK ? Type::link
                                          : Type::other,
                       text(archive_entry_pathname(entry)), "", archive_entry_size(entry),
                       (archive_entry_perm(entry) & 0111U) != 0};
  if (member.type == Type::link) member.target = text(archive_entry_symlink(entry));
  if (const char* other = archive_entry_hardlink(entry)) {
    member.type = Type::hard_link;
    member.target = text(other);
  }
  return member;
}

}  // namespace

std::unique_ptr<ByteStream> decompressed(PeekedStream& source) {
  switch (wrapping_of(source.start())) {
    case Wrapping::gzip: return std::make_unique<GzipStream>(source);
    case Wrapping::other_compression: return std::make_unique<FilteredStream>(source);
    default: return std::make_unique<UnchangedStream>(source);
  }
}

struct ArchiveReader::State {
  std::string path;
  bool is_zip = false;
  std::optional<FileStream> file;
  std::optional<PeekedStream> peeked;
  std::unique_ptr<ByteStream> content;
  std::optional<PrefetchedStream> prefetched;
  ByteStream* tar = nullptr;  ///< Null where libarchive reads the file itself, and can seek.
  std::optional<ArchiveHandle> handle;
  std::int64_t members = 0;
  bool has_failed = false;

  void open() {
    std::setlocale(LC_CTYPE, "C.UTF-8");  // libarchive gives names in the locale's encoding.
    ArchiveHandle& opened = handle.emplace();
    if (is_zip) {
      archive_read_support_format_zip_seekable(opened);
    } else {
      archive_read_support_format_tar(opened);
      if (path.empty()) archive_read_support_format_empty(opened);
    }
    if (tar) return opened.open(*tar);
#ifdef _WIN32
    const int status = archive_read_open_filename_w(opened, std::filesystem::u8path(path).c_str(),
                                                    stream_block_size);
#else
    const int status = archive_read_open_filename(opened, path.c_str(), stream_block_size);
#endif
    opened.expect(status == ARCHIVE_OK);
  }

  void open_again_after_failure() {
    open();
    archive_entry* entry = nullptr;
    for (std::int64_t i = 0; i < members; ++i) archive_read_next_header(handle.value(), &entry);
    has_failed = false;
  }

  void verify_end() {
    constexpr std::int64_t end_mark_size = 512;
    const ArchiveHandle& reader = handle.value();
    if (!is_zip && !path.empty() &&
        archive_filter_bytes(reader, 0) - archive_read_header_position(reader) < end_mark_size)
      throw Damage{"it is cut short"};
    if (tar) read_to_end(*tar);
  }
};

ArchiveReader::ArchiveReader(const std::string& path) : state_(std::make_unique<State>()) {
  State& state = *state_;
  state.path = path;
  PeekedStream& start = state.peeked.emplace(state.file.emplace(path));
  const Wrapping wrapping = wrapping_of(start.start());
  state.is_zip = wrapping == Wrapping::zip;
  if (wrapping == Wrapping::gzip || wrapping == Wrapping::other_compression) {
    state.content = decompressed(start);
    state.tar = &state.prefetched.emplace(*state.content);
  }
  state.open();
}

ArchiveReader::ArchiveReader(ByteStream& tar) : state_(std::make_unique<State>()) {
  state_->tar = &tar;
  state_->open();
}

ArchiveReader::~ArchiveReader() = default;

std::optional<ArchiveMember> ArchiveReader::next_member() {
  State& state = *state_;
  if (state.has_failed && state.is_zip) state.open_again_after_failure();
  archive_entry* entry = nullptr;
  const int status = archive_read_next_header(state.handle.value(), &entry);
  if (status == ARCHIVE_EOF) {
    state.verify_end();
    return {};
  }
  state.handle.value().expect(!state.has_failed &&
                              (status == ARCHIVE_OK || status == ARCHIVE_WARN));
  ++state.members;
  return member_of(entry);
}

string_view ArchiveReader::next() {
  state_->has_failed = true;
  const string_view block = state_->handle.value().read_block();
  state_->has_failed = false;
  return block;
}

}  // namespace gpuprobe::packages
