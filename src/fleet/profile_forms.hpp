// The forms that a report can have. Each reader throws SyntaxError.
#pragma once

#include <unordered_set>

#include "fleet/report_builder.hpp"

namespace gpuprobe::fleet {

/// What `gpuprobe --json` prints.
Machine read_json_profile(const Json& object);

/// What `kubectl get nodes -o json` prints, or one node of it. False when it is neither.
bool read_kubernetes_nodes(const Json& object, ReportBuilder& report);

/// What `rocm-smi --json` prints. False when it is not that.
bool read_rocm_smi(const Json& object, ReportBuilder& report);

/// These two take a whole report off `text`. False when none starts there.
bool read_node_description(string_view& text, ReportBuilder& report);
bool read_smi_log(string_view& text, ReportBuilder& report);
/// Of `kubectl describe nodes`, whose lines look as if they had labels.
bool starts_node_description(string_view text);
bool continues_node_description(string_view line);

/// Nodes that Slurm lists together, in its own words.
struct SlurmNodes {
  std::string names;      ///< "gpu[01-04]". Empty when they are only counted.
  std::string resources;  ///< "gpu:a100:4(S:0-1),shard:16".
  std::string state;
  std::string features;
  std::string processor;
  std::size_t count = 1;  ///< Of those without names.
};

/// What sinfo and `scontrol show nodes` print, also as JSON.
class SlurmReader {
 public:
  explicit SlurmReader(ReportBuilder& report) : report_(report) {}

  /// Each of these is false for something that is not Slurm's.
  bool read_json(const Json& object);
  bool read_line(string_view line);
  void finish();

 private:
  bool read_scontrols_line(string_view line);
  bool take_header(string_view line);
  bool read_row(string_view line);
  bool read_bare_row(string_view line);
  void take(const SlurmNodes& nodes, const char* where);

  ReportBuilder& report_;
  Strings titles_;
  string_view delimiter_;
  std::optional<SlurmNodes> node_;  ///< That scontrol is describing.
  const char* node_place_ = nullptr;
  std::unordered_set<std::string> seen_;
  std::size_t nameless_ = 0;
};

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
  /// Its column of counts is nvidia-smi's, which has a row for each GPU.
  bool counts_each_row_ = false;
  string_view suspect_;  ///< A line that is a row if rows like it follow.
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
  void read_slice_row(string_view line);

  ReportBuilder& report_;
  Driver driver_;
  bool lists_gpus_ = false;  ///< Between the table's first line and its MIG devices or processes.
  bool lists_slices_ = false;
  bool is_new_gpu_ = true;  ///< The last one that -L listed is no repetition.
  std::optional<Device> gpu_;
  bool gpu_is_split_ = false;
  bool gpu_has_failed_ = false;
  const char* gpu_place_ = nullptr;
};

// Lines that are no report.

/// An error message that stands where a machine's report should be.
bool is_failure_line(string_view line);
/// A title, a prompt, or a remark of ssh's. Before the first report, any harmless line is a banner.
bool is_decoration(string_view line, bool before_reports);
/// Whether a text has the name of a GPU, or a resource of Slurm's, in it.
bool mentions_gpu(string_view text);
/// The host in a heading such as "=== node1 ===", tail's "==> node1.csv <==" or Ansible's; else
/// empty.
string_view host_in_heading(string_view line);
/// "the output of lspci", if the line shows that the file is of a form that is not read.
const char* unsupported_form(string_view line);
/// Whether a word before a colon is a program's name, and no host's.
bool is_programs_name(string_view word);

}  // namespace gpuprobe::fleet
