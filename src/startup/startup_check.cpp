// The startup check: the one part of the library that prints and exits.
#include <gpuprobe/gpuprobe.h>

#include <cstdio>
#include <cstdlib>

#include "base/os/child.hpp"
#include "base/os/environment.hpp"
#include "base/os/file.hpp"
#include "base/os/process.hpp"
#include "startup/boundary.hpp"
#include "startup/rules/verification.hpp"
#include "startup/verify.hpp"

namespace gpuprobe::startup {
namespace {

void print_startup_line(const std::string& text) {
  std::fprintf(stderr, "gpuprobe: %s\n", text.c_str());
}

// Returns whether the program may go on.
bool run_startup_check(const char* build, bool fatal, const void* module) {
  const std::string mode = lower(variable("GPUPROBE_STARTUP"));
  if (mode == "off") return true;
  if (mode == "warn" || mode == "error") {
    fatal = mode == "error";
  } else if (!mode.empty()) {
    print_startup_line(
        format("warning [bad-input]: GPUPROBE_STARTUP is \"{}\" and is ignored; it takes off, warn "
               "or error",
               {printable(mode)}));
  }
  VerifyOptions options;
  options.module = module;
  const Verification result = verify_with_advice(Build::parse(std::string(until(build, "\n"))),
                                                 options, std::string(after(build, "\n")));
  const bool unanswered = has_no_answer(result);
  fatal = fatal && !unanswered;
  Findings shown;
  add_all(shown, result.findings, fatal ? Severity::error : Severity::warning);
  for (const Finding& finding : shown) {
    if (finding.severity != Severity::note) print_startup_line(finding_text(finding));
  }
  if (result.ok) return true;
  if (unanswered) {
    print_startup_line(format("cannot tell whether {} can use a GPU here. It starts anyway.",
                              {printable(file_name(module_path(module)))}));
    return true;
  }
  print_startup_line(
      format(result.built.empty() ? "{}{} cannot use a GPU here. {}"
                                  : "{}, built for {}, cannot use a GPU here. {}",
             {printable(file_name(module_path(module))), printable(result.built),
              fatal ? "GPUPROBE_STARTUP=warn starts it anyway." : "It starts anyway."}));
  return !fatal;
}

void check_or_exit(const char* build, bool fatal, const void* module) {
  if (run_startup_check(build, fatal, module)) return;
  // The program's constructors have not run, so neither must its exit handlers.
  std::fflush(nullptr);
  std::_Exit(1);
}

// The argument is `fatal` as a digit, the module's address, a space, and the build.
void late_check_task(Sink& /*sink*/, const std::string& argument) {
  const auto address =
      static_cast<std::uintptr_t>(parse_number(until(argument, " ").substr(1)).value_or(0));
  check_or_exit(std::string(after(argument, " ")).c_str(), argument[0] == '1',
                reinterpret_cast<const void*>(address));
}

void start_check(const char* build, int mode, const void* module) {
  const bool fatal = (mode & GPUPROBE_STARTUP_FATAL) != 0;
  if ((mode & GPUPROBE_STARTUP_ON_CALL) != 0) {
    if (!run_startup_check(build, fatal, module)) std::exit(1);
    return;
  }
  if (!on_windows || module_path(module) == module_path(nullptr)) {
    check_or_exit(build, fatal, module);
    return;
  }
  // No driver may be called while a DLL is initialised. A new thread begins as soon as that is
  // over.
  const Child thread(
      late_check_task,
      format("{}{} {}", {fatal ? 1 : 0, reinterpret_cast<std::uintptr_t>(module), build}));
}

}  // namespace
}  // namespace gpuprobe::startup

void gpuprobe_startup_check(const char* build, int mode, const void* module) {
  try {
    gpuprobe::startup::start_check(build ? build : "", mode, module);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "gpuprobe: warning [probe-failed]: %s\n", error.what());
  }
}
