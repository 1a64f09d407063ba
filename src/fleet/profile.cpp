#include "fleet/profile.hpp"

#include <algorithm>
#include <unordered_map>

#include "fleet/profile_forms.hpp"
#include "formats/encoding.hpp"

namespace gpuprobe::fleet {
namespace {

constexpr const char* record_again =
    "Record the machine with `gpuprobe --json`, or with `nvidia-smi "
    "--query-gpu=name,compute_cap,memory.total,driver_version --format=csv`. For a cluster, save "
    "`scontrol show nodes` or `kubectl get nodes -o json`.";

// Takes a line with its newline off `text`. `srun -l` starts it with "  3: " and pdsh with "node3:
// ".
string_view take_labelled_line(string_view& text, string_view& label, bool& in_description) {
  in_description = starts_node_description(text) ||
                   (in_description && continues_node_description(until(text, "\n")));
  const std::size_t newline = text.find('\n');
  const string_view line = text.substr(0, newline == string_view::npos ? newline : newline + 1);
  text.remove_prefix(line.size());
  const char* start = line.data();
  const char* end = start + line.size();
  while (start != end && *start == ' ') ++start;
  const char* at = start;
  while (at != end && (is_alphanumeric(*at) || *at == '-' || *at == '.' || *at == '_')) ++at;
  const bool labelled = !in_description && at != start && end - at >= 2 && at[0] == ':' &&
                        (at[1] == ' ' || at[1] == '\n') &&
                        !is_programs_name({start, static_cast<std::size_t>(at - start)});
  label = {start, labelled ? static_cast<std::size_t>(at - start) : 0};
  return labelled ? line.substr(static_cast<std::size_t>(at + 1 - line.data())) : line;
}

// Turns an offset in one label's lines back into a position in the file.
std::string position_in_file(string_view text, string_view wanted, std::size_t offset) {
  bool in_description = false;
  for (std::size_t number = 1;; ++number) {
    const char* line_start = text.data();
    string_view label;
    const string_view line = take_labelled_line(text, label, in_description);
    if (text.empty() || (label == wanted && offset < line.size())) {
      return format("{}:{}",
                    {number, static_cast<std::size_t>(line.data() - line_start) + offset + 1});
    }
    if (label == wanted) offset -= line.size();
  }
}

struct LabelledText {
  string_view label;
  std::string text;
};

// Tasks' lines may interleave, so they are sorted by label first.
std::vector<LabelledText> sort_by_label(string_view text) {
  std::vector<LabelledText> texts;
  std::unordered_map<string_view, std::size_t> places;
  bool in_description = false;
  while (!text.empty()) {
    string_view label;
    const string_view line = take_labelled_line(text, label, in_description);
    const auto [place, is_new] = places.try_emplace(label, texts.size());
    if (is_new) texts.push_back({label, {}});
    texts[place->second].text += line;
  }
  return texts;
}

// A banner may have brackets too, but not followed by a key or a further bracket.
bool starts_json(string_view text) {
  if (text.empty() || (text[0] != '{' && text[0] != '[')) return false;
  const string_view next = trim(text.substr(1, 200)).substr(0, 1);
  return text[0] == '{' ? contains("\"'}", next) : contains("{[", next);
}

void read_json_document(const Json& document, SlurmReader& slurm, ReportBuilder& report) {
  const auto read_object = [&](const Json& object) {
    if (!read_kubernetes_nodes(object, report) && !slurm.read_json(object) &&
        !read_rocm_smi(object, report))
      report.take_whole(read_json_profile(object));
  };
  if (document.type() == Json::Type::object) read_object(document);
  for (JsonItems items(document); document.type() == Json::Type::array && items.next();)
    read_object(items.value);
}

// The next line, or the next row where a quoted cell has line breaks in it.
string_view take_line(string_view& text, const CsvReader& csv) {
  constexpr int most_lines_in_row = 20;
  const std::size_t first_end = std::min(text.find('\n'), text.size());
  std::size_t end = first_end;
  for (int lines = 1;
       end < text.size() && lines < most_lines_in_row && csv.continues(text.substr(0, end));
       ++lines)
    end = std::min(text.find('\n', end + 1), text.size());
  if (csv.continues(text.substr(0, end))) end = first_end;
  const string_view line = text.substr(0, end);
  text.remove_prefix(end);
  return trim(line);
}

// Each line goes to one reader, is decoration, or is reported.
class LineDealer {
 public:
  explicit LineDealer(ReportBuilder& report)
      : report_(report), csv_(report), smi_(report), slurm_(report) {}

