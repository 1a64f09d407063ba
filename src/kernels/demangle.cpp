#include "kernels/demangle.hpp"

#include <cstdlib>
#include <memory>

#ifndef _MSC_VER
#include <cxxabi.h>
#endif

namespace gpuprobe::kernels {

std::string demangle(const std::string& symbol) {
#ifndef _MSC_VER  // Microsoft's library does not know the scheme that device code uses.
  // In relocatable code, nvcc puts its file's name before the symbol of a static kernel.
  const std::size_t start = starts_with(symbol, "__nv_static_") ? symbol.find("__Z") + 1 : 0;
  if (symbol.compare(start, 2, "_Z") != 0) return symbol;
  const std::unique_ptr<char, void (*)(void*)> name(
      abi::__cxa_demangle(symbol.c_str() + start, nullptr, nullptr, nullptr), std::free);
  if (name) return name.get();
#endif
  return symbol;
}

}  // namespace gpuprobe::kernels
