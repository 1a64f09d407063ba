// Windows cannot fork, so a task gets a thread. One that hangs is abandoned, because ending it
// could leave a lock held; one that crashes ends alone.
#include "base/os/child.hpp"

#include <exception>
#include <memory>

#include "base/finding.hpp"
#include "base/os/environment.hpp"
#include "base/os/windows/win32.hpp"

namespace gpuprobe::base {

// Shared by a thread and its reader, either of which may go first.
class Channel final : public Sink {
 public:
  Channel(Task work, std::string input) : task(work), argument(std::move(input)) {}

  void write(string_view data) override {
    AcquireSRWLockExclusive(&lock_);
    const bool unwanted = abandoned_;
    if (!unwanted) buffer_ += data;
    ReleaseSRWLockExclusive(&lock_);
    WakeAllConditionVariable(&changed_);
    if (unwanted) throw std::exception();  // Ends the task.
  }

  void end(DWORD status) {
    AcquireSRWLockExclusive(&lock_);
    ended_ = true;
    exit_status = status;
    ReleaseSRWLockExclusive(&lock_);
    WakeAllConditionVariable(&changed_);
  }

  void abandon() {
    AcquireSRWLockExclusive(&lock_);
    abandoned_ = true;
    ReleaseSRWLockExclusive(&lock_);
  }

  Child::Read read(std::string& out, double deadline) {
    AcquireSRWLockExclusive(&lock_);
    for (double left = 0;
         buffer_.empty() && !ended_ && (left = deadline - monotonic_seconds()) > 0;) {
      SleepConditionVariableSRW(&changed_, &lock_, static_cast<DWORD>(left * 1000) + 1, 0);
    }
    const Child::Read result = !buffer_.empty() ? Child::Read::data
                               : ended_         ? Child::Read::ended
                                                : Child::Read::timed_out;
    out += buffer_;
    buffer_.clear();
    ReleaseSRWLockExclusive(&lock_);
    return result;
  }

  Task task;
  std::string argument;
  HANDLE pipe = nullptr;  ///< Without a task, a program's output is copied from here.
  DWORD exit_status = 0;

 private:
  SRWLOCK lock_ = SRWLOCK_INIT;
  CONDITION_VARIABLE changed_ = CONDITION_VARIABLE_INIT;
  std::string buffer_;
  bool ended_ = false;
  bool abandoned_ = false;
};

namespace {

thread_local Channel* own_channel = nullptr;
LPTOP_LEVEL_EXCEPTION_FILTER hosts_filter = nullptr;

LONG WINAPI end_crashed_thread(EXCEPTION_POINTERS* fault) {
  if (!own_channel) return hosts_filter ? hosts_filter(fault) : EXCEPTION_CONTINUE_SEARCH;
  own_channel->end(fault->ExceptionRecord->ExceptionCode);
  ExitThread(1);
}

DWORD WINAPI serve_channel(void* shared) {
  const std::unique_ptr<std::shared_ptr<Channel>> owner(
      static_cast<std::shared_ptr<Channel>*>(shared));
  Channel& channel = *(own_channel = owner->get());
  DWORD status = 0;
  try {
    if (channel.task) channel.task(channel, channel.argument);
    char block[16384];
    for (DWORD size = 0;
         channel.pipe && ReadFile(channel.pipe, block, sizeof block, &size, nullptr);)
      channel.write({block, size});
  } catch (...) {
    status = 1;
  }
  if (channel.pipe) CloseHandle(channel.pipe);
  channel.end(status);
  own_channel = nullptr;
  return status;
}

void start_thread(const std::shared_ptr<Channel>& channel) {
  // Our code must stay loaded for as long as an abandoned thread or the filter may run it.
  [[maybe_unused]] static const bool prepared = [] {
    HMODULE self = nullptr;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                       reinterpret_cast<LPCWSTR>(&hosts_filter), &self);
    hosts_filter = SetUnhandledExceptionFilter(end_crashed_thread);
    return true;
  }();
  auto* shared = new std::shared_ptr<Channel>(channel);
  if (HANDLE thread = CreateThread(nullptr, 0, serve_channel, shared, 0, nullptr)) {
    CloseHandle(thread);
    return;
  }
  delete shared;
  reject(Code::probe_failed, format("cannot start a thread: {}", {last_error_text()}),
         "Free some memory.");
}

// The inverse of how a C runtime splits a command line.
std::string quoted_argument(string_view argument) {
  if (!argument.empty() && until(argument, " \t\n\"") == argument) return std::string(argument);
  std::string out = "\"";
  std::size_t backslashes = 0;
  for (const char c : argument) {
    if (c == '"') out.append(backslashes + 1, '\\');
    backslashes = c == '\\' ? backslashes + 1 : 0;
    out += c;
  }
  return out.append(backslashes, '\\') + '"';
}

}  // namespace

HANDLE start_program(const Strings& command, HANDLE output) {
  Strings words;
  for (const std::string& argument : command) words.push_back(quoted_argument(argument));
  std::wstring line = to_utf16(join(words, " "));
  STARTUPINFOW startup{};
  startup.cb = sizeof startup;
  startup.dwFlags = STARTF_USESTDHANDLES;
  startup.hStdInput = output ? nullptr : GetStdHandle(STD_INPUT_HANDLE);
  startup.hStdOutput = output ? output : GetStdHandle(STD_OUTPUT_HANDLE);
  startup.hStdError = output ? output : GetStdHandle(STD_ERROR_HANDLE);
  PROCESS_INFORMATION started{};
  if (!CreateProcessW(nullptr, line.data(), nullptr, nullptr, TRUE, output ? CREATE_NO_WINDOW : 0,
                      nullptr, nullptr, &startup, &started))
    return nullptr;
  CloseHandle(started.hThread);
  return started.hProcess;
}

struct Child::State {
  std::shared_ptr<Channel> channel;
  HANDLE program = nullptr;
};

Child::Child(Task task, const std::string& argument) {
  const auto channel = std::make_shared<Channel>(task, argument);
  start_thread(channel);
  state_ = new State{channel};
}

Child::Child(const Strings& command) {
  const auto channel = std::make_shared<Channel>(nullptr, "");
  HANDLE writing_end = nullptr;
  HANDLE program = nullptr;
  if (CreatePipe(&channel->pipe, &writing_end, nullptr, 0)) {
    SetHandleInformation(writing_end, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
    program = start_program(command, writing_end);
    CloseHandle(writing_end);
  }
  start_thread(channel);
  state_ = new State{channel, program};
}

Child::~Child() {
  state_->channel->abandon();
  if (state_->program) {
    TerminateProcess(state_->program, 1);
    CloseHandle(state_->program);
  }
  delete state_;
}

Child::Read Child::read(std::string& buffer, double deadline) {
  return state_->channel->read(buffer, deadline);
}

int Child::wait(std::string& how) {
  DWORD status = state_->channel->task ? state_->channel->exit_status : 127;
  if (state_->program && WaitForSingleObject(state_->program, 500) == WAIT_OBJECT_0)
    GetExitCodeProcess(state_->program, &status);
  how = format("status 0x{}", {hex(status, 1)});
  return static_cast<int>(status);
}

}  // namespace gpuprobe::base
