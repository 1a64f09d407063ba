#include "base/os/file.hpp"

#include <set>

#include "base/finding.hpp"
#include "base/os/windows/win32.hpp"

namespace gpuprobe::base {

FileType file_type(const std::string& path) {
  HANDLE file = open_existing(path, 0);
  if (file == INVALID_HANDLE_VALUE) return FileType::missing;
  BY_HANDLE_FILE_INFORMATION facts{};
  const bool on_disk =
      GetFileType(file) == FILE_TYPE_DISK && GetFileInformationByHandle(file, &facts);
  CloseHandle(file);
  return !on_disk                                            ? FileType::other
         : facts.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? FileType::directory
                                                             : FileType::file;
}

bool is_executable(const std::string& path) { return is_file(path); }

std::optional<FileStatus> file_status(const std::string& path) {
  HANDLE file = open_existing(path, 0);
  if (file == INVALID_HANDLE_VALUE) return {};
  BY_HANDLE_FILE_INFORMATION facts{};
  const bool known = GetFileInformationByHandle(file, &facts) != 0;
  CloseHandle(file);
  if (!known) return {};
  const auto wide = [](DWORD high, DWORD low) { return std::int64_t{high} << 32U | low; };
  constexpr std::int64_t ticks_before_1970 = 116444736000000000;  // A tick is 100 ns.
  const std::int64_t ticks =
      wide(facts.ftLastWriteTime.dwHighDateTime, facts.ftLastWriteTime.dwLowDateTime);
  const std::int64_t written = (ticks - ticks_before_1970) * 100;
  return FileStatus{wide(facts.nFileSizeHigh, facts.nFileSizeLow), written, written,
                    format("{}:{}", {facts.nFileIndexHigh, facts.nFileIndexLow})};
}

// The folders that hold a user's caches and temporary files are private already.
bool make_private_folder(const std::string& path) {
  return CreateDirectoryW(to_utf16(path).c_str(), nullptr) != 0;
}

bool is_private_folder(const std::string& path) { return is_directory(path); }

void remove_path(const std::string& path) {
  if (!DeleteFileW(to_utf16(path).c_str())) RemoveDirectoryW(to_utf16(path).c_str());
}

bool read_file(const std::string& path, std::size_t limit, std::string& content) {
  content.clear();
  HANDLE file = open_existing(path, GENERIC_READ);
  bool failed = file == INVALID_HANDLE_VALUE;
  for (DWORD size = 1; !failed && size > 0 && content.size() < limit;) {
    char block[16384];
    const std::size_t room = limit - content.size();
    failed = !ReadFile(file, block, static_cast<DWORD>(room < sizeof block ? room : sizeof block),
                       &size, nullptr) &&
             GetLastError() != ERROR_BROKEN_PIPE;
    content.append(block, size);
  }
  if (failed) content = last_error_text();
  if (file != INVALID_HANDLE_VALUE) CloseHandle(file);
  return !failed;
}

void write_file(const std::string& path, string_view content) {
  std::string present;
  if (read_file(path, content.size() + 1, present) && present == content) return;
  const std::string target = real_path(path);
  const std::wstring draft = to_utf16(format("{}.{}.tmp", {target, GetCurrentProcessId()}));
  HANDLE file = CreateFileW(draft.c_str(), GENERIC_WRITE, 0, nullptr, CREATE_ALWAYS,
                            FILE_ATTRIBUTE_NORMAL, nullptr);
  DWORD size = 0;
  std::string error;
  if (file == INVALID_HANDLE_VALUE ||
      !WriteFile(file, content.data(), static_cast<DWORD>(content.size()), &size, nullptr))
    error = last_error_text();
  if (file != INVALID_HANDLE_VALUE) CloseHandle(file);
  if (error.empty() &&
      MoveFileExW(draft.c_str(), to_utf16(target).c_str(), MOVEFILE_REPLACE_EXISTING))
    return;
  if (error.empty()) error = last_error_text();
  DeleteFileW(draft.c_str());
  reject(Code::write_failed, format("cannot write {}: {}", {path, error}),
         "Check that the folder exists, is writable and has free space.");
}

Strings list_directory(const std::string& path, std::string* error, string_view prefix) {
  WIN32_FIND_DATAW entry{};
  HANDLE search =
      FindFirstFileW(to_utf16(join_path(path, format("{}*", {prefix}))).c_str(), &entry);
  if (search == INVALID_HANDLE_VALUE) {
    if (error) *error = last_error_text();
    return {};
  }
  std::set<std::string> names;
  do names.insert(to_utf8(entry.cFileName));
  while (FindNextFileW(search, &entry));
  FindClose(search);
  names.erase(".");
  names.erase("..");
  return {names.begin(), names.end()};
}

std::string real_path(const std::string& path) {
  HANDLE file = open_existing(path, 0);
  if (file == INVALID_HANDLE_VALUE) return path;
  const std::string real = with_slashes(read_utf16([file](wchar_t* buffer, DWORD size) {
    return GetFinalPathNameByHandleW(file, buffer, size, 0);
  }));
  CloseHandle(file);
  if (starts_with(real, "//?/UNC/")) return "/" + real.substr(7);
  return starts_with(real, "//?/") ? real.substr(4) : path;
}

// These two serve Linux's /sys and /dev.
std::string link_target(const std::string& /*path*/) { return {}; }
Access try_device(const std::string& /*path*/) { return Access::missing; }

}  // namespace gpuprobe::base
