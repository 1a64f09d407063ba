#include "loader/loader_cache.hpp"

#include <cstdint>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  gpuprobe::loader::paths_in_loader_cache({reinterpret_cast<const char*>(data), size}, "libk.so");
  return 0;
}
