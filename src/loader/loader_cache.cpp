#include "loader/loader_cache.hpp"

#include "loader/bytes.hpp"

namespace gpuprobe::loader {

Strings paths_in_loader_cache(string_view cache, string_view name) {
  constexpr std::uint64_t count_field = 20;
  constexpr std::uint64_t first_entry = 48;
  constexpr std::uint64_t entry_size = 24;
  constexpr std::uint64_t name_field = 4;
  constexpr std::uint64_t path_field = 8;
  // Up to glibc 2.31, an older format comes first.
  const std::size_t header = cache.find("glibc-ld.so.cache1.1");
  if (header == string_view::npos) return {};
  ByteSource source(cache.substr(header));
  const Bytes bytes(source);
  Strings paths;
  try {
    for (std::uint64_t i = 0, count = bytes.number(count_field, 4); i < count; ++i) {
      const Bytes entry = bytes.slice(first_entry + i * entry_size, entry_size);
      if (bytes.view_to_nul(entry.number(name_field, 4)) == name)
        paths.emplace_back(bytes.view_to_nul(entry.number(path_field, 4)));
    }
  } catch (const Damage&) {
    return {};
  }
  return paths;
}

}  // namespace gpuprobe::loader
