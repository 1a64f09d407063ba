#include "base/os/file.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "base/finding.hpp"
#include "base/os/mounted_system.hpp"
#include "base/os/posix/descriptor.hpp"

namespace gpuprobe::base {

FileType file_type(const std::string& path) {
  if (mounted_system) return mounted_system->find(path).type;
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return FileType::missing;
  if (S_ISDIR(status.st_mode)) return FileType::directory;
  return S_ISREG(status.st_mode) ? FileType::file : FileType::other;
}

bool is_executable(const std::string& path) {
  return is_file(path) && (mounted_system ? mounted_system->find(path).is_executable
                                          : access(path.c_str(), X_OK) == 0);
}

std::optional<FileStatus> file_status(const std::string& path) {
  if (mounted_system)
    return exists(path) ? std::optional(FileStatus{mounted_system->find(path).size, 0, 0, {}})
                        : std::nullopt;
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return {};
  const auto nanoseconds = [](const timespec& time) {
    return std::int64_t{time.tv_sec} * 1000000000 + time.tv_nsec;
  };
#ifdef __APPLE__
  const timespec modified = status.st_mtimespec;
  const timespec changed = status.st_ctimespec;
#else
  const timespec modified = status.st_mtim;
  const timespec changed = status.st_ctim;
#endif
  return FileStatus{status.st_size, nanoseconds(modified), nanoseconds(changed),
                    format("{}:{}", {status.st_ino, nanoseconds(changed)})};
}

bool read_file(const std::string& path, std::size_t limit, std::string& content) {
  content.clear();
  const MountedSystem::Entry entry =
      mounted_system ? mounted_system->find(path) : MountedSystem::Entry();
  if (entry.type == FileType::file && entry.content) {
    content.resize(std::min<std::uint64_t>(limit, entry.content->size()));
    return entry.content->read(0, content.data(), content.size());
  }
  // Opening without blocking gets past a pipe that has no writer; reading then waits for one's
  // data.
  const int descriptor =
      open((mounted_system ? entry.on_disk : path).c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  bool failed = descriptor < 0 || fcntl(descriptor, F_SETFL, 0) != 0;
  while (!failed && content.size() < limit) {
    char block[16384];
    const std::size_t room = limit - content.size();
    const ssize_t size = read(descriptor, block, std::min(room, sizeof block));
    if (size == 0) break;
    if (size > 0) content.append(block, static_cast<std::size_t>(size));
    failed = size < 0 && errno != EINTR;
  }
  if (failed) content = std::strerror(errno);
  if (descriptor >= 0) close(descriptor);
  return !failed;
}

void write_file(const std::string& path, string_view content) {
  // /dev/stdout must be neither renamed over nor emptied, even when it leads to a file.
  const bool special = file_type(path) == FileType::other || starts_with(path, "/dev/std") ||
                       starts_with(path, "/dev/fd/") || starts_with(path, "/proc/");
  std::string present;
  if (!special && read_file(path, content.size() + 1, present) && present == content) return;
  const std::string target = real_path(path);
  const std::string draft = special ? path : format("{}.{}.tmp", {target, getpid()});
  // Opened anew, it would get a position of its own, and the next writer would overwrite ours.
  const std::int64_t inherited = path == "/dev/stdout"   ? STDOUT_FILENO
                                 : path == "/dev/stderr" ? STDERR_FILENO
                                 : starts_with(path, "/dev/fd/")
                                     ? parse_number(after(path, "/fd/")).value_or(-1)
                                     : -1;
  const int descriptor =
      inherited >= 0 ? dup(static_cast<int>(inherited))
                     : open(draft.c_str(),
                            O_WRONLY | O_CLOEXEC | (special ? O_APPEND : O_CREAT | O_TRUNC), 0666);
  int error = descriptor >= 0 && write_all(descriptor, content) ? 0 : errno;
  if (descriptor >= 0 && close(descriptor) != 0 && !error) error = errno;
  if (!error && !special && std::rename(draft.c_str(), target.c_str()) != 0) error = errno;
  if (!error) return;
  if (!special) unlink(draft.c_str());
  reject(Code::write_failed, format("cannot write {}: {}", {path, std::strerror(error)}),
         "Check that the folder exists, is writable and has free space.");
}

Strings list_directory(const std::string& path, std::string* error, string_view prefix) {
  if (mounted_system) return mounted_system->names_in(path, prefix);
  DIR* folder = opendir(path.c_str());
  if (!folder) {
    if (error) *error = std::strerror(errno);
    return {};
  }
  Strings found;
  while (const dirent* entry = readdir(folder)) {
    const string_view name = entry->d_name;
    if (starts_with(name, prefix) && name != "." && name != "..") found.emplace_back(name);
  }
  closedir(folder);
  std::sort(found.begin(), found.end());
  return found;
}

bool make_private_folder(const std::string& path) { return mkdir(path.c_str(), S_IRWXU) == 0; }

bool is_private_folder(const std::string& path) {
  struct stat status {};
  return lstat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode) &&
         status.st_uid == geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0 &&
         access(path.c_str(), W_OK) == 0;
}

void remove_path(const std::string& path) { std::remove(path.c_str()); }

std::string real_path(const std::string& path) {
  if (mounted_system) {
    const MountedSystem::Entry entry = mounted_system->find(path);
    return entry.type == FileType::missing ? path : entry.real_path;
  }
  char resolved[PATH_MAX];
  return realpath(path.c_str(), resolved) ? resolved : path;
}

std::string link_target(const std::string& path) {
  if (mounted_system) return mounted_system->link_target(path);
  char target[PATH_MAX];
  const ssize_t size = readlink(path.c_str(), target, sizeof target);
  return {target, size < 0 ? 0 : static_cast<std::size_t>(size)};
}

Access try_device(const std::string& path) {
  const int descriptor = open(path.c_str(), O_RDWR | O_CLOEXEC | O_NONBLOCK);
  if (descriptor >= 0) {
    close(descriptor);
    return Access::granted;
  }
  if (errno == ENOENT || errno == ENOTDIR) return Access::missing;
  return errno == EACCES || errno == EPERM ? Access::denied : Access::broken;
}

}  // namespace gpuprobe::base
