#include "base/os/process.hpp"

#include <dlfcn.h>
#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>

#ifdef __linux__
#include <link.h>
#endif

#include "base/finding.hpp"
#include "base/os/file.hpp"

namespace gpuprobe::base {

#ifdef __linux__
std::string module_path(const void* address) {
  Dl_info info{};
  link_map* module = nullptr;
#ifdef __GLIBC__
  if (address) dladdr1(address, &info, reinterpret_cast<void**>(&module), RTLD_DL_LINKMAP);
#endif
  if (module && module->l_name[0]) return module->l_name;
  // The link still opens after a rebuild has replaced the file.
  const std::string program = link_target("/proc/self/exe");
  return is_file(program) ? program : "/proc/self/exe";
}

Strings loaded_libraries() {
  Strings paths;
  dl_iterate_phdr(
      [](dl_phdr_info* module, std::size_t, void* list) {
        if (module->dlpi_name && contains(module->dlpi_name, "/"))
          (*static_cast<Strings*>(list)).push_back(module->dlpi_name);
        return 0;
      },
      &paths);
  return paths;
}
#else
// No other POSIX system has CUDA or ROCm, so no module holds code to look at.
std::string module_path(const void* /*address*/) { return {}; }
Strings loaded_libraries() { return {}; }
#endif

Number parent_process_id(std::int64_t process) {
  return parse_number(
      trim(until(after(read_text(format("/proc/{}/status", {process})), "\nPPid:"), "\n")));
}

std::string process_name(std::int64_t process) {
  return read_text(format("/proc/{}/cmdline", {process})).c_str();  // NOLINT: up to the first NUL.
}

ProcessFacts describe_process(std::int64_t process) {
  const auto text_of = [process](const char* file) {
    return read_text(format("/proc/{}/{}", {process, file}));
  };
  ProcessFacts facts;
  facts.command = join(split(text_of("cmdline"), {"\0", 1}), " ");
  if (const Number id = parse_number(until(after(text_of("status"), "\nUid:\t"), "\t"))) {
    passwd entry{};
    passwd* found = nullptr;
    char buffer[4096];
    getpwuid_r(static_cast<uid_t>(*id), &entry, buffer, sizeof buffer, &found);
    facts.user = found ? found->pw_name : std::to_string(*id);
  }
  constexpr std::size_t start_time = 19;  // Counted after the name, which may hold anything.
  const std::string status = text_of("stat");
  const Strings fields = split(string_view(status).substr(status.rfind(')') + 1), " ");
  const Number started = fields.size() > start_time ? parse_number(fields[start_time]) : Number();
  const Number now = parse_number(until(read_text("/proc/uptime"), "."));
  if (started && now) facts.age = std::max<std::int64_t>(*now - *started / sysconf(_SC_CLK_TCK), 0);
  return facts;
}

void set_environment(const char* name, const std::string& value) { setenv(name, value.c_str(), 1); }

void replace_process(const Strings& command) {
  std::vector<char*> arguments;
  for (const std::string& argument : command)
    arguments.push_back(const_cast<char*>(argument.c_str()));
  arguments.push_back(nullptr);
  std::fflush(nullptr);
  execvp(arguments[0], arguments.data());
  reject(Code::bad_input, format("cannot run {}: {}", {command[0], std::strerror(errno)}),
         "Check its name and permissions.");
}

std::string local_timestamp() {
  timespec now{};
  clock_gettime(CLOCK_REALTIME, &now);
  tm parts{};
  localtime_r(&now.tv_sec, &parts);
  char text[32];
  std::strftime(text, sizeof text, "%Y/%m/%d %H:%M:%S", &parts);
  return format("{}.{}", {text, std::to_string(1000 + now.tv_nsec / 1000000).substr(1)});
}

}  // namespace gpuprobe::base
