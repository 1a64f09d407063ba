#include "os/environment.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <ctime>

#ifndef __linux__
extern char** environ;
#endif

namespace gpuprobe::detail {

Strings program_arguments(int argc, char** argv) { return {argv, argv + argc}; }

std::optional<std::string> find_variable(const std::string& name) {
  const char* text = std::getenv(name.c_str());
  if (!text) return {};
  return text;
}

Strings variables_starting_with(string_view prefix) {
  Strings found;
  for (char** entry = environ; *entry; ++entry) {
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

}  // namespace gpuprobe::detail
