#pragma once

#include "base/platform.hpp"
#include "base/text.hpp"

namespace gpuprobe::base {

#ifdef __linux__
inline constexpr bool on_linux = true;
#else
inline constexpr bool on_linux = false;
#endif

#if defined(__aarch64__) || defined(_M_ARM64)
inline constexpr const char* host_processor = "aarch64";
#elif defined(__x86_64__) || defined(_M_X64)
inline constexpr const char* host_processor = "x86_64";
#elif defined(__powerpc64__)
inline constexpr const char* host_processor = "ppc64le";
#else
inline constexpr const char* host_processor = "";
#endif

/// Which of the levels x86-64-v1 to v4 this processor has. 0 on others.
inline int x86_64_level() {
#if defined(__x86_64__) && defined(__linux__)
  __builtin_cpu_init();  // The startup check runs before the constructor that would do it.
  if (!__builtin_cpu_supports("sse4.2") || !__builtin_cpu_supports("popcnt")) return 1;
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi2") ||
      !__builtin_cpu_supports("fma"))
    return 2;
  return __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
                 __builtin_cpu_supports("avx512vl")
             ? 4
             : 3;
#else
  return 0;
#endif
}

/// main()'s arguments as UTF-8, which on Windows they are not.
Strings program_arguments(int argc, char** argv);

/// Whether this is a setuid or setgid program, whose environment is someone else's.
bool is_privileged();
/// A privileged program sees only the variables that steer the drivers, and a fixed PATH.
/// Nothing when the variable is not set, which is not the same as empty.
std::optional<std::string> find_variable(const std::string& name);
/// Empty when it is not set.
std::string variable(const std::string& name);
/// "NAME=value" for each variable whose name starts with `prefix`, sorted.
Strings variables_starting_with(string_view prefix);
/// Splits PATH and its like, and CMake's lists of paths.
Strings split_paths(string_view list);
/// A path in /sys, /proc, /dev or /etc, below GPUPROBE_SYSROOT if that is set.
std::string system_path(string_view path);
/// Looks a bare name up on `search_path`, or checks a path. Empty when there is no such program.
std::string find_program(string_view name, string_view search_path = variable("PATH"));
/// Where this user's temporary files go.
std::string temporary_folder();

std::int64_t own_process_id();
std::string host_name();
Number processor_count();
/// "model name: ..." and "flags: ..." lines, on a system without /proc/cpuinfo. May be empty.
std::string processor_report();
/// Seconds on a clock that never steps back.
double monotonic_seconds();
/// Returns early when a signal arrives.
void sleep_seconds(double seconds);

inline constexpr const char* null_file = on_windows ? "NUL" : "/dev/null";

}  // namespace gpuprobe::base
