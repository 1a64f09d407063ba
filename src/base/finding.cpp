#include "base/finding.hpp"

#include <algorithm>

namespace gpuprobe::base {

Finding make_finding(Code code, string_view message, string_view fix) {
  const CodeFacts& facts = code_table[static_cast<std::size_t>(code)];
  return {facts.name, facts.severity, std::string(message), std::string(fix)};
}

Finding with_severity(Finding finding, Severity severity) {
  finding.severity = severity;
  return finding;
}

const char* code_name(Code code) { return code_table[static_cast<std::size_t>(code)].name; }

bool has_code(const Finding& finding, Code code) { return finding.code == code_name(code); }

void add(Findings& findings, const Finding& finding) {
  for (const Finding& present : findings) {
    if (present.code == finding.code && present.message == finding.message) return;
  }
  findings.push_back(finding);
}

void add(Findings& findings, const std::optional<Finding>& finding) {
  if (finding) add(findings, *finding);
}

void add(Findings& findings, Code code, string_view message, string_view fix) {
  add(findings, make_finding(code, message, fix));
}

void add(Findings& findings, Severity severity, Code code, string_view message, string_view fix) {
  add(findings, with_severity(make_finding(code, message, fix), severity));
}

void add_all(Findings& findings, const Findings& more, Severity ceiling) {
  for (const Finding& finding : more)
    add(findings, with_severity(finding, std::min(finding.severity, ceiling)));
}

bool has_error(const Findings& findings) {
  return std::any_of(findings.begin(), findings.end(),
                     [](const Finding& finding) { return finding.severity == Severity::error; });
}

const Finding* find_code(const Findings& findings, Code code) {
  for (const Finding& finding : findings) {
    if (has_code(finding, code)) return &finding;
  }
  return nullptr;
}

bool is_probe_fault(const Finding& finding) {
  return has_code(finding, Code::probe_timeout) || has_code(finding, Code::probe_crashed) ||
         has_code(finding, Code::probe_failed);
}

ExitStatus exit_status(bool ok, const Findings& findings) {
  if (ok) return exit_yes;
  for (const Finding& finding : findings) {
    if (finding.severity != Severity::error) continue;
    for (const CodeFacts& facts : code_table) {
      if (has_code(finding, facts.code) && facts.status != exit_no) return facts.status;
    }
  }
  return exit_no;
}

const char* severity_name(Severity severity) {
  return severity == Severity::error ? "error" : severity == Severity::warning ? "warning" : "note";
}

std::string finding_text(const Finding& finding) {
  return format(finding.fix.empty() ? "{} [{}]: {}" : "{} [{}]: {}\n  fix: {}",
                {severity_name(finding.severity), printable(finding.code),
                 printable(finding.message), printable(finding.fix)});
}

Error::Error(Finding finding) : finding_(std::move(finding)) {}

const char* Error::what() const noexcept { return finding_.message.c_str(); }

void reject(Code code, string_view message, string_view fix) {
  throw Error(with_severity(make_finding(code, message, fix), Severity::error));
}

}  // namespace gpuprobe::base
