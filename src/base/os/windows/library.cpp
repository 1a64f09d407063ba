#include "base/os/library.hpp"

#include "base/os/environment.hpp"
#include "base/os/file.hpp"
#include "base/os/windows/win32.hpp"

namespace gpuprobe::base {
namespace {

HMODULE load_from_path(std::string path) {
  for (char& c : path) c = c == '/' ? '\\' : c;
  return LoadLibraryExW(to_utf16(path).c_str(), nullptr, LOAD_WITH_ALTERED_SEARCH_PATH);
}

HMODULE load_module(const std::string& name) {
  if (file_name(name) != name) return load_from_path(real_path(name));
  // Neither the program's folder nor the current one may supply a driver.
  HMODULE module = LoadLibraryExW(to_utf16(name).c_str(), nullptr, LOAD_LIBRARY_SEARCH_SYSTEM32);
  if (module || name != "nvml.dll" || variable("ProgramW6432").empty()) return module;
  return load_from_path(variable("ProgramW6432") +
                        "/NVIDIA Corporation/NVSMI/nvml.dll");  // Older drivers.
}

}  // namespace

SharedLibrary::SharedLibrary(const std::string& name) {
  DWORD mode = 0;
  SetThreadErrorMode(SEM_FAILCRITICALERRORS, &mode);  // No dialog for a broken file.
  handle_ = load_module(name);
  if (!handle_) error_ = format("{}: {}", {name, last_error_text()});
  SetThreadErrorMode(mode, nullptr);
}

SharedLibrary SharedLibrary::already_loaded(const std::string& name) {
  SharedLibrary library;
  library.handle_ = GetModuleHandleW(to_utf16(name).c_str());
  return library;
}

void* SharedLibrary::symbol(const char* name) const {
  return handle_ ? reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(handle_), name))
                 : nullptr;
}

std::string SharedLibrary::path(const char* /*symbol_name*/) const {
  return handle_ ? module_file(static_cast<HMODULE>(handle_)) : std::string();
}

}  // namespace gpuprobe::base
