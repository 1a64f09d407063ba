#include "cli/output.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "base/os/environment.hpp"
#include "cli/terminal.hpp"

namespace gpuprobe::cli {
namespace {

// Combining marks take no column, and East Asian scripts and emoji take two.
std::size_t character_width(string_view character) {
  if (character.size() == 2) return character >= "\u0300" && character <= "\u036f" ? 0 : 1;
  const bool wide = character.size() == 4 || (character >= "\u2e80" && character <= "\ud7a3") ||
                    (character >= "\uff01" && character <= "\uff60");
  return wide ? 2 : 1;
}

string_view first_character(string_view text) {
  return text.substr(0, std::max<std::size_t>(utf8_length(text), 1));
}

}  // namespace

ExitStatus machine_status(bool ok, const Findings& findings) {
  const ExitStatus status = exit_status(ok, findings);
  return status == exit_bad_input ? exit_no : status;
}

void print(string_view text, std::FILE* stream) {
  if (text.empty()) return;
  const bool written =
      std::fwrite(text.data(), 1, text.size(), stream) == text.size() && std::fflush(stream) == 0;
  if (written || stream == stderr) return;
  if (errno == EPIPE) std::_Exit(exit_cannot_tell);
  reject(Code::write_failed, format("cannot write the output: {}", {std::strerror(errno)}),
         "Check where it goes, and that there is free space.");
}

std::string paint(string_view text, Colour colour, std::FILE* stream) {
  constexpr const char* codes[] = {"", "1", "2", "32", "33", "31"};
  const bool plain = colour == Colour::none || text.empty() || !variable("NO_COLOR").empty() ||
                     variable("TERM") == "dumb" || !is_terminal(stream);
  return plain ? std::string(text)
               : format("\033[{}m{}\033[0m", {codes[static_cast<int>(colour)], text});
}

std::size_t output_width(std::FILE* stream) {
  constexpr std::int64_t narrowest = 40;
  const Number columns =
      is_terminal(stream) ? Number(terminal_size().columns) : parse_number(variable("COLUMNS"));
  return columns ? static_cast<std::size_t>(std::max(*columns, narrowest)) : SIZE_MAX;
}

std::string wrap(string_view text, std::size_t width, std::size_t indentation) {
  const std::string indent(indentation, ' ');
  std::string out;
  for (std::size_t used = 0; !text.empty();) {
    const string_view word = text.substr(0, std::min(text.find_first_of(" \n", 1), text.size()));
    text.remove_prefix(word.size());
    if (word[0] == '\n') used = 0;
    const bool breaks =
        word[0] == ' ' && used > indent.size() && used + display_width(word) > width;
    const std::string piece =
        breaks ? format("\n{}{}", {indent, word.substr(1)}) : std::string(word);
    used = (breaks ? 0 : used) + display_width(piece) - (piece[0] == '\n' ? 1 : 0);
    out += piece;
  }
  return out;
}

void print_findings(const Findings& findings, std::FILE* stream) {
  constexpr Colour colours[] = {Colour::dim, Colour::warning, Colour::bad};
  for (const Finding& finding : findings) {
    const std::string text = wrap(finding_text(finding), output_width(stream));
    print(format("{} {}\n",
                 {paint(until(text, " "), colours[static_cast<int>(finding.severity)], stream),
                  after(text, " ")}),
          stream);
  }
}

std::size_t display_width(string_view text) {
  std::size_t width = 0;
  for (; !text.empty(); text.remove_prefix(first_character(text).size()))
    width += character_width(first_character(text));
  return width;
}

std::string clip(string_view text, std::size_t width) {
  std::string kept;
  for (std::size_t used = 0; !text.empty(); text.remove_prefix(first_character(text).size())) {
    used += character_width(first_character(text));
    if (used > width) break;
    kept += first_character(text);
  }
  return kept;
}

std::string shorten(string_view text, std::size_t width, Keep keep) {
  constexpr std::size_t dots = 3;
  if (display_width(text) <= width) return std::string(text);
  if (width <= dots) return clip(text, width);
  if (keep == Keep::start) return clip(text, width - dots) + "...";
  while (display_width(text) > width - dots) text.remove_prefix(first_character(text).size());
  return format("...{}", {text});
}

Table::Table(const Strings& titles) {
  Row row;
  for (const std::string& title : titles) {
    to_right_.push_back(starts_with(title, ">"));
    row.emplace_back(title.substr(to_right_.back() ? 1 : 0), Colour::bold);
  }
  add(row);
}

std::vector<std::size_t> Table::column_widths() const {
  std::vector<std::size_t> widths;
  for (const Row& row : rows_) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i)
      widths[i] = std::max(widths[i], display_width(row[i].text));
  }
  return widths;
}

std::size_t Table::width() const {
  std::size_t sum = 0;
  for (const std::size_t column : column_widths()) sum += column + (sum > 0 ? 2 : 0);
  return sum;
}

void Table::narrow(std::size_t column, std::size_t total, std::size_t least, Keep keep) {
  const std::vector<std::size_t> widths = column_widths();
  if (width() <= total || column >= widths.size()) return;
  const std::size_t room =
      std::max(widths[column] - std::min(widths[column], width() - total), least);
  for (Row& row : rows_) {
    if (column < row.size()) row[column].text = shorten(row[column].text, room, keep);
  }
}

void Table::drop(string_view title, std::size_t total) {
  const Row& titles = rows_.at(0);
  const auto place = std::find_if(titles.begin(), titles.end(),
                                  [title](const Cell& cell) { return cell.text == title; });
  if (width() <= total || place == titles.end()) return;
  const std::ptrdiff_t column = place - titles.begin();
  for (Row& row : rows_) row.erase(row.begin() + column);
  to_right_.erase(to_right_.begin() + column);
}

std::string Table::text(std::FILE* stream) const {
  const std::vector<std::size_t> widths = column_widths();
  std::string out;
  for (const Row& row : rows_) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - display_width(row[i].text), ' ');
      const std::string cell = paint(row[i].text, row[i].colour, stream);
      line += (i < to_right_.size() && to_right_[i] ? padding + cell : cell + padding) + "  ";
    }
    out += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  return out;
}

std::string or_dash(string_view text) { return std::string(text.empty() ? "-" : text); }

std::string short_gpu_name(string_view name) {
  for (const string_view brand : {"NVIDIA ", "GeForce ", "AMD ", "Instinct ", "Radeon "}) {
    if (starts_with(name, brand)) name.remove_prefix(brand.size());
  }
  return std::string(name);
}

std::string load_text(const Device& device) {
  return device.utilization ? format("{}%", {*device.utilization}) : "-";
}

std::string size_or_dash(const Number& bytes) { return bytes ? size_text(*bytes) : "-"; }

}  // namespace gpuprobe::cli
