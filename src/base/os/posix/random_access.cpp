#include "base/os/random_access.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "base/finding.hpp"
#include "base/os/mounted_system.hpp"

namespace gpuprobe::base {

RandomAccessFile::RandomAccessFile(const std::string& path) {
  const MountedSystem::Entry entry =
      mounted_system ? mounted_system->find(path) : MountedSystem::Entry();
  if (entry.type == FileType::file && entry.content) {
    content_ = entry.content;
    size_ = content_->size();
    return;
  }
  const int descriptor =
      open((mounted_system ? entry.on_disk : path).c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  struct stat status {};
  const char* problem = descriptor < 0 || fstat(descriptor, &status) != 0 ? std::strerror(errno)
                        : !S_ISREG(status.st_mode) ? "it is not a regular file"
                                                   : nullptr;
  if (problem) {
    if (descriptor >= 0) close(descriptor);
    reject(Code::bad_input, format("cannot read {}: {}", {path, problem}),
           "Check the path and its permissions.");
  }
  handle_ = descriptor;
  size_ = static_cast<std::uint64_t>(status.st_size);
}

RandomAccessFile::~RandomAccessFile() {
  if (!content_) close(static_cast<int>(handle_));
}

bool RandomAccessFile::read(std::uint64_t offset, char* out, std::size_t count) const {
  if (content_) return content_->read(offset, out, count);
  for (std::size_t done = 0; done < count;) {
    const ssize_t size = pread(static_cast<int>(handle_), out + done, count - done,
                               static_cast<off_t>(offset + done));
    if (size == 0 || (size < 0 && errno != EINTR)) return false;
    if (size > 0) done += static_cast<std::size_t>(size);
  }
  return true;
}

}  // namespace gpuprobe::base
