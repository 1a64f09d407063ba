#include "formats/spelling.hpp"

#include <algorithm>

namespace gpuprobe::formats {

std::size_t edit_distance(string_view a, string_view b) {
  const auto digit_for = [](char c) { return c == 'o' ? '0' : c == 'l' || c == 'i' ? '1' : c; };
  std::vector<std::size_t> row(b.size() + 1);
  for (std::size_t j = 0; j <= b.size(); ++j) row[j] = 2 * j;
  for (const char c : a) {
    std::size_t diagonal = row[0];
    row[0] += 2;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replace = diagonal + (c == b[j - 1]                         ? 0
                                              : digit_for(c) == digit_for(b[j - 1]) ? 1
                                                                                    : 2);
      diagonal = row[j];
      row[j] = std::min(replace, std::min(row[j], row[j - 1]) + 2);
    }
  }
  return row[b.size()];
}

}  // namespace gpuprobe::formats