  void read(string_view text) {
    while (!(text = text.substr(std::min(text.find_first_not_of(" \n"), text.size()))).empty()) {
      if (!read_whole_report(text)) deal(take_line(text, csv_));
    }
    smi_.finish();
    slurm_.finish();
    csv_.finish();
    report_.finish();
  }

 private:
  bool read_whole_report(string_view& text) {
    // A table's GPU is whole only when its table ends.
    if (text[0] != '|' && text[0] != '+') smi_.finish();
    if (!starts_json(text))
      return read_node_description(text, report_) || read_smi_log(text, report_);
    read_json_document(Json::take(text), slurm_, report_);
    return true;
  }

  void deal(string_view line) {
    constexpr std::size_t longest_line = 16384;
    if (line.empty() || (line.size() < longest_line && smi_.read_line(line))) return;
    smi_.finish();
    if (const char* form = unsupported_form(line))
      throw SyntaxError{line.data(), format("this is {}, which is not read", {form})};
    if (const string_view host = host_in_heading(line); !host.empty()) {
      slurm_.finish();
      csv_.excuse_rows();
      report_.begin_section(host);
    } else if (is_failure_line(line)) {
      csv_.excuse_rows();
      report_.add_failure(line);
    } else if (is_decoration(line, false) || banner_.count(line) > 0 || slurm_.read_line(line) ||
               (line.size() < longest_line && csv_.read_line(line))) {
      return;
    } else if (is_decoration(line, !report_.has_begun())) {
      banner_.insert(line);  // It may come again before each report.
    } else {
      report_.pass_over(line);
    }
  }

