#include "base/os/environment.hpp"

#include "base/os/windows/win32.hpp"

// These come after windows.h, which they need.
#include <intrin.h>
#include <shellapi.h>

namespace gpuprobe::base {
namespace {

#if defined(_M_X64) || defined(__x86_64__)
struct CpuidBit {
  const char* flag;
  int leaf;
  int reg;  ///< 1 to 3 for EBX, ECX, EDX.
  int bit;
  unsigned state;  ///< The registers that the system must save for it.
};

constexpr CpuidBit cpuid_bits[] = {
    {"sse", 1, 3, 25, 0},
    {"sse2", 1, 3, 26, 0},
    {"sse3", 1, 2, 0, 0},
    {"ssse3", 1, 2, 9, 0},
    {"sse4_1", 1, 2, 19, 0},
    {"sse4_2", 1, 2, 20, 0},
    {"sse4a", static_cast<int>(0x80000001), 2, 6, 0},
    {"avx", 1, 2, 28, 0x6},
    {"fma", 1, 2, 12, 0x6},
    {"f16c", 1, 2, 29, 0x6},
    {"avx2", 7, 1, 5, 0x6},
    {"avx512f", 7, 1, 16, 0xe6},
    {"avx512dq", 7, 1, 17, 0xe6},
    {"avx512bw", 7, 1, 30, 0xe6},
    {"avx512vl", 7, 1, 31, 0xe6},
};

std::string processor_flags() {
  Strings flags;
  const DWORD64 saved = GetEnabledXStateFeatures();
  for (const CpuidBit& known : cpuid_bits) {
    int registers[4] = {};
    __cpuidex(registers, known.leaf, 0);
    if ((static_cast<unsigned>(registers[known.reg]) >> known.bit & 1U) &&
        (saved & known.state) == known.state)
      flags.push_back(known.flag);
  }
  return join(flags, " ");
}

std::string processor_model() {
  int brand[13] = {};
  for (int part = 0; part < 3; ++part)
    __cpuidex(brand + 4 * part, static_cast<int>(0x80000002) + part, 0);
  return reinterpret_cast<const char*>(brand);
}
#else
std::string processor_flags() { return host_processor == string_view("aarch64") ? "neon" : ""; }
std::string processor_model() { return variable("PROCESSOR_IDENTIFIER"); }
#endif

}  // namespace

Strings program_arguments(int /*argc*/, char** /*argv*/) {
  int count = 0;
  wchar_t** words = CommandLineToArgvW(GetCommandLineW(), &count);
  Strings arguments;
  for (int i = 0; i < count; ++i) arguments.push_back(to_utf8(words[i]));
  LocalFree(words);
  return arguments;
}

bool is_privileged() { return false; }

std::optional<std::string> find_variable(const std::string& name) {
  const std::wstring key = to_utf16(name);
  if (GetEnvironmentVariableW(key.c_str(), nullptr, 0) == 0) return {};
  return read_utf16([&key](wchar_t* buffer, DWORD size) {
    return GetEnvironmentVariableW(key.c_str(), buffer, size);
  });
}

Strings variables_starting_with(string_view prefix) {
  Strings found;
  wchar_t* block = GetEnvironmentStringsW();  // Windows keeps it sorted.
  for (const wchar_t* entry = block; *entry; entry += lstrlenW(entry) + 1) {
    std::string text = to_utf8(entry);
    if (starts_with(upper(text), prefix)) found.push_back(std::move(text));
  }
  FreeEnvironmentStringsW(block);
  return found;
}

std::string temporary_folder() {
  return with_slashes(
      read_utf16([](wchar_t* buffer, DWORD size) { return GetTempPathW(size, buffer); }));
}

std::int64_t own_process_id() { return GetCurrentProcessId(); }

std::string host_name() {
  return read_utf16([](wchar_t* buffer, DWORD size) {
    return GetComputerNameExW(ComputerNameDnsHostname, buffer, &size) ? size : 0;
  });
}

Number processor_count() { return std::int64_t{GetActiveProcessorCount(ALL_PROCESSOR_GROUPS)}; }

std::string processor_report() {
  return format("model name: {}\nflags: {}\n", {processor_model(), processor_flags()});
}

double monotonic_seconds() {
  LARGE_INTEGER ticks{};
  LARGE_INTEGER rate{};
  QueryPerformanceCounter(&ticks);
  QueryPerformanceFrequency(&rate);
  return static_cast<double>(ticks.QuadPart) / static_cast<double>(rate.QuadPart);
}

void sleep_seconds(double seconds) { Sleep(static_cast<DWORD>(seconds * 1000)); }

}  // namespace gpuprobe::base
