#include "base/os/child.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>

#include <csignal>
#include <cstdlib>
#include <cstring>

#ifdef __linux__
#include <sys/prctl.h>
#include <sys/syscall.h>
#endif

#ifdef __GLIBC__
#include <dlfcn.h>
#include <link.h>
#endif

#include "base/finding.hpp"
#include "base/os/environment.hpp"
#include "base/os/posix/descriptor.hpp"

extern char** environ;  // NOLINT(readability-redundant-declaration): not every system declares it.

namespace gpuprobe::base {
namespace {

constexpr int result_descriptor = 3;

class PipeSink final : public Sink {
 public:
  void write(string_view data) override {
    if (!write_all(result_descriptor, data)) _exit(1);
  }
};

// A forked child has only one thread, so a lock that another thread held at the fork stays held for
// good. The child tries the locks that loading a driver takes, and an alarm ends it if one is.
constexpr char child_is_ready = 'r';
constexpr int locks_were_held = 99;

// Takes the loader's lock, and lets it go again.
void wait_for_the_loader() {
#ifdef __GLIBC__
  dl_iterate_phdr([](dl_phdr_info*, std::size_t, void*) { return 1; }, nullptr);
#endif
}

void try_inherited_locks(int patience_micros) {
  sigset_t alarm;
  sigemptyset(&alarm);
  sigaddset(&alarm, SIGALRM);
  sigprocmask(SIG_UNBLOCK, &alarm, nullptr);
  itimerval timer{{0, 0}, {patience_micros / 1000000, patience_micros % 1000000}};
  setitimer(ITIMER_REAL, &timer, nullptr);
  wait_for_the_loader();
#ifdef __GLIBC__
  const auto* loader = static_cast<const r_debug*>(dlsym(RTLD_DEFAULT, "_r_debug"));
  if (loader && loader->r_state != r_debug::RT_CONSISTENT) _exit(locks_were_held);
#endif
  std::atexit([] {});  // A library's constructors take this lock.
  timer = {};
  setitimer(ITIMER_REAL, &timer, nullptr);
}

// The caller's environment, or in a setuid program none of it. Messages are read, so they must not
// be translated.
Strings environment_for_commands() {
  Strings entries{"LC_ALL=C"};
  if (is_privileged()) entries.push_back(format("PATH={}", {variable("PATH")}));
  for (const std::string& entry : is_privileged() ? Strings() : variables_starting_with("")) {
    if (!starts_with(entry, "LC_ALL=")) entries.push_back(entry);
  }
  return entries;
}

std::vector<char*> pointers_to(const Strings& words) {
  std::vector<char*> pointers;
  for (const std::string& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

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

// A command has a process group of its own, which a terminal's Ctrl-C does not reach. So a process
// stays behind as its parent, and ends that group when the host goes. Returns only in the command.
void leave_supervisor() {
#ifdef __linux__
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  std::signal(SIGHUP, [](int /*signal*/) { kill(0, SIGTERM); });
  prctl(PR_SET_PDEATHSIG, SIGHUP);
  const pid_t command = fork();
  if (command <= 0) return;
  int status = 0;
  while (waitpid(command, &status, 0) < 0 && errno == EINTR) {
  }
  _exit(WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
#endif
}

[[noreturn]] void run_task(Task task, const std::string& argument, int patience_micros) {
  try_inherited_locks(patience_micros);
  PipeSink sink;
  sink.write({&child_is_ready, 1});
  try {
    task(sink, argument);
  } catch (...) {
    _exit(1);  // Unwinding any further would run the host program twice.
  }
  _exit(0);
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

  bool becomes_ready() {
    // A handler for forks may hang before the child has set its alarm.
    const double deadline = monotonic_seconds() + 5;
    for (pollfd watched{pipe_end, POLLIN, 0}; poll(&watched, 1, 5) <= 0;) {
      if (ended() || monotonic_seconds() > deadline)
        return poll(&watched, 1, 0) > 0 && reads_ready();
    }
    return reads_ready();
  }

  [[nodiscard]] bool reads_ready() const {
    char answer = 0;
    return ::read(pipe_end, &answer, 1) == 1 && answer == child_is_ready;
  }

  // Ends the child and whatever it started.
  void end() {
    close(pipe_end);
    ended();
    if (ours) {
      kill(-pid, SIGKILL);
      kill(pid, SIGKILL);  // It may not have reached setpgid yet.
      await_end();
      if (ours) waitpid(pid, nullptr, WNOHANG);
    }
  }

  void await_end() {
    for (int micros = 20; !ended() && micros < 100000; micros += micros / 4) {
      sleep_seconds(micros * 1e-6);  // Half a second in all.
    }
  }
};

Child::Child(Task task, const std::string& argument) : state_(nullptr) {
  constexpr int most_attempts = 400;
  const double deadline = monotonic_seconds() + 20;
  for (int attempt = 0; attempt < most_attempts && monotonic_seconds() < deadline; ++attempt) {
    state_ = State::start(false);
    if (!state_) run_task(task, argument, 2000 + 100 * attempt);
    if (state_->becomes_ready()) return;
    state_->await_end();
    // A sandbox may end the child for a system call, and would end the next one too.
    const bool was_killed = state_->ours && state_->exit.si_pid != 0 &&
                            state_->exit.si_code != CLD_EXITED && state_->exit.si_status != SIGALRM;
    state_->end();
    delete state_;
    if (was_killed) break;
    wait_for_the_loader();  // The next fork is then likely to find it idle.
  }
  reject(Code::probe_failed, "cannot start a process that is able to load a driver",
         "Allow this program to fork, or call GpuProbe before other threads start.");
}

Child::Child(const Strings& command) : state_(nullptr) {
  // After the fork, nothing may take a lock.
  const std::string program = find_program(command.at(0));
  const Strings environment = environment_for_commands();
  const std::vector<char*> arguments = pointers_to(command);
  std::vector<char*> variables = pointers_to(environment);
  state_ = State::start(true);
  if (state_) return;
  leave_supervisor();
  environ = variables.data();
  if (!program.empty()) execvp(program.c_str(), arguments.data());
  _exit(127);
}

Child::~Child() {
  state_->end();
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

}  // namespace gpuprobe::base
