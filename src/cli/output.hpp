// How the executable writes: data to stdout, everything else to stderr.
#pragma once

#include <cstdio>

#include "model/finding.hpp"

namespace gpuprobe::detail {

/// exit_status() for an answer about the machine, whose bad settings are a "no" like any other
/// fault.
int machine_status(bool ok, const Findings& findings);

/// Writes and flushes. Ends the program quietly when the reader has gone; throws Error otherwise.
void print(string_view text, std::FILE* stream = stdout);

enum class Colour { none, bold, dim, good, warning, bad };

/// `text` in a colour if `stream` is a terminal and NO_COLOR is not set.
std::string paint(string_view text, Colour colour, std::FILE* stream = stdout);

void print_findings(const Findings& findings, std::FILE* stream = stderr);

/// The columns that valid UTF-8 takes at a terminal.
std::size_t display_width(string_view text);
/// At most `width` columns of `text`.
std::string clip(string_view text, std::size_t width);

/// Aligned columns. Cells may hold foreign text.
class Table {
 public:
  struct Cell {
    Cell(string_view content, Colour shade = Colour::none)
        : text(printable(content)), colour(shade) {}
    Cell(const std::string& content) : Cell(string_view(content)) {}
    Cell(const char* content) : Cell(string_view(content)) {}
    std::string text;
    Colour colour;
  };
  using Row = std::vector<Cell>;

  Table() = default;
  /// A title that starts with '>' aligns its column to the right.
  explicit Table(const Strings& titles);
  void add(Row row) { rows_.push_back(std::move(row)); }
  [[nodiscard]] std::string text(std::FILE* stream = stdout) const;

 private:
  std::vector<Row> rows_;
  std::vector<bool> to_right_;
};

/// "-" for what is unknown.
std::string or_dash(string_view text);
std::string load_text(const Device& device);
std::string size_or_dash(const Number& bytes);

}  // namespace gpuprobe::detail
