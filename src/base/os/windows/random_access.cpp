#include "base/os/random_access.hpp"

#include "base/finding.hpp"
#include "base/os/windows/win32.hpp"

namespace gpuprobe::base {

RandomAccessFile::RandomAccessFile(const std::string& path) {
  HANDLE file = open_existing(path, GENERIC_READ);
  LARGE_INTEGER size{};
  if (file == INVALID_HANDLE_VALUE || GetFileType(file) != FILE_TYPE_DISK ||
      !GetFileSizeEx(file, &size)) {
    const std::string problem =
        file == INVALID_HANDLE_VALUE ? last_error_text() : "it is not a regular file";
    if (file != INVALID_HANDLE_VALUE) CloseHandle(file);
    reject(Code::bad_input, format("cannot read {}: {}", {path, problem}),
           "Check the path and its permissions.");
  }
  handle_ = reinterpret_cast<std::intptr_t>(file);
  size_ = static_cast<std::uint64_t>(size.QuadPart);
}

RandomAccessFile::~RandomAccessFile() {
  if (!content_) CloseHandle(reinterpret_cast<HANDLE>(handle_));
}

bool RandomAccessFile::read(std::uint64_t offset, char* out, std::size_t count) const {
  if (content_) return content_->read(offset, out, count);
  OVERLAPPED place{};
  place.Offset = static_cast<DWORD>(offset);
  place.OffsetHigh = static_cast<DWORD>(offset >> 32U);
  DWORD size = 0;
  return ReadFile(reinterpret_cast<HANDLE>(handle_), out, static_cast<DWORD>(count), &size,
                  &place) &&
         size == count;
}

}  // namespace gpuprobe::base
