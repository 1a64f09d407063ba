#include "cli/html_page.hpp"

#include "base/finding.hpp"
#include "base/os/file.hpp"
#include "formats/json_writer.hpp"

namespace gpuprobe::cli {
namespace {

// The build turns each file of cli/page into a string.
constexpr const char* page_style =
#include "page.css.inc"
    ;
constexpr const char* parts_script =
#include "parts.js.inc"
    ;
constexpr const char* check_script =
#include "check.js.inc"
    ;
constexpr const char* kernels_script =
#include "kernels.js.inc"
    ;
constexpr const char* fleet_script =
#include "fleet.js.inc"
    ;

constexpr const char* page_frame = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'">
<title>gpuprobe</title>
<style>{}</style>
<body>
<noscript>This page needs JavaScript.</noscript>
<script type="application/json" id="subject">{}</script>
<script type="application/json" id="report">{}</script>
<script>{}{}</script>
</html>
)";

// Without its indentation, and without a character that could end the element.
std::string for_script_element(string_view json) {
  std::string out;
  for (; !json.empty(); json = after(json, "\n")) {
    for (const char c : trim(until(json, "\n"))) c == '<' ? out += "\\u003c" : out += c;
  }
  return out;
}

}  // namespace

void expect_room_for_page(const std::string& path) {
  if (path.empty() || starts_with(path, "-"))
    reject(Code::bad_input, "--html needs a file's name", "Name one, as in --html report.html");
  std::string start;
  if ((!exists(path) || (is_file(path) && read_file(path, 16, start) &&
                         (start.empty() || starts_with(lower(start), "<!doctype html")))))
    return;
  reject(Code::bad_input, format("--html names {}, which exists and is no page", {path}),
         "Name a file for the page: --html report.html");
}

void write_page(const std::string& path, string_view command, const Strings& inputs,
                string_view report_json) {
  JsonWriter subject;
  subject.text("command", command);
  subject.texts("paths", inputs);
  const char* script = command == "check"     ? check_script
                       : command == "kernels" ? kernels_script
                                              : fleet_script;
  write_file(path, format(page_frame, {page_style, for_script_element(subject.finish()),
                                       for_script_element(report_json), parts_script, script}));
}

}  // namespace gpuprobe::cli
