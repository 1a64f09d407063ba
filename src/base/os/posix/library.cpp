#include "base/os/library.hpp"

#include <dlfcn.h>

#include "base/os/file.hpp"

namespace gpuprobe::base {

SharedLibrary::SharedLibrary(const std::string& name)
    : handle_(dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL)) {
  const char* reason = handle_ ? nullptr : dlerror();
  if (reason) error_ = reason;
}

SharedLibrary SharedLibrary::already_loaded(const std::string& name) {
  SharedLibrary library;
  // The kernel's list is asked first. Another thread may fork at any time, and its child must not
  // inherit a lock that the loader, or a sanitizer around it, holds for us.
  std::string mapped;
  if (read_file("/proc/self/maps", SIZE_MAX, mapped) &&
      !contains(mapped, format("/{}.", {until(name, ".")})))
    return library;
  library.handle_ = dlopen(name.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  return library;
}

void* SharedLibrary::symbol(const char* name) const {
  return handle_ ? dlsym(handle_, name) : nullptr;
}

std::string SharedLibrary::path(const char* symbol_name) const {
  Dl_info info{};
  const void* address = symbol(symbol_name);
  return address && dladdr(address, &info) && info.dli_fname ? info.dli_fname : "";
}

}  // namespace gpuprobe::base
