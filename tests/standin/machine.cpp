#include "machine.hpp"

#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <list>
#include <nlohmann/json.hpp>
#include <thread>

namespace standin {
namespace {

using nlohmann::json;
constexpr unsigned long long mib = 1ULL << 20U;

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

// JSON cannot hold bytes that are no UTF-8, so a text may be given as "hex:ff00".
std::string read_text(const json& object, const char* key) {
  std::string text = object.value(key, "");
  if (text.rfind("hex:", 0) != 0) return text;
  std::string bytes;
  for (std::size_t i = 4; i < text.size(); i += 2)
    bytes += static_cast<char>(std::stoi(text.substr(i, 2), nullptr, 16));
  return bytes;
}

unsigned long long read_size(const json& object, const char* key, double mebibytes) {
  return static_cast<unsigned long long>(object.value(key, mebibytes) * mib);
}

Gpu read_gpu(const json& object) {
  Gpu gpu;
  gpu.name = read_text(object, "name");
  gpu.uuid = read_text(object, "uuid");
  gpu.bus = read_text(object, "bus");
  gpu.serial = read_text(object, "serial");
  gpu.major = object.value("capability", 0) / 10;
  gpu.minor = object.value("capability", 0) % 10;
  gpu.pci_id = object.value("pci_id", 0x233010deU);
  gpu.subsystem_id = object.value("subsystem_id", 0x16c110deU);
  gpu.vbios = object.value("vbios", "96.00.74.00.01");
  gpu.luid = object.value("luid", 0ULL);
  gpu.memory = read_size(object, "memory_mib", 16384);
  gpu.reserved = read_size(object, "reserved_mib", 0);
  gpu.used = read_size(object, "used_mib", 0);
  gpu.load = object.value("load", 0U);
  gpu.temperature = object.value("temperature", 40U);
  gpu.multiprocessors = object.value("multiprocessors", 64);
  gpu.shared_optin = object.value("shared_optin", 101376);
  gpu.l2_cache = object.value("l2_cache", 4194304);
  gpu.compute_mode = object.value("compute_mode", 0);
  gpu.speed = object.value("speed", 0);
  gpu.integrated = object.value("integrated", false);
  gpu.software = object.value("software", false);
  gpu.lost = object.value("lost", false);
  gpu.miscomputes = object.value("miscomputes", false);
  gpu.refuses = object.value("refuses", gpu.refuses);
  gpu.readings = object.value("readings", gpu.readings);
  for (const json& process : object.value("processes", json::array())) {
    gpu.processes.push_back({process.value("pid", 0U),
                             process.value("memory_mib", -1LL) * static_cast<long long>(mib),
                             read_text(process, "name")});
  }
  gpu.mig = object.contains("instances");
  for (const json& instance : object.value("instances", json::array()))
    gpu.instances.push_back(read_gpu(instance));
  return gpu;
}

struct Description {
  std::filesystem::file_time_type time;
  Machine machine;
  json faults;
  json delays;
};

// Earlier readings are kept, because handles point into them.
const Description& description() {
  static auto& readings = *new std::list<Description>;
  const std::string path = environment("STANDIN_MACHINE");
  const auto time = std::filesystem::last_write_time(path);
  if (!readings.empty() && readings.back().time == time) return readings.back();
  const json object = json::parse(std::ifstream(path));
  Machine machine{object.value("driver", "580.65.06"), object.value("cuda", 13000), {}, {}};
  for (const json& gpu : object.value("gpus", json::array())) machine.gpus.push_back(read_gpu(gpu));
  for (const json& adapter : object.value("adapters", json::array()))
    machine.adapters.push_back(read_gpu(adapter));
  return readings.emplace_back(Description{time, machine, object.value("faults", json::object()),
                                           object.value("delays", json::object())});
}

}  // namespace

const Machine& machine() { return description().machine; }

unsigned process_id() { return static_cast<unsigned>(getpid()); }

int enter(const char* function, std::initializer_list<Output> outputs) {
  if (const std::string log = environment("STANDIN_LOG"); !log.empty()) {
    std::ofstream(log, std::ios::app)
        << std::string(function) + " " + std::to_string(process_id()) + "\n";
  }
  std::this_thread::sleep_for(std::chrono::milliseconds(description().delays.value(function, 0)));
  const json fault = description().faults.value(function, json());
  if (fault.is_number()) return fault.get<int>();
  if (fault == "print") {
    std::puts("{ a driver's banner");
    std::fflush(stdout);
  }
  if (fault == "exit") std::_Exit(0);
  if (fault == "crash") {
    volatile int* volatile nowhere = nullptr;
    *nowhere = 1;  // NOLINT(clang-analyzer-core.NullDereference)
  }
  if (fault == "hang") {
    std::signal(SIGTERM, SIG_IGN);
    std::this_thread::sleep_for(std::chrono::minutes(5));
  }
  if (fault != "junk") return -1;
  for (const Output& output : outputs) std::memset(output.data, 0xa5, output.size);
  return 0;
}

void copy_text(char* out, std::size_t size, const std::string& text) {
  std::snprintf(out, size, "%s", text.c_str());
}

void note_process(const Gpu& gpu, unsigned long long memory) {
  const std::string folder = environment("STANDIN_STATE");
  if (folder.empty()) return;
  const std::string path = folder + "/" + std::to_string(process_id());
  std::ofstream(path + ".new") << process_id() << ' ' << gpu.uuid << ' ' << memory;
  std::filesystem::rename(path + ".new", path);
}

std::vector<Process> processes_on(const Gpu& gpu) {
  std::vector<Process> processes = gpu.processes;
  std::error_code none;
  for (const auto& note : std::filesystem::directory_iterator(environment("STANDIN_STATE"), none)) {
    Process process;
    std::string uuid;
    std::ifstream(note.path()) >> process.pid >> uuid >> process.memory;
    const bool alive =
        std::filesystem::exists("/proc/" + std::to_string(process.pid) + "/exe", none);
    if (uuid == gpu.uuid && alive && !note.path().has_extension()) processes.push_back(process);
  }
  return processes;
}

}  // namespace standin
