#include "base/os/environment.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <ctime>

#include "base/os/mounted_system.hpp"

#ifdef __linux__
#include <sys/auxv.h>
#else
extern char** environ;
#endif

namespace gpuprobe::base {

Strings program_arguments(int argc, char** argv) { return {argv, argv + argc}; }

bool is_privileged() {
#ifdef __linux__
  return getauxval(AT_SECURE) != 0;
#else
  return issetugid() != 0;
#endif
}

std::optional<std::string> find_variable(const std::string& name) {
  if (mounted_system) return mounted_system->variable(name);
  const bool steers_drivers = ends_with(name, "_VISIBLE_DEVICES") ||
                              starts_with(name, "HSA_OVERRIDE_") || ends_with(name, "_JIT") ||
                              name == "CUDA_DEVICE_ORDER";
  if (is_privileged() && !steers_drivers)
    return name == "PATH" ? std::optional<std::string>("/usr/bin:/bin") : std::nullopt;
  const char* text = std::getenv(name.c_str());
  if (!text) return {};
  return text;
}

Strings variables_starting_with(string_view prefix) {
  Strings found;
  for (char** entry = environ; entry && *entry; ++entry) {
    if (starts_with(*entry, prefix)) found.emplace_back(*entry);
  }
  std::sort(found.begin(), found.end());
  return found;
}

std::string temporary_folder() { return variable("TMPDIR").empty() ? "/tmp" : variable("TMPDIR"); }

std::int64_t own_process_id() { return getpid(); }

std::string host_name() {
  char name[256] = {};
  return gethostname(name, sizeof name - 1) == 0 ? name : "";
}

Number processor_count() {
  const std::int64_t count = sysconf(_SC_NPROCESSORS_ONLN);
  return count > 0 ? Number(count) : Number();
}

std::string processor_report() { return {}; }

double monotonic_seconds() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) * 1e-9;
}

void sleep_seconds(double seconds) {
  timespec span{};
  span.tv_sec = static_cast<time_t>(seconds);
  span.tv_nsec = static_cast<long>((seconds - static_cast<double>(span.tv_sec)) * 1e9);
  nanosleep(&span, nullptr);
}

}  // namespace gpuprobe::base
