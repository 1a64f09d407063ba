// What the stand-in drivers share: the machine that $STANDIN_MACHINE describes, its faults, and the
// log of calls in $STANDIN_LOG. tests/README.md has the description's keys.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <map>
#include <string>
#include <vector>

namespace standin {

struct Process {
  unsigned pid = 0;
  long long memory = -1;
  std::string name;
};

struct Gpu {
  std::string name, uuid, bus, serial, vbios;
  int major = 0, minor = 0;
  unsigned pci_id = 0, subsystem_id = 0;
  unsigned long long luid = 0;
  unsigned long long memory = 0, reserved = 0, used = 0;
  unsigned load = 0, temperature = 0;
  int multiprocessors = 0, shared_optin = 0, l2_cache = 0, compute_mode = 0, speed = 0;
  bool integrated = false, software = false, lost = false, miscomputes = false, mig = false;
  std::vector<std::string> refuses;  ///< NVML's functions that are not supported on it.
  /// What a real NVML gave: the status, then the outputs. The key is "function/argument".
  std::map<std::string, std::vector<unsigned long long>> readings;
  std::vector<Process> processes;
  std::vector<Gpu> instances;  ///< With MIG.
};

struct Machine {
  std::string driver;
  int cuda = 0;
  std::vector<Gpu> gpus;      ///< In NVML's order.
  std::vector<Gpu> adapters;  ///< DirectX's.
};

/// Read again whenever the file has changed.
const Machine& machine();

struct Output {
  template <class Value>
  Output(Value* value) : data(value), size(sizeof(Value)) {}  // NOLINT(bugprone-sizeof-expression)
  Output(char* text, std::size_t length) : data(text), size(length) {}
  void* data;
  std::size_t size;
};

/// Logs a call and acts out its fault, if it has one. Returns -1 when the call should go on, and
/// otherwise its status. Junk goes to `outputs`.
int enter(const char* function, std::initializer_list<Output> outputs = {});

void copy_text(char* out, std::size_t size, const std::string& text);

/// Processes with a context leave a note in $STANDIN_STATE, where NVML finds them.
void note_process(const Gpu& gpu, unsigned long long memory);
std::vector<Process> processes_on(const Gpu& gpu);
unsigned process_id();

}  // namespace standin

#define STANDIN_ENTER(Status, ...)                                              \
  if (const int status = standin::enter(__func__, {__VA_ARGS__}); status != -1) \
  return static_cast<Status>(status)
