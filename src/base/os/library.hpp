#pragma once

#include "base/text.hpp"

namespace gpuprobe::base {

/// A shared library, loaded through the system's loader. It is never unloaded: drivers leave
/// threads and exit handlers behind. On Windows a bare name is taken from the system folder only.
class SharedLibrary {
 public:
  explicit SharedLibrary(const std::string& name);
  /// The library if this process has loaded it already.
  static SharedLibrary already_loaded(const std::string& name);

  explicit operator bool() const { return handle_ != nullptr; }
  /// The loader's reason, when loading failed.
  [[nodiscard]] const std::string& error() const { return error_; }
  /// Null when the library lacks the symbol.
  [[nodiscard]] void* symbol(const char* name) const;
  /// The file that defines `symbol_name`, as the loader found it.
  [[nodiscard]] std::string path(const char* symbol_name) const;

 private:
  SharedLibrary() = default;
  void* handle_ = nullptr;
  std::string error_;
};

}  // namespace gpuprobe::base
