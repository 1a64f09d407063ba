#pragma once

#include "base/code.hpp"

namespace gpuprobe::base {

using Findings = std::vector<Finding>;

/// A finding with its code's usual severity.
Finding make_finding(Code code, string_view message, string_view fix);
Finding with_severity(Finding finding, Severity severity);
const char* code_name(Code code);
bool has_code(const Finding& finding, Code code);

/// These add a finding, unless one with the same code and message is there already.
void add(Findings& findings, const Finding& finding);
void add(Findings& findings, const std::optional<Finding>& finding);
void add(Findings& findings, Code code, string_view message, string_view fix);
void add(Findings& findings, Severity severity, Code code, string_view message, string_view fix);
/// Adds `more`, with nothing more severe than `ceiling`.
void add_all(Findings& findings, const Findings& more, Severity ceiling = Severity::error);

bool has_error(const Findings& findings);
/// Null when there is no such finding.
const Finding* find_code(const Findings& findings, Code code);
/// A source of GPUs hung, crashed or could not be started, so its silence means nothing.
bool is_probe_fault(const Finding& finding);
/// The status for an answer: a "no" may be due to bad input, or to a driver that did not answer.
ExitStatus exit_status(bool ok, const Findings& findings);

const char* severity_name(Severity severity);
/// "warning [code]: message", and the fix on a second line. Safe for a terminal.
std::string finding_text(const Finding& finding);

/// Bad input, or a request that cannot be met. Caught at the edge of each program and API.
class Error : public std::exception {
 public:
  explicit Error(Finding finding);
  [[nodiscard]] const char* what() const noexcept override;
  [[nodiscard]] const Finding& finding() const { return finding_; }

 private:
  Finding finding_;
};

/// Throws Error.
[[noreturn]] void reject(Code code, string_view message, string_view fix);

}  // namespace gpuprobe::base