  ReportBuilder& report_;
  CsvReader csv_;
  SmiTextReader smi_;
  SlurmReader slurm_;
  std::unordered_set<string_view> banner_;
};

bool is_script_or_note(string_view bytes, string_view name) {
  const std::string lowered = lower(name);
  for (const char* ending : {".md", ".rst", ".html", ".sh", ".bash", ".py", ".ps1", ".sbatch",
                             ".slurm", ".yml", ".yaml", "makefile"}) {
    if (ends_with(lowered, ending)) return true;
  }
  return starts_with(bytes, "#!") || starts_with(lowered, "readme");
}

}  // namespace

ProfileReading read_reports(string_view bytes, string_view name, MachineSink& sink) {
  if (bytes.size() > max_profile_size) {
    reject(Code::bad_profile, format("{} is larger than the limit of 16 MiB", {name}),
           "Check that it is a profile. Put a large fleet in a folder of files.");
  }
  const std::optional<std::string> text = plain_text(bytes);
  if (!text) {
    reject(Code::bad_profile,
           format("{}:1:1: it is not text in UTF-8, or in UTF-16 with a byte order mark", {name}),
           "Save it as UTF-8. Files in different encodings cannot be joined, but can stand in one "
           "folder.");
  }
  const std::vector<LabelledText> texts = sort_by_label(*text);
  const auto place_of = [&](const LabelledText& part, const char* where) {
    return format("{}:{}",
                  {name, position_in_file(*text, part.label,
                                          static_cast<std::size_t>(where - part.text.data()))});
  };

  ProfileReading reading;
  std::vector<const LabelledText*> silent;
  bool hosts_have_labels = false;
  std::size_t unread = 0;
  std::string first_unread;
  for (const LabelledText& part : texts) {
    ReportBuilder report(part.label, sink);
    try {
      LineDealer(report).read(part.text);
    } catch (const SyntaxError& error) {
      reject(Code::bad_profile, format("{}: {}", {place_of(part, error.where), error.cause}),
             record_again);
    }
    if (!report.gaps().empty() && reading.unread_lines.empty())
      add(reading.unread_lines, Code::line_not_read,
          format("{}: {}", {place_of(part, report.gaps()[0].where), report.gaps()[0].message}),
          "Record it again, and keep all of the text.");
    reading.machines += report.machines();
    hosts_have_labels |= !part.label.empty() && report.machines() > 0;
    if (report.machines() == 0 && !part.label.empty()) {
      silent.push_back(&part);
    } else if (!report.unread().empty()) {
      if (unread == 0)
        first_unread = format("{}: \"{}\"", {place_of(part, report.unread()[0].data()),
                                             report.unread()[0].substr(0, 100)});
      unread += report.unread().size();
    }
  }
  for (const LabelledText* part : silent) {
    const string_view line = until(trim(part->text), "\n").substr(0, 100);
    if (hosts_have_labels) {  // A task or host that gave no report is a machine of which nothing is
                              // known.
      Machine machine;
      add(machine.findings, Code::driver_error, line.empty() ? "it gave no report" : line, "");
      sink.take(machine, part->label, Scheduler::none);
      ++reading.machines;
    } else if ((mentions_gpu(part->text) ||
                (!is_decoration(line, part == &texts.front()) && !starts_with(line, "http"))) &&
               unread++ == 0) {
      first_unread =
          format("{}: \"{}: {}\"", {place_of(*part, part->text.data()), part->label, line});
    }
  }
  if (unread > 0 && reading.machines > 0) {
    add(reading.unread_lines, Code::line_not_read,
        format(
            unread == 1 ? "{} was not understood" : "{} was not understood, nor were {} more lines",
            {first_unread, unread - 1}),
        "If it stands for a machine, record that again. Otherwise delete the line, or "
        "start it with #.");
  }
  return reading;
}

string_view without_report_extension(string_view name) {
  const std::size_t dot = name.rfind('.');
  return dot != string_view::npos &&
                 is_one_of(lower(name.substr(dot)), {".json", ".csv", ".txt", ".log", ".out"})
             ? name.substr(0, dot)
             : name;
}

bool is_empty_report(string_view bytes, string_view name) {
  return trim(bytes).empty() && !is_script_or_note(bytes, name) && !ends_with(name, ".err") &&
         !ends_with(name, ".log") && !ends_with(name, ".out");
}

bool may_have_lost_gpus(string_view bytes, string_view name) {
  constexpr std::size_t looked_at = std::size_t{1} << 16U;
  const std::string lowered = lower(name);
  for (const char* ending : {".xlsx", ".xls", ".ods", ".gz", ".zip"}) {
    if (ends_with(lowered, ending)) return true;
  }
  if (is_script_or_note(bytes, name)) return contains(bytes, "kind: Node\n");
  const std::optional<std::string> text = plain_text(bytes.substr(0, looked_at));
  return text && mentions_gpu(*text);
}

bool may_hold_reports(string_view bytes, string_view name) {
  const std::optional<std::string> text =
      bytes.size() > max_profile_size || is_script_or_note(bytes, name) ? std::nullopt
                                                                        : plain_text(bytes);
  if (!text) return false;
  // A short file costs nothing to read, and a long one must show a sign of a report near its start.
  constexpr std::size_t short_size = 4096;
  const std::string start = lower(string_view(*text).substr(0, 16 * short_size));
  if (starts_json(trim(start)) && !contains_any(*text, {"\"devices\"", "\"kind\"", "\"gres\""}))
    return false;
  const std::initializer_list<string_view> signs = {
      "nvidia-smi",         "\"gres\"",   "\"devices\"", "\"kind\"",  "compute_cap",
      "memory.total",       " mib",       "(uuid: ",     "nvsmi",     "cuda device query",
      "nvidia corporation", "hsa system", "gpu:",        "nodename=", "nvidia_smi_log",
      "\nlabels:"};
  return text->size() < short_size || contains_any(start, signs) || starts_with(start, "name") ||
         starts_with(start, "nvidia") || starts_with(start, "tesla");
}

}  // namespace gpuprobe::fleet
