#pragma once

#include "base/text.hpp"

namespace gpuprobe::base {

/// A reader stops after this much of a child's output.
inline constexpr std::size_t max_child_output = std::size_t{64} << 20U;

/// Where a task writes its results.
class Sink {
 public:
  virtual void write(string_view data) = 0;

 protected:
  ~Sink() = default;
};

using Task = void (*)(Sink& sink, const std::string& argument);

/// Work that runs apart from the caller, who reads its output. The destructor ends it and whatever
/// it started, and gives up on a process that cannot be killed. Constructors throw Error.
class Child {
 public:
  /// Runs `task` in a forked process with its standard streams discarded. Windows uses a thread.
  Child(Task task, const std::string& argument);
  /// Runs a program. Its output is stdout and stderr together.
  explicit Child(const Strings& command);
  ~Child();
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  enum class Read { data, ended, timed_out };
  /// Appends more output to `buffer`, waiting until `deadline` on monotonic_seconds() at most.
  Read read(std::string& buffer, double deadline);
  /// After the output ended: 0 for a clean exit, else nonzero with `how` set to "signal 11" or
  /// such.
  int wait(std::string& how);

 private:
  struct State;
  State* state_;
};

}  // namespace gpuprobe::base
