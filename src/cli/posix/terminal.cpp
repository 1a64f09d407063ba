#include "cli/terminal.hpp"

#include <spawn.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <termios.h>

#include <atomic>
#include <cctype>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <thread>

#ifdef __linux__
#include <sys/prctl.h>
#endif

#include "base/finding.hpp"
#include "base/os/posix/descriptor.hpp"

extern char** environ;  // NOLINT(readability-redundant-declaration): not every system declares it.

namespace gpuprobe::cli {
namespace {

constexpr int passed_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM};

std::atomic<const char*> farewell_text{""};
std::atomic<pid_t> foreground_process{0};

// A signal that our parent had us ignore, as nohup does, stays ignored.
void handle_signal(int number, void (*handler)(int, siginfo_t*, void*)) {
  struct sigaction action {};
  if (sigaction(number, nullptr, &action) != 0 || action.sa_handler == SIG_IGN) return;
  action.sa_sigaction = handler;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  sigaction(number, &action, nullptr);
}

std::optional<termios> keyboard_settings;  // As they were found.

void restore_keyboard() {
  if (keyboard_settings) tcsetattr(STDIN_FILENO, TCSANOW, &*keyboard_settings);
}

void say_farewell(int /*number*/, siginfo_t* /*info*/, void* /*context*/) {
  restore_keyboard();
  write_all(STDOUT_FILENO, farewell_text.load());
  _exit(0);
}

void pass_signal(int number, siginfo_t* info, void* /*context*/) {
  // A key at the terminal has reached the command already.
  const bool from_key =
      info->si_pid == 0 && info->si_code != SI_USER && (number == SIGINT || number == SIGQUIT);
  if (!from_key && foreground_process > 0) kill(foreground_process, number);
}

}  // namespace

void prepare_terminal() {}

bool is_terminal(std::FILE* stream) { return isatty(fileno(stream)) == 1; }

void redirect_output(const std::string& path) {
  // freopen() would close stdout even when it fails.
  if (std::FILE* file = std::fopen(path.c_str(), "w")) {
    dup2(fileno(file), STDOUT_FILENO);
    std::fclose(file);
    return;
  }
  reject(Code::write_failed, format("cannot write {}: {}", {path, std::strerror(errno)}),
         "Check that the folder exists and is writable.");
}

TerminalSize terminal_size() {
  winsize size{};
  for (const int descriptor : {STDOUT_FILENO, STDERR_FILENO}) {
    if (ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 && size.ws_row > 0)
      return {size.ws_col, size.ws_row};
  }
  return {};
}

void exit_on_interrupt(const char* farewell) {
  farewell_text = farewell;
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) handle_signal(number, say_farewell);
}

void exit_on_key(char key) {
  termios settings{};
  // A job in the background would be stopped for touching the terminal.
  if (tcgetattr(STDIN_FILENO, &settings) != 0 || tcgetpgrp(STDIN_FILENO) != getpgrp()) return;
  keyboard_settings = settings;
  std::atexit(restore_keyboard);
  settings.c_lflag &= ~static_cast<tcflag_t>(ICANON | ECHO);
  settings.c_cc[VMIN] = 1;
  tcsetattr(STDIN_FILENO, TCSANOW, &settings);
  std::thread([key] {
    for (char typed = 0; read(STDIN_FILENO, &typed, 1) == 1;) {
      if (std::tolower(static_cast<unsigned char>(typed)) == key) say_farewell(0, nullptr, nullptr);
    }
  }).detach();
}

ForegroundCommand::ForegroundCommand(const Strings& command) {
#ifdef __linux__
  prctl(PR_SET_CHILD_SUBREAPER, 1);
#endif
  std::signal(SIGCHLD, SIG_DFL);  // Ignored, it would take the command's status away.
  std::vector<char*> arguments;
  for (const std::string& argument : command)
    arguments.push_back(const_cast<char*>(argument.c_str()));
  arguments.push_back(nullptr);

  // Signals wait until there is a process to pass them to.
  sigset_t held;
  sigset_t before;
  sigemptyset(&held);
  for (const int number : passed_signals) sigaddset(&held, number);
  sigprocmask(SIG_BLOCK, &held, &before);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &before);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  pid_t process = 0;
  if (const int failure =
          posix_spawnp(&process, arguments[0], nullptr, &attributes, arguments.data(), environ)) {
    error_ = std::strerror(failure);
    status_ = failure == ENOENT ? 127 : 126;
  } else {
    process_ = foreground_process = process;
    for (const int number : passed_signals) handle_signal(number, pass_signal);
  }
  posix_spawnattr_destroy(&attributes);
  sigprocmask(SIG_SETMASK, &before, nullptr);
}

bool ForegroundCommand::has_ended() {
  int state = 0;
  for (pid_t ended = 0; status_ < 0 && (ended = waitpid(-1, &state, WNOHANG)) > 0;) {
    if (ended != process_) continue;  // An orphan.
    foreground_process = 0;
    signal_ = WIFSIGNALED(state) ? WTERMSIG(state) : 0;
    status_ = signal_ ? 128 + signal_ : WEXITSTATUS(state);
  }
  return status_ >= 0;
}

void ForegroundCommand::pass_on_signal() const {
  if (!signal_) return;
  const rlimit no_core{0, 0};  // The command's own core is the one of interest.
  setrlimit(RLIMIT_CORE, &no_core);
  std::signal(signal_, SIG_DFL);
  std::raise(signal_);
}

}  // namespace gpuprobe::cli
