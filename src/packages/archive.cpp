#include "packages/archive.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <clocale>
#include <filesystem>

#include "loader/bytes.hpp"

namespace gpuprobe::packages {

struct ArchiveReader::State {
  std::unique_ptr<archive, int (*)(archive*)> handle{archive_read_new(), archive_read_free};

  [[noreturn]] void fail() const {
    const char* reason = archive_error_string(handle.get());
    throw Damage{reason ? reason : "it is cut short"};
  }
};

ArchiveReader::ArchiveReader(const std::string& path) : state_(std::make_unique<State>()) {
  constexpr std::size_t block_size = 1U << 18U;
  std::setlocale(LC_CTYPE, "C.UTF-8");  // libarchive gives names in the locale's encoding.
  archive* const handle = state_->handle.get();
  archive_read_support_format_zip_seekable(handle);
  archive_read_support_format_tar(handle);
  archive_read_support_filter_gzip(handle);
  archive_read_support_filter_bzip2(handle);
  archive_read_support_filter_xz(handle);
  archive_read_support_filter_zstd(handle);
#ifdef _WIN32
  const int status =
      archive_read_open_filename_w(handle, std::filesystem::u8path(path).c_str(), block_size);
#else
  const int status = archive_read_open_filename(handle, path.c_str(), block_size);
#endif
  if (status != ARCHIVE_OK) state_->fail();
}

ArchiveReader::~ArchiveReader() = default;

std::optional<std::string> ArchiveReader::next() {
  for (archive_entry* entry = nullptr;;) {
    const int status = archive_read_next_header(state_->handle.get(), &entry);
    if (status == ARCHIVE_EOF) return {};
    if (status != ARCHIVE_OK && status != ARCHIVE_WARN) state_->fail();
    if (archive_entry_filetype(entry) != AE_IFREG || archive_entry_hardlink(entry)) continue;
    const char* name = archive_entry_pathname(entry);
    return name ? name + (starts_with(name, "./") ? 2 : 0) : "?";
  }
}

std::string ArchiveReader::read(std::size_t limit) {
  std::string bytes(limit, '\0');
  const la_ssize_t count = archive_read_data(state_->handle.get(), bytes.data(), limit);
  if (count < 0) state_->fail();
  bytes.resize(static_cast<std::size_t>(count));
  return bytes;
}

}  // namespace gpuprobe::packages
