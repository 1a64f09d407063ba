// The forms that a report can have. Each reader throws SyntaxError.
#pragma once

#include "fleet/report_builder.hpp"

namespace gpuprobe::fleet {

/// What `gpuprobe --json` prints.
Machine read_json_profile(const Json& object);

/// What `kubectl get nodes -o json` prints, or one node of it. False when it is neither.
bool read_kubernetes_nodes(const Json& object, ReportBuilder& report);

/// The CSV of `nvidia-smi --query-gpu`, also after a trip through a spreadsheet.
class CsvReader {
 public:
  explicit CsvReader(ReportBuilder& report) : report_(report) {}

  /// Whether a quote in `text` is open, so that its row goes on in the next line.
  [[nodiscard]] bool continues(string_view text) const;
  /// False when the line is no header and no row.
  bool read_line(string_view line);
  /// A failure may stand where the header's rows would.
  void excuse_rows() { header_ = nullptr; }
  void finish();

 private:
  bool take_header(string_view line);
  bool guess_header(string_view line);
  [[nodiscard]] bool is_row(const Strings& cells) const;
  void read_row(const Strings& cells, const char* where);

  ReportBuilder& report_;
  char delimiter_ = ',';
  Strings titles_;
  std::string memory_unit_;
  bool guessed_ = false;          ///< The rows so far had no header.
  const char* header_ = nullptr;  ///< Until its first row.
  string_view suspect_;           ///< A line that is a row if rows like it follow.
};

/// What nvidia-smi prints without arguments, and with -L.
class SmiTextReader {
 public:
  explicit SmiTextReader(ReportBuilder& report) : report_(report) {}

  /// False when the line is part of neither.
  bool read_line(string_view line);
  void finish();

 private:
  bool read_listed_gpu(string_view line);
  void read_table_row(string_view line);

  ReportBuilder& report_;
  Driver driver_;
  bool lists_gpus_ = false;  ///< Between the table's first line and its MIG devices or processes.
  std::optional<Device> gpu_;
  bool gpu_has_failed_ = false;
  const char* gpu_place_ = nullptr;
};

// Lines that are no report.

/// An error message that stands where a machine's report should be.
bool is_failure_line(string_view line);
/// A title, a prompt, or a remark of ssh's. Before the first report, any harmless line is a banner.
bool is_decoration(string_view line, bool before_reports);
/// The host in a heading such as "=== node1 ===", tail's "==> node1.csv <==" or Ansible's; else
/// empty.
string_view host_in_heading(string_view line);
/// "the output of lspci", if the line shows that the file is of a form that is not read.
const char* unsupported_form(string_view line);
/// Whether a word before a colon is a program's name, and no host's.
bool is_programs_name(string_view word);

}  // namespace gpuprobe::fleet
