#include "packages/package_metadata.hpp"

#include <algorithm>

#include "formats/csv.hpp"
#include "formats/json.hpp"

namespace gpuprobe::packages {
namespace {

// Names and versions are quoted in commands that a user may paste, so nothing else gets through.
string_view leading(string_view text, string_view punctuation) {
  const auto is_other = [punctuation](char c) {
    return !is_alphanumeric(c) && punctuation.find(c) == string_view::npos;
  };
  return text.substr(
      0, static_cast<std::size_t>(std::find_if(text.begin(), text.end(), is_other) - text.begin()));
}

std::string name_in(string_view text) { return normal_package_name(leading(trim(text), "-_.")); }
// To conda, llama.cpp and llama-cpp are two names.
std::string conda_name_in(string_view text) { return std::string(leading(text, "-_.")); }
std::string version_in(string_view text) { return std::string(leading(trim(text), ".+_-!")); }

std::string specifier_in(string_view text) {
  const std::string packed = join(split(text, " ()"), "");
  const std::string specifier(leading(packed, "<>=!~.,*+_-"));
  return contains(packed, "|") ? "" : specifier;  // conda's alternatives.
}

// A marker is an expression, but all that matters here is which systems it names.
bool is_for_system(string_view marker, string_view system) {
  const std::string packed = lower(join(split(marker, " \"'"), ""));
  const string_view word = system.substr(0, 3);  // As in "linux", "win32" and "windows".
  if (contains(packed, format("!={}", {word}))) return false;
  const bool names_one =
      contains(packed, "sys_platform==") || contains(packed, "platform_system==");
  return !names_one || contains(packed, format("=={}", {word}));
}

Dependency wheel_dependency(string_view line) {
  string_view rest = trim(until(line, ";"));
  Dependency dependency;
  dependency.name = name_in(rest);
  rest = trim(rest.substr(leading(rest, "-_.").size()));
  if (starts_with(rest, "[")) {
    for (const std::string& extra : split(until(rest.substr(1), "]"), ","))
      dependency.extras.push_back(name_in(extra));
    rest = after(rest, "]");
  }
  dependency.specifier = specifier_in(rest);
  const Strings words = split(after(after(line, ";"), "extra"), " =\"'()");
  dependency.depends_on_python = contains(after(line, ";"), "python_");
  dependency.depends_on_processor = contains(after(line, ";"), "platform_machine");
  if (!words.empty()) dependency.extra = name_in(words[0]);
  return dependency;
}

// The quoted value in a line such as: cuda: Optional[str] = '13.2'
string_view assigned_text(string_view line) {
  const string_view value = trim(after(line, "="));
  return value.size() > 2 && (value[0] == '\'' || value[0] == '"')
             ? value.substr(1, value.size() - 2)
             : string_view();
}

}  // namespace

void read_wheel_metadata(Package& package, string_view text, string_view system) {
  // A blank line ends the fields, and the description follows.
  for (const std::string& line :
       split(text.substr(0, std::min(text.find("\n\n"), text.find("\r\n\r\n"))), "\r\n")) {
    const string_view field = until(line, ":");
    const string_view value = after(line, ":");
    if (field == "Name" && package.name.empty()) package.name = name_in(value);
    if (field == "Version" && package.version.empty()) package.version = version_in(value);
    if (field == "Requires-Dist" && is_for_system(after(value, ";"), system))
      package.dependencies.push_back(wheel_dependency(value));
  }
}

void read_wheel_tags(Package& package, string_view text) {
  for (const std::string& line : split(text, "\r\n")) {
    if (starts_with(line, "Tag:"))
      package.tags.emplace_back(leading(trim(after(line, ":")), "-_."));
  }
}

void read_egg_requirements(Package& package, string_view text) {
  // The sections that follow are for extras and for other systems.
  for (const std::string& line : split(text, "\r\n")) {
    if (starts_with(line, "[")) break;
    package.dependencies.push_back(wheel_dependency(line));
  }
}

void read_wheel_record(Package& package, string_view text) {
  for (; !text.empty(); text = after(text, "\n")) {
    const string_view line = text.substr(0, text.find('\n'));
    if (has_text_name(line.substr(0, line.find(',')))) continue;
    const Strings cells = split_csv_row(line, ',').value_or(Strings());
    if (cells.size() == 3)
      package.files.push_back(
          {format("{}/{}", {package.root, cells[0]}), parse_number(cells[2]), cells[1]});
  }
}

bool read_conda_record(Package& package, string_view text) {
  Json record;
  try {
    record = Json::take(text);
  } catch (const SyntaxError&) {
    return false;
  }
  package.kind = Package::Kind::conda;
  package.name = conda_name_in(record["name"].text());
  package.version = version_in(record["version"].text());
  for (JsonItems items(record["depends"]); items.next();) {
    const Strings words = split(items.value.text(), " ");
    if (!words.empty())
      package.dependencies.push_back(
          {conda_name_in(words[0]), {}, words.size() > 1 ? specifier_in(words[1]) : "", {}});
  }
  for (JsonItems items(record["files"]); items.next();) {
    const std::string path = items.value.text();
    if (!has_text_name(path))
      package.files.push_back({format("{}/{}", {package.root, path}), {}, {}});
  }
  return !package.name.empty();
}

void read_torch_version(Package& package, string_view text) {
  for (const std::string& line : split(text, "\r\n")) {
    const string_view name = until(line, ": =");
    if (name == "cuda") package.cuda = Version::parse(assigned_text(line));
    if (name == "hip") package.says_rocm = !assigned_text(line).empty();
  }
}

void read_torch_builds(Package& package, string_view text, string_view processor) {
  const string_view table = after(after(text, "\nPYTORCH_RELEASES_CODE_CC"), "{");
  Version toolkit;
  for (const std::string& line : split(table.substr(0, table.find("\n}")), "\r\n")) {
    const string_view key = until(after(line, "\""), "\"");
    if (Version::parse(key)) toolkit = Version::parse(key);
    // Older releases have one set for each toolkit, and newer ones a set for each processor in it.
    if (!toolkit || (key != processor && !Version::parse(key))) continue;
    for (const std::string& word : split(until(after(line, "{"), "}"), ",")) {
      if (const Number number = parse_number(word); number && *number < 1000)
        package.other_builds[toolkit].push_back(sm(static_cast<int>(*number)));
    }
  }
}

void read_triton_compiler(Package& package, string_view text) {
  const string_view function = after(text, "\ndef get_ptxas(");
  const string_view body = function.substr(0, function.find("\n\n\n"));
  // It says "arch >= 100" for the second, or "arch < 90" for the first.
  const string_view bound = after(body, contains(body, "arch >= ") ? "arch >= " : "arch < ");
  if (const Number number = parse_number(until(bound, ": ")); number && *number < 1000)
    package.second_ptxas_from = sm(static_cast<int>(*number));
}

}  // namespace gpuprobe::packages
