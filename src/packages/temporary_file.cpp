#include "packages/temporary_file.hpp"

#ifdef __linux__
#include <fcntl.h>
#include <unistd.h>
#endif

#include <filesystem>

#include "base/finding.hpp"
#include "base/os/environment.hpp"

namespace gpuprobe::packages {

TemporaryFile::TemporaryFile() : folder_(std::in_place), path_(folder_->path("copy")) {
  writer_.open(std::filesystem::u8path(path_), std::ios::binary);
#ifdef __linux__
  descriptor_ = open(path_.c_str(), O_RDONLY | O_CLOEXEC);
  path_ = format("/proc/self/fd/{}", {descriptor_});
  folder_.reset();
#endif
}

TemporaryFile::~TemporaryFile() {
#ifdef __linux__
  close(descriptor_);
#endif
}

void TemporaryFile::write(std::uint64_t offset, string_view bytes) {
  writer_.seekp(static_cast<std::streamoff>(offset));
  if (!(writer_ << bytes).flush())
    reject(Code::write_failed, format("cannot write a temporary copy in {}", {temporary_folder()}),
           "Set TMPDIR to a folder with room for the archive's largest files.");
}

}  // namespace gpuprobe::packages
