#include "cli/terminal.hpp"

#include <conio.h>
#include <io.h>

#include <atomic>
#include <cctype>
#include <cstdlib>
#include <thread>

#include "base/finding.hpp"
#include "base/os/windows/win32.hpp"

namespace gpuprobe::cli {
namespace {

std::atomic<const char*> farewell_text{""};

HANDLE handle_of(std::FILE* stream) {
  return reinterpret_cast<HANDLE>(_get_osfhandle(_fileno(stream)));
}

BOOL WINAPI say_farewell(DWORD /*event*/) {
  std::fputs(farewell_text, stdout);
  std::fflush(stdout);
  std::_Exit(0);
}

// Every process of a console gets its Ctrl-C, so the command has it already.
BOOL WINAPI leave_to_command(DWORD /*event*/) { return TRUE; }

}  // namespace

void prepare_terminal() {
  static const UINT code_page = GetConsoleOutputCP();
  if (SetConsoleOutputCP(CP_UTF8)) std::atexit([] { SetConsoleOutputCP(code_page); });
  for (std::FILE* stream : {stdout, stderr}) {
    if (DWORD mode = 0; GetConsoleMode(handle_of(stream), &mode))
      SetConsoleMode(handle_of(stream), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
  }
}

bool is_terminal(std::FILE* stream) {
  DWORD mode = 0;
  return GetConsoleMode(handle_of(stream), &mode) &&
         (mode & ENABLE_VIRTUAL_TERMINAL_PROCESSING) != 0;
}

void redirect_output(const std::string& path) {
  // _wfreopen() would close stdout even when it fails.
  if (std::FILE* file = _wfopen(to_utf16(path).c_str(), L"w")) {
    _dup2(_fileno(file), _fileno(stdout));
    std::fclose(file);
    return;
  }
  reject(Code::write_failed, format("cannot write {}: {}", {path, last_error_text()}),
         "Check that the folder exists and is writable.");
}

TerminalSize terminal_size() {
  CONSOLE_SCREEN_BUFFER_INFO screen{};
  if (!GetConsoleScreenBufferInfo(handle_of(stdout), &screen)) return {};
  const SMALL_RECT& window = screen.srWindow;
  return {static_cast<std::size_t>(window.Right - window.Left + 1),
          static_cast<std::size_t>(window.Bottom - window.Top + 1)};
}

void exit_on_interrupt(const char* farewell) {
  farewell_text = farewell;
  SetConsoleCtrlHandler(say_farewell, TRUE);
}

void exit_on_key(char key) {
  if (!_isatty(_fileno(stdin))) return;
  std::thread([key] {
    constexpr int ctrl_c = 3;  // _getch() takes it for a key.
    for (int typed = 0; (typed = _getch()) != EOF;) {
      if (std::tolower(typed) == key || typed == ctrl_c) say_farewell(0);
    }
  }).detach();
}

ForegroundCommand::ForegroundCommand(const Strings& command)
    : process_(reinterpret_cast<std::intptr_t>(start_program(command, nullptr))) {
  if (process_) {
    SetConsoleCtrlHandler(leave_to_command, TRUE);
    return;
  }
  status_ = GetLastError() == ERROR_FILE_NOT_FOUND ? 127 : 126;
  error_ = last_error_text();
}

bool ForegroundCommand::has_ended() {
  auto* const process = reinterpret_cast<HANDLE>(process_);
  DWORD status = 0;
  if (WaitForSingleObject(process, 0) == WAIT_TIMEOUT) return false;
  if (GetExitCodeProcess(process, &status)) status_ = static_cast<int>(status);
  return true;
}

// Windows has no signals, and the status says it all.
void ForegroundCommand::pass_on_signal() const { static_cast<void>(signal_); }

}  // namespace gpuprobe::cli
