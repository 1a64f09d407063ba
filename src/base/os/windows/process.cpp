#include "base/os/process.hpp"

#include <cstdio>
#include <cstdlib>

#include "base/finding.hpp"
#include "base/os/windows/win32.hpp"

// This comes after windows.h, which it needs.
#include <tlhelp32.h>

namespace gpuprobe::base {
namespace {

bool find_process(std::int64_t process, PROCESSENTRY32W& entry) {
  HANDLE snapshot = CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0);
  entry.dwSize = sizeof entry;
  BOOL listed = Process32FirstW(snapshot, &entry);
  while (listed && entry.th32ProcessID != process) listed = Process32NextW(snapshot, &entry);
  CloseHandle(snapshot);
  return listed != 0;
}

}  // namespace

std::string module_path(const void* address) {
  HMODULE module = nullptr;
  if (address)
    GetModuleHandleExW(
        GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
        static_cast<LPCWSTR>(address), &module);
  return module_file(module);
}

Strings loaded_libraries() {
  HANDLE snapshot = CreateToolhelp32Snapshot(TH32CS_SNAPMODULE, 0);
  MODULEENTRY32W entry{};
  entry.dwSize = sizeof entry;
  Strings paths;
  for (BOOL listed = Module32FirstW(snapshot, &entry); listed;
       listed = Module32NextW(snapshot, &entry)) {
    if (entry.hModule != GetModuleHandleW(nullptr)) paths.push_back(module_file(entry.hModule));
  }
  CloseHandle(snapshot);
  return paths;
}

Number parent_process_id(std::int64_t process) {
  PROCESSENTRY32W entry{};
  return find_process(process, entry) ? Number(entry.th32ParentProcessID) : Number();
}

std::string process_name(std::int64_t process) {
  PROCESSENTRY32W entry{};
  return find_process(process, entry) ? to_utf8(entry.szExeFile) : std::string();
}

ProcessFacts describe_process(std::int64_t /*process*/) { return {}; }

void set_environment(const char* name, const std::string& value) {
  SetEnvironmentVariableW(to_utf16(name).c_str(), to_utf16(value).c_str());
}

void replace_process(const Strings& command) {
  std::fflush(nullptr);
  HANDLE program = start_program(command, nullptr);
  if (!program)
    reject(Code::bad_input, format("cannot run {}: {}", {command[0], last_error_text()}),
           "Check its name and permissions.");
  DWORD status = 1;
  WaitForSingleObject(program, INFINITE);
  GetExitCodeProcess(program, &status);
  std::_Exit(static_cast<int>(status));
}

std::string local_timestamp() {
  SYSTEMTIME now{};
  GetLocalTime(&now);
  char text[64];
  std::snprintf(text, sizeof text, "%04d/%02d/%02d %02d:%02d:%02d.%03d", now.wYear, now.wMonth,
                now.wDay, now.wHour, now.wMinute, now.wSecond, now.wMilliseconds);
  return text;
}

}  // namespace gpuprobe::base
