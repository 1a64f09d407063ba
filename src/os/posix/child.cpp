#include "os/child.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <csignal>
#include <cstdlib>
#include <cstring>

#ifdef __linux__
#include <sys/prctl.h>
#include <sys/syscall.h>
#endif

#include "model/finding.hpp"
#include "os/environment.hpp"
#include "os/posix/descriptor.hpp"

namespace gpuprobe::detail {
namespace {

constexpr int result_descriptor = 3;

class PipeSink final : public Sink {
 public:
  void write(string_view data) override {
    if (!write_all(result_descriptor, data)) _exit(1);
  }
};

// Cuts a forked child loose from its host's signal handlers, files and terminal.
void detach_child(int pipe_end, bool capture_output) {
  setpgid(0, 0);
#ifdef __linux__
  prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
  for (int number = 1; number < NSIG; ++number) std::signal(number, SIG_DFL);
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  dup2(pipe_end, result_descriptor);
  const int null = open("/dev/null", O_RDWR);
  dup2(null, STDIN_FILENO);
  dup2(capture_output ? result_descriptor : null, STDOUT_FILENO);
  dup2(STDOUT_FILENO, STDERR_FILENO);
#ifdef SYS_close_range
  syscall(SYS_close_range, result_descriptor + 1, ~0U, 0);
#endif
}

}  // namespace

struct Child::State {
  pid_t pid = -1;
  int pipe_end = -1;
  siginfo_t exit{};
  bool ours = true;  ///< False once the host's SIGCHLD handling has taken the child.

  // Forks. Returns null in the child.
  static State* start(bool capture_output) {
    int ends[2] = {-1, -1};
#ifdef __linux__
    const pid_t pid = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
#else
    const pid_t pid = pipe(ends) == 0 ? fork() : -1;
#endif
    const int error = errno;
    if (pid == 0) {
      close(ends[0]);
      detach_child(ends[1], capture_output);
      return nullptr;
    }
    close(ends[1]);
    if (pid > 0) return new State{pid, ends[0]};
    close(ends[0]);
    reject(Code::probe_failed, format("cannot start a process: {}", {std::strerror(error)}),
           "Raise the limits on processes, open files or memory.");
  }

  // Leaves the child a zombie, so that its id cannot pass to a stranger before we kill its group.
  bool ended() {
    exit.si_pid = 0;
    if (waitid(P_PID, static_cast<id_t>(pid), &exit, WEXITED | WNOHANG | WNOWAIT) != 0) {
      ours = errno != ECHILD;
    }
    return !ours || exit.si_pid != 0;
  }

  void await_end() {
    for (int micros = 20; !ended() && micros < 100000; micros += micros / 4) {
      sleep_seconds(micros * 1e-6);  // Half a second in all.
    }
  }
};

Child::Child(Task task, const std::string& argument) : state_(State::start(false)) {
  if (state_) return;
  PipeSink sink;
  try {
    task(sink, argument);
  } catch (...) {
    _exit(1);  // Unwinding any further would run the host program twice.
  }
  _exit(0);
}

Child::Child(const Strings& command) : state_(State::start(true)) {
  if (state_) return;
  std::vector<char*> arguments;
  for (const std::string& word : command) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);
  setenv("LC_ALL", "C", 1);  // Its messages are read, so they must not be translated.
  execvp(arguments[0], arguments.data());
  _exit(127);
}

Child::~Child() {
  close(state_->pipe_end);
  state_->ended();
  if (state_->ours) {
    kill(-state_->pid, SIGKILL);
    kill(state_->pid, SIGKILL);  // It may not have reached setpgid yet.
    state_->await_end();
    if (state_->ours) waitpid(state_->pid, nullptr, WNOHANG);
  }
  delete state_;
}

Child::Read Child::read(std::string& buffer, double deadline) {
  // The end of the pipe is not proof enough: a grandchild may hold it open.
  for (bool gone = false;; gone = state_->ended()) {
    const double left = deadline - monotonic_seconds();
    const int millis = gone || left <= 0 ? 0 : left > 0.05 ? 50 : static_cast<int>(left * 1000) + 1;
    pollfd watched{state_->pipe_end, POLLIN, 0};
    if (poll(&watched, 1, millis) > 0) {
      char block[16384];
      const ssize_t size = ::read(state_->pipe_end, block, sizeof block);
      if (size <= 0) return Read::ended;
      buffer.append(block, static_cast<std::size_t>(size));
      return Read::data;
    }
    if (gone) return Read::ended;
    if (left <= 0) return Read::timed_out;
  }
}

int Child::wait(std::string& how) {
  state_->await_end();
  if (state_->exit.si_pid == 0) return 0;  // The host took the status.
  const int status = state_->exit.si_status;
  how = format(state_->exit.si_code == CLD_EXITED ? "exit status {}" : "signal {}", {status});
  return status;
}

}  // namespace gpuprobe::detail
