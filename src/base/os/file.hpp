// Files and folders. Paths are UTF-8, and the ones that we build use '/' on every system.
#pragma once

#include "base/path.hpp"
#include "base/text.hpp"

namespace gpuprobe::base {

enum class FileType { missing, file, directory, other };

/// Follows links, so a dangling one is missing.
FileType file_type(const std::string& path);
bool is_file(const std::string& path);
bool is_directory(const std::string& path);
bool exists(const std::string& path);
bool is_executable(const std::string& path);

struct FileStatus {
  std::int64_t size = 0;
  std::int64_t modified = 0;  ///< Nanoseconds since 1970.
  std::int64_t changed = 0;   ///< The same, but on POSIX no program can set it back.
  std::string identity;       ///< Differs for another file that has the same size and time.
};

/// Follows links. Empty when there is no such file or folder.
std::optional<FileStatus> file_status(const std::string& path);
/// A text that changes whenever the file is written, replaced, created or removed.
std::string file_stamp(const std::string& path);

/// Reads at most `limit` bytes. On failure, returns false and leaves the reason in `content`.
bool read_file(const std::string& path, std::size_t limit, std::string& content);
/// The first MiB of a regular file, trimmed; empty when it cannot be read.
std::string read_text(const std::string& path);
/// Replaces the file in one step, and only if its content differs. Throws Error.
void write_file(const std::string& path, string_view content);

/// Makes a folder that only this user can enter. False when it exists already, or cannot be made.
bool make_private_folder(const std::string& path);
/// Whether it is a folder, and no link, in which this user and nobody else can write. On Windows,
/// any folder is: it inherits the rights of the profile that it is in.
bool is_private_folder(const std::string& path);
/// Removes a file or an empty folder, if it can.
void remove_path(const std::string& path);

/// Sorted names that start with `prefix`, without "." and "..". Empty when the folder cannot be
/// read, with `error` set.
Strings list_directory(const std::string& path, std::string* error = nullptr,
                       string_view prefix = {});
/// Absolute and without links; `path` itself when it does not exist.
std::string real_path(const std::string& path);
/// Where a link points; empty when it is none.
std::string link_target(const std::string& path);

enum class Access { missing, denied, broken, granted };
/// Opens a device node for reading and writing, and closes it again.
Access try_device(const std::string& path);

/// Adds the paths below `folder` that match `pattern`, whose parts may each hold one '*'.
void add_matches(Strings& found, const std::string& folder, string_view pattern);

}  // namespace gpuprobe::base
