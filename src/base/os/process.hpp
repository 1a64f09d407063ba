// This process and its neighbours.
#pragma once

#include "base/text.hpp"

namespace gpuprobe::base {

/// The executable or library that holds `address`; the executable for any other address.
std::string module_path(const void* address);
/// The shared libraries that this process has loaded.
Strings loaded_libraries();

/// Empty when there is no such process, as far as this one can see.
Number parent_process_id(std::int64_t process);
std::string process_name(std::int64_t process);

struct ProcessFacts {
  std::string user;
  std::string command;
  Number age;  ///< Seconds.
};

/// Unknown for a process that this one cannot see, and on Windows.
ProcessFacts describe_process(std::int64_t process);

void set_environment(const char* name, const std::string& value);
/// Runs `command` in place of this process. Throws Error when it cannot be started.
[[noreturn]] void replace_process(const Strings& command);

/// "2026/06/24 10:26:34.977", in local time.
std::string local_timestamp();

}  // namespace gpuprobe::base
