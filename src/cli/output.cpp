#include "cli/output.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "os/environment.hpp"
#include "os/terminal.hpp"

namespace gpuprobe::detail {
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

int machine_status(bool ok, const Findings& findings) {
  const int status = exit_status(ok, findings);
  return status == exit_bad_input ? exit_no : status;
}

void print(string_view text, std::FILE* stream) {
  if (text.empty()) return;
  const bool written =
      std::fwrite(text.data(), 1, text.size(), stream) == text.size() && std::fflush(stream) == 0;
  if (written || stream == stderr) return;
  if (errno == EPIPE) std::_Exit(exit_yes);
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

void print_findings(const Findings& findings, std::FILE* stream) {
  constexpr Colour colours[] = {Colour::dim, Colour::warning, Colour::bad};
  for (const Finding& finding : findings) {
    const std::string text = finding_text(finding);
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

Table::Table(const Strings& titles) {
  Row row;
  for (const std::string& title : titles) {
    to_right_.push_back(starts_with(title, ">"));
    row.emplace_back(title.substr(to_right_.back() ? 1 : 0), Colour::bold);
  }
  add(row);
}

std::string Table::text(std::FILE* stream) const {
  std::vector<std::size_t> widths;
  for (const Row& row : rows_) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i)
      widths[i] = std::max(widths[i], display_width(row[i].text));
  }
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

std::string load_text(const Device& device) {
  return device.utilization ? format("{}%", {*device.utilization}) : "-";
}

std::string size_or_dash(const Number& bytes) { return bytes ? size_text(*bytes) : "-"; }

}  // namespace gpuprobe::detail
