// How the executable writes: data to stdout, everything else to stderr.
#pragma once

#include <cstdio>

#include "base/finding.hpp"
#include "cli/module.hpp"

namespace gpuprobe::cli {

/// exit_status() for an answer about the machine, whose bad settings are a "no" like any other
/// fault.
ExitStatus machine_status(bool ok, const Findings& findings);

/// Writes and flushes. Ends the program quietly, and not with 0, when the reader has gone; throws
/// Error otherwise.
void print(string_view text, std::FILE* stream = stdout);

enum class Colour { none, bold, dim, good, warning, bad };

/// `text` in a colour if `stream` is a terminal and NO_COLOR is not set.
std::string paint(string_view text, Colour colour, std::FILE* stream = stdout);

void print_findings(const Findings& findings, std::FILE* stream = stderr);

/// The columns that valid UTF-8 takes at a terminal.
std::size_t display_width(string_view text);
/// At most `width` columns of `text`.
std::string clip(string_view text, std::size_t width);

/// The terminal's, or else what COLUMNS says. Without either there is no limit.
std::size_t output_width(std::FILE* stream = stdout);
/// Breaks long lines between words, and indents what follows a break.
std::string wrap(string_view text, std::size_t width, std::size_t indentation = 4);
enum class Keep { start, end };
/// At most `width` columns of `text`, with dots for what is left out.
std::string shorten(string_view text, std::size_t width, Keep keep);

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
  [[nodiscard]] std::size_t width() const;
  /// Shortens a column until the table is `total` wide, but not below `least`.
  void narrow(std::size_t column, std::size_t total, std::size_t least, Keep keep);
  /// Takes a column out if the table is wider than `total`.
  void drop(string_view title, std::size_t total);
  [[nodiscard]] std::string text(std::FILE* stream = stdout) const;

 private:
  [[nodiscard]] std::vector<std::size_t> column_widths() const;

  std::vector<Row> rows_;
  std::vector<bool> to_right_;
};

/// "-" for what is unknown.
std::string or_dash(string_view text);
/// "RTX 4090" for "NVIDIA GeForce RTX 4090", where room is short.
std::string short_gpu_name(string_view name);
std::string load_text(const Device& device);
std::string size_or_dash(const Number& bytes);

}  // namespace gpuprobe::cli
