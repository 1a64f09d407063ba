#include "toolchain/host_compiler.hpp"

#include "base/os/command.hpp"
#include "base/os/environment.hpp"
#include "base/os/file.hpp"
#include "toolchain/flags.hpp"

namespace gpuprobe::toolchain {
namespace {

constexpr const char* default_host_compiler = on_windows ? "cl" : "gcc";

struct HostFamily {
  const char* name;
  const char* macro;
  const char* program;
};

constexpr HostFamily gcc_family{"GCC", "__GNUC__", "g++"};
constexpr HostFamily clang_family{"Clang", "__clang_major__", "clang++"};
constexpr HostFamily msvc_family{"MSVC", "_MSC_VER", "cl"};

std::string limit_header(const Compiler& nvcc) {
  return join_path(nvcc.include_dir, "crt/host_config.h");
}

// Reads the condition above the header's "#error -- unsupported": "#if __GNUC__ > 15", or
// "#if (__clang_major__ >= 21) || ...".
Number newest_allowed(const Compiler& nvcc, const HostFamily& family) {
  const std::string text = read_text(limit_header(nvcc));
  const std::string test = format("{} >", {family.macro});
  for (string_view rest = text; !(rest = after(rest, test)).empty();) {
    if (starts_with(trim(after(rest, "\n")), "#error"))
      return first_version(rest).major - (rest[0] == '=' ? 1 : 0);
  }
  return {};
}

void identify(HostCompiler& host, const Compiler& nvcc) {
  const std::string banner = run_command({host.path, "--version"}).output;
  const HostFamily* family = nullptr;
  if (contains(banner, "clang version")) {
    family = &clang_family;
    host.version = first_version(after(banner, "clang version")).major;
  } else if (contains(banner, "Microsoft")) {
    family = &msvc_family;
    Version full;  // Some languages put "x64" first.
    for (const std::string& word : split(banner, " \r\n")) {
      if (full.patch < 0) full = first_version(word);
    }
    host.version = full.major * 100 + full.minor;
  } else if (contains(banner, "Free Software Foundation") || contains(lower(banner), "gcc") ||
             contains(banner, "g++")) {
    family = &gcc_family;
    host.version = first_version(run_command({host.path, "-dumpversion"}).output).major;
  }
  if (!family) return;
  host.family = family->name;
  host.limit_header = limit_header(nvcc);
  host.newest_allowed = newest_allowed(nvcc, *family);
  if (family != &msvc_family) host.machine = trim(run_command({host.path, "-dumpmachine"}).output);
}

}  // namespace

std::string named_host_compiler(const CudaRequest& request) {
  // nvcc takes the last -ccbin, and CMake's comes before the flags.
  for (const std::string& choice :
       {flag_value(common_flags(request), {"-ccbin", "--compiler-bindir"}),
        request.host_compiler.value, variable("NVCC_CCBIN")}) {
    if (!choice.empty()) return choice;
  }
  return {};
}

std::string locate_host_compiler(const Compiler& nvcc, const CudaRequest& request) {
  std::string name = named_host_compiler(request);
  if (is_directory(name)) name = join_path(name, default_host_compiler);
  return find_program(name.empty() ? default_host_compiler : name,
                      nvcc.search_path.empty() ? variable("PATH") : nvcc.search_path);
}

HostCompiler describe_host_compiler(const Compiler& nvcc, const CudaRequest& request) {
  HostCompiler host;
  host.name = named_host_compiler(request);
  if (host.name.empty()) host.name = default_host_compiler;
  host.path = locate_host_compiler(nvcc, request);
  if (!host.path.empty()) identify(host, nvcc);
  if (contains(join(common_flags(request), " "), "-allow-unsupported-compiler"))
    host.newest_allowed.reset();
  return host;
}

Strings other_host_compilers(const Compiler& nvcc, const CudaRequest& request) {
  constexpr std::int64_t releases_to_go_back = 8;
  Strings names;
  for (const HostFamily& family : {gcc_family, clang_family}) {
    const std::int64_t limit = newest_allowed(nvcc, family).value_or(0);
    for (std::int64_t major = limit; major > 0 && major > limit - releases_to_go_back; --major)
      names.push_back(format("{}-{}", {family.program, major}));
    names.emplace_back(family.program);
  }
  Strings seen{real_path(locate_host_compiler(nvcc, request))};
  Strings paths;
  for (const std::string& name : names) {
    const std::string path = find_program(name);
    if (path.empty() || includes(seen, real_path(path))) continue;
    seen.push_back(real_path(path));
    paths.push_back(path);
  }
  return paths;
}

}  // namespace gpuprobe::toolchain
