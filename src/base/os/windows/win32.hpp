// Windows' header, and its text: UTF-16 there, UTF-8 everywhere else.
#pragma once

#ifndef NOMINMAX
#define NOMINMAX
#endif
#ifndef WIN32_LEAN_AND_MEAN
#define WIN32_LEAN_AND_MEAN
#endif
#include <windows.h>

#include "base/text.hpp"

namespace gpuprobe::base {

inline std::wstring to_utf16(string_view text) {
  std::wstring wide(text.size(), L'\0');
  const int size = static_cast<int>(text.size());
  wide.resize(static_cast<std::size_t>(
      MultiByteToWideChar(CP_UTF8, 0, text.data(), size, wide.data(), size)));
  return wide;
}

inline std::string to_utf8(std::wstring_view wide) {
  std::string text(wide.size() * 3, '\0');
  text.resize(static_cast<std::size_t>(
      WideCharToMultiByte(CP_UTF8, 0, wide.data(), static_cast<int>(wide.size()), text.data(),
                          static_cast<int>(text.size()), nullptr, nullptr)));
  return text;
}

/// The text that `fill(buffer, size)` writes, which returns its length, or more than fits.
template <class Fill>
std::string read_utf16(Fill fill) {
  constexpr DWORD longest = 32768;
  std::wstring wide(longest, L'\0');
  const DWORD size = fill(wide.data(), longest);
  return size < longest ? to_utf8({wide.data(), size}) : std::string();
}

inline std::string with_slashes(std::string path) {
  for (char& c : path) c = c == '\\' ? '/' : c;
  return path;
}

inline std::string last_error_text() {
  const DWORD code = GetLastError();
  const std::string text = read_utf16([code](wchar_t* buffer, DWORD size) {
    return FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, nullptr, code,
                          0, buffer, size, nullptr);
  });
  return text.empty() ? format("error {}", {code}) : std::string(trim(text));
}

inline std::string module_file(HMODULE module) {
  return with_slashes(read_utf16(
      [module](wchar_t* buffer, DWORD size) { return GetModuleFileNameW(module, buffer, size); }));
}

/// Opens a file or folder that exists, without keeping others from it.
inline HANDLE open_existing(const std::string& path, DWORD access) {
  return CreateFileW(to_utf16(path).c_str(), access,
                     FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr, OPEN_EXISTING,
                     FILE_FLAG_BACKUP_SEMANTICS, nullptr);
}

/// Starts a program. With an `output`, that takes its stdout and stderr; otherwise it shares ours.
/// Null on failure.
HANDLE start_program(const Strings& command, HANDLE output);

}  // namespace gpuprobe::base
