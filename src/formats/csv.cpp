#include "formats/csv.hpp"

namespace gpuprobe::formats {

std::optional<Strings> split_csv_row(string_view line, char delimiter) {
  Strings cells;
  std::string cell;
  bool quoted = false;
  for (std::size_t i = 0; i < line.size(); ++i) {
    const char c = line[i];
    if (c == '"' && quoted && line.substr(i + 1, 1) == "\"") {
      cell += line[++i];
    } else if (c == '"' && (quoted || trim(cell).empty())) {
      quoted = !quoted;
    } else if (c == delimiter && !quoted) {
      cells.emplace_back(trim(cell));
      cell.clear();
    } else {
      cell += c;
    }
  }
  cells.emplace_back(trim(cell));
  return quoted ? std::nullopt : std::optional(std::move(cells));
}

}  // namespace gpuprobe::formats
