// Calls into drivers, which hang, crash and print, from a safe distance.
#pragma once

#include <memory>

#include "base/finding.hpp"
#include "base/os/child.hpp"
#include "base/os/library.hpp"
#include "base/records.hpp"
#include "base/timeout.hpp"

namespace gpuprobe::base {

/// A task's side: reports a result.
void send(Sink& sink, string_view key, string_view value);
/// A task's side: names what it is about to call, in case that never returns.
void announce(Sink& sink, string_view call);
/// A task's side: it must end with this, or it counts as crashed.
void finish(Sink& sink);

/// A task's side: a library whose functions take words and return an int, as CUDA's and NVML's do.
class VendorApi {
 public:
  static constexpr int missing_symbol = -1;

  /// Sends "library" with the file that defines `known_symbol`, or "absent" with the reason.
  VendorApi(Sink& sink, const std::string& name, const char* known_symbol);
  explicit operator bool() const { return static_cast<bool>(library_); }

  /// The arguments' types must be the function's own: nothing converts them.
  template <class... Arguments>
  int call(const char* name, Arguments... arguments) const {
    void* function = prepare(name);
    return function ? reinterpret_cast<int (*)(Arguments...)>(function)(arguments...)
                    : missing_symbol;
  }

  /// Announces a function and looks it up; null if the library lacks it.
  [[nodiscard]] void* prepare(const char* name) const;
  /// Sends "failed" with the last call and its `status`, unless that is 0. Returns status == 0.
  bool check(int status) const;
  [[nodiscard]] Sink& sink() const { return sink_; }

 private:
  Sink& sink_;
  SharedLibrary library_;
  mutable std::string last_call_;
};

/// The caller's side. Starts at once, so that several workers can run side by side.
class Worker final : private Sink {
 public:
  Worker(Task task, const std::string& argument, const Isolation& isolation);
  ~Worker() = default;
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

  /// False once the task has finished, crashed or run out of time.
  bool next(Record& record);
  /// Starts the timeout afresh, with `grace` seconds more. For tasks that report repeatedly.
  void renew(double grace);
  /// Whether it crashed or hung. If so, adds probe-crashed or probe-timeout, naming `subject`.
  bool report_fault(Findings& findings, string_view subject) const;

 private:
  void write(string_view data) override;

  enum class State { running, finished, crashed, timed_out };
  State state_ = State::running;
  std::unique_ptr<Child> child_;
  double timeout_;
  double deadline_ = 0;
  std::string buffer_;
  std::size_t taken_ = 0;
  std::string last_call_ = "its start";
  std::string death_ = "it ended without an answer";
};

}  // namespace gpuprobe::base
