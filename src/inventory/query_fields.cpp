#include "inventory/query_fields.hpp"

#include "base/os/process.hpp"

namespace gpuprobe::inventory {
namespace {

// Each reader has the signature of QueryField::read.
using Field = const QueryField&;

int as_number(int status, std::int64_t number, std::string& value) {
  value = std::to_string(number);
  return status;
}

int read_timestamp(const QueriedGpu& /*gpu*/, Field /*field*/, std::string& value) {
  value = local_timestamp();
  return 0;
}

int read_index(const QueriedGpu& gpu, Field field, std::string& value) {
  return as_number(0, field.detail ? gpu.count : gpu.index, value);
}

int read_driver_version(const QueriedGpu& gpu, Field /*field*/, std::string& value) {
  char text[96] = {};
  const int status = gpu.nvml.call("nvmlSystemGetDriverVersion", text, unsigned{sizeof text});
  value = buffer_text(text, sizeof text);
  return status;
}

int read_words(const QueriedGpu& gpu, Field field, std::string& value) {
  return read_nvml_text(gpu.nvml, field.function, gpu.handle, value);
}

int read_unsigned(const QueriedGpu& gpu, Field field, std::string& value) {
  unsigned number = 0;
  const int status = gpu.nvml.call(field.function, gpu.handle, &number);
  return as_number(status, number, value);
}

int read_of_kind(const QueriedGpu& gpu, Field field, std::string& value) {
  unsigned number = 0;
  const int status = gpu.nvml.call(field.function, gpu.handle, field.detail, &number);
  return as_number(status, number, value);
}

int read_one_of_two(const QueriedGpu& gpu, Field field, std::string& value) {
  unsigned numbers[2] = {};
  const int status = gpu.nvml.call(field.function, gpu.handle, &numbers[0], &numbers[1]);
  return as_number(status, numbers[field.detail], value);
}

int read_field_value(const QueriedGpu& gpu, Field field, std::string& value) {
  NvmlFieldValue answer{};
  answer.id = static_cast<unsigned>(field.detail);
  const int status = gpu.nvml.call("nvmlDeviceGetFieldValues", gpu.handle, 1, &answer);
  return as_number(status ? status : answer.status, answer.number, value);
}

// The detail's upper bit picks uncorrected errors, and its lower one those of the GPU's whole life.
int read_ecc_errors(const QueriedGpu& gpu, Field field, std::string& value) {
  unsigned long long count = 0;
  const int status = gpu.nvml.call("nvmlDeviceGetTotalEccErrors", gpu.handle, field.detail / 2,
                                   field.detail % 2, &count);
  return as_number(status, static_cast<std::int64_t>(count), value);
}

// The detail is one reason's bit, or 0 for the whole mask. Drivers before 535 say "Throttle".
int read_clock_reasons(const QueriedGpu& gpu, Field field, std::string& value) {
  unsigned long long mask = 0;
  int status = VendorApi::missing_symbol;
  for (const char* word : {"Event", "Throttle"}) {
    if (status == VendorApi::missing_symbol)
      status = gpu.nvml.call(format(field.function, {word}).c_str(), gpu.handle, &mask);
  }
  value = !field.detail                                ? "0x" + upper(hex(mask, 16))
          : mask & static_cast<unsigned>(field.detail) ? "Active"
                                                       : "Not Active";
  return status;
}

int read_yes_or_no(const QueriedGpu& gpu, Field field, std::string& value) {
  const int status = read_unsigned(gpu, field, value);
  value = value == "0" ? "No" : "Yes";
  return status;
}

template <int (*read)(const QueriedGpu&, Field, std::string&)>
int read_switch(const QueriedGpu& gpu, Field field, std::string& value) {
  const int status = read(gpu, field, value);
  value = value == "0" ? "Disabled" : "Enabled";
  return status;
}

template <int (*read)(const QueriedGpu&, Field, std::string&)>
int read_watts(const QueriedGpu& gpu, Field field, std::string& value) {
  const int status = read(gpu, field, value);
  const std::int64_t hundredths = (parse_number(value).value_or(0) + 5) / 10;
  value = format("{}.{}{}", {hundredths / 100, hundredths / 10 % 10, hundredths % 10});
  return status;
}

int read_display_mode(const QueriedGpu& gpu, Field field, std::string& value) {
  constexpr int first_driver_without = 580;
  read_driver_version(gpu, field, value);
  return first_version(value).major >= first_driver_without
             ? nvml_status::deprecated
             : read_switch<read_unsigned>(gpu, field, value);
}

int read_pstate(const QueriedGpu& gpu, Field field, std::string& value) {
  const int status = read_unsigned(gpu, field, value);
  if (status == 0 && parse_number(value) > Number(15)) return nvml_status::not_supported;
  value.insert(0, "P");
  return status;
}

int read_compute_mode(const QueriedGpu& gpu, Field field, std::string& value) {
  constexpr const char* modes[] = {"Default", "Exclusive_Thread", "Prohibited",
                                   "Exclusive_Process"};
  unsigned mode = 0;
  const int status = gpu.nvml.call(field.function, gpu.handle, &mode);
  if (mode > 3) return nvml_status::unknown;
  value = modes[mode];
  return status;
}

int read_capability(const QueriedGpu& gpu, Field field, std::string& value) {
  int major = 0;
  int minor = 0;
  const int status = gpu.nvml.call(field.function, gpu.handle, &major, &minor);
  value = format("{}.{}", {major, minor});
  return status;
}

int read_pci(const QueriedGpu& gpu, Field field, std::string& value) {
  NvmlPciInfo pci{};
  const int status = gpu.nvml.call("nvmlDeviceGetPciInfo_v3", gpu.handle, &pci);
  const unsigned parts[] = {
      0, pci.domain, pci.bus, pci.device, pci.device_and_vendor_id, pci.subsystem_id};
  constexpr int widths[] = {0, 4, 2, 2, 8, 8};
  value = field.detail ? "0x" + upper(hex(parts[field.detail], widths[field.detail]))
                       : upper(buffer_text(pci.bus_id, sizeof pci.bus_id));
  return status;
}

int read_memory(const QueriedGpu& gpu, Field field, std::string& value) {
  NvmlMemory memory;
  const int status = read_nvml_memory(gpu.nvml, gpu.handle, memory);
  const std::uint64_t parts[] = {memory.total, memory.reserved, memory.used, memory.free};
  value = mebibytes(parts[field.detail]);
  return status == 0 && field.detail == 1 && memory.version == 0 ? nvml_status::not_supported
                                                                 : status;
}

int read_utilization(const QueriedGpu& gpu, Field field, std::string& value) {
  NvmlUtilization load{};
  const int status = gpu.nvml.call("nvmlDeviceGetUtilizationRates", gpu.handle, &load);
  return as_number(status, field.detail ? load.memory : load.gpu, value);
}

const char* missing_value_text(int status) {
  switch (status) {
    case VendorApi::missing_symbol:
    case nvml_status::function_not_found:
    case nvml_status::not_supported: return "[N/A]";
    case nvml_status::no_permission: return "[Insufficient Permissions]";
    case nvml_status::gpu_is_lost: return "[GPU is lost]";
    case nvml_status::deprecated: return "[Requested functionality has been deprecated]";
    default: return "[Unknown Error]";
  }
}

constexpr const char* current_reasons = "nvmlDeviceGetCurrentClocks{}Reasons";

// clang-format off
constexpr QueryField field_table[] = {
  {"timestamp", "", "When the query was made", read_timestamp},
  {"driver_version kmd_version", "", "The driver's version", read_driver_version},
  {"count", "", "How many GPUs there are", read_index, "", 1},
  {"index", "", "NVML's index, which need not be CUDA's", read_index},
  {"name gpu_name", "", "The product's name", read_words, "nvmlDeviceGetName"},
  {"serial gpu_serial", "", "The board's serial number", read_words, "nvmlDeviceGetSerial"},
  {"uuid gpu_uuid", "", "The GPU's lasting identifier", read_words, "nvmlDeviceGetUUID"},
  {"vbios_version", "", "The firmware's version", read_words, "nvmlDeviceGetVbiosVersion"},
  {"compute_cap", "", "The compute capability", read_capability,
   "nvmlDeviceGetCudaComputeCapability"},
  {"compute_mode", "", "Who may create contexts", read_compute_mode, "nvmlDeviceGetComputeMode"},
  {"pci.bus_id gpu_bus_id", "", "The PCI address", read_pci},
  {"pci.domain", "", "Its domain", read_pci, "", 1},
  {"pci.bus", "", "Its bus", read_pci, "", 2},
  {"pci.device", "", "Its device", read_pci, "", 3},
  {"pci.device_id", "", "The device and vendor id", read_pci, "", 4},
  {"pci.sub_device_id", "", "The subsystem id", read_pci, "", 5},
  {"pcie.link.gen.current", "", "The link's generation now", read_unsigned,
   "nvmlDeviceGetCurrPcieLinkGeneration"},
  {"pcie.link.gen.gpucurrent", "", "The same, by its newer name", read_unsigned,
   "nvmlDeviceGetCurrPcieLinkGeneration"},
  {"pcie.link.gen.gpumax", "", "The highest of the GPU alone", read_unsigned,
   "nvmlDeviceGetGpuMaxPcieLinkGeneration"},
  {"pcie.link.gen.max", "", "The highest in this machine", read_unsigned,
   "nvmlDeviceGetMaxPcieLinkGeneration"},
  {"pcie.link.width.current", "", "The link's lanes now", read_unsigned,
   "nvmlDeviceGetCurrPcieLinkWidth"},
  {"pcie.link.width.max", "", "Its most", read_unsigned, "nvmlDeviceGetMaxPcieLinkWidth"},
  {"display_mode", "", "Whether a display is connected (drivers before 580)", read_display_mode,
   "nvmlDeviceGetDisplayMode"},
  {"display_attached", "", "Whether a display is connected", read_yes_or_no,
   "nvmlDeviceGetDisplayMode"},
  {"display_active", "", "Whether a display is in use", read_switch<read_unsigned>,
   "nvmlDeviceGetDisplayActive"},
  {"persistence_mode", "", "Whether the driver stays loaded", read_switch<read_unsigned>,
   "nvmlDeviceGetPersistenceMode"},
  {"ecc.mode.current", "", "Whether memory errors are corrected", read_switch<read_one_of_two>,
   "nvmlDeviceGetEccMode"},
  {"ecc.mode.pending", "", "The same after a reboot", read_switch<read_one_of_two>,
   "nvmlDeviceGetEccMode", 1},
  {"ecc.errors.corrected.volatile.total", "", "Errors corrected since the driver was loaded",
   read_ecc_errors},
  {"ecc.errors.corrected.aggregate.total", "", "The same in the GPU's life", read_ecc_errors, "",
   1},
  {"ecc.errors.uncorrected.volatile.total", "", "Errors not corrected since it was loaded",
   read_ecc_errors, "", 2},
  {"ecc.errors.uncorrected.aggregate.total", "", "The same in the GPU's life", read_ecc_errors,
   "", 3},
  {"mig.mode.current", "", "Whether MIG is on", read_switch<read_one_of_two>,
   "nvmlDeviceGetMigMode"},
  {"mig.mode.pending", "", "The same after a reset", read_switch<read_one_of_two>,
   "nvmlDeviceGetMigMode", 1},
  {"pstate", "", "P0 (fastest) to P15", read_pstate, "nvmlDeviceGetPerformanceState"},
  {"fan.speed", "%", "The fan's intended speed", read_unsigned, "nvmlDeviceGetFanSpeed"},
  {"temperature.gpu", "", "In degrees Celsius", read_of_kind, "nvmlDeviceGetTemperature"},
  {"temperature.memory", "", "The memory's, in degrees Celsius", read_field_value, "",
   nvml_field::memory_temperature},
  {"memory.total", "MiB", "All memory", read_memory},
  {"memory.reserved", "MiB", "What the driver keeps", read_memory, "", 1},
  {"memory.used", "MiB", "What programs hold", read_memory, "", 2},
  {"memory.free", "MiB", "What is left", read_memory, "", 3},
  {"utilization.gpu", "%", "The share of time in kernels", read_utilization},
  {"utilization.memory", "%", "The share of time in memory access", read_utilization, "", 1},
  {"utilization.encoder", "%", "The video encoder's load", read_one_of_two,
   "nvmlDeviceGetEncoderUtilization"},
  {"utilization.decoder", "%", "The video decoder's load", read_one_of_two,
   "nvmlDeviceGetDecoderUtilization"},
  {"power.management", "", "Whether power is managed", read_switch<read_unsigned>,
   "nvmlDeviceGetPowerManagementMode"},
  {"power.draw", "W", "The board's power", read_watts<read_unsigned>, "nvmlDeviceGetPowerUsage"},
  {"power.draw.average gpu.power.draw.average", "W", "Its mean over a second",
   read_watts<read_field_value>, "", nvml_field::average_power},
  {"power.draw.instant gpu.power.draw.instant", "W", "Its latest reading",
   read_watts<read_field_value>, "", nvml_field::instant_power},
  {"power.limit gpu.power.requested_limit", "W", "The limit that was set",
   read_watts<read_unsigned>, "nvmlDeviceGetPowerManagementLimit"},
  {"enforced.power.limit gpu.power.current_limit", "W", "The limit in force",
   read_watts<read_unsigned>, "nvmlDeviceGetEnforcedPowerLimit"},
  {"power.default_limit gpu.power.default_limit", "W", "The limit after a boot",
   read_watts<read_unsigned>, "nvmlDeviceGetPowerManagementDefaultLimit"},
  {"power.min_limit gpu.power.min_limit", "W", "The lowest that can be set",
   read_watts<read_one_of_two>, "nvmlDeviceGetPowerManagementLimitConstraints"},
  {"power.max_limit gpu.power.max_limit", "W", "The highest that can be set",
   read_watts<read_one_of_two>, "nvmlDeviceGetPowerManagementLimitConstraints", 1},
  {"clocks.current.graphics clocks.gr", "MHz", "The graphics clock", read_of_kind,
   "nvmlDeviceGetClockInfo"},
  {"clocks.current.sm clocks.sm", "MHz", "The multiprocessors' clock", read_of_kind,
   "nvmlDeviceGetClockInfo", 1},
  {"clocks.current.memory clocks.mem", "MHz", "The memory's clock", read_of_kind,
   "nvmlDeviceGetClockInfo", 2},
  {"clocks.current.video clocks.video", "MHz", "The video engines' clock", read_of_kind,
   "nvmlDeviceGetClockInfo", 3},
  {"clocks.max.graphics clocks.max.gr", "MHz", "The highest graphics clock", read_of_kind,
   "nvmlDeviceGetMaxClockInfo"},
  {"clocks.max.sm", "MHz", "The multiprocessors' highest", read_of_kind,
   "nvmlDeviceGetMaxClockInfo", 1},
  {"clocks.max.memory clocks.max.mem", "MHz", "The memory's highest", read_of_kind,
   "nvmlDeviceGetMaxClockInfo", 2},
  {"clocks.applications.graphics clocks.applications.gr", "MHz", "The graphics clock that was set",
   read_of_kind, "nvmlDeviceGetApplicationsClock"},
  {"clocks.applications.memory clocks.applications.mem", "MHz", "The memory clock that was set",
   read_of_kind, "nvmlDeviceGetApplicationsClock", 2},
  {"clocks.default_applications.graphics clocks.default_applications.gr", "MHz",
   "The graphics clock after a boot", read_of_kind, "nvmlDeviceGetDefaultApplicationsClock"},
  {"clocks.default_applications.memory clocks.default_applications.mem", "MHz",
   "The memory clock after a boot", read_of_kind, "nvmlDeviceGetDefaultApplicationsClock", 2},
  {"clocks_event_reasons.supported clocks_throttle_reasons.supported", "",
   "The reasons to slow the clocks that it knows", read_clock_reasons,
   "nvmlDeviceGetSupportedClocks{}Reasons"},
  {"clocks_event_reasons.active clocks_throttle_reasons.active", "",
   "Those that hold now", read_clock_reasons, current_reasons},
  {"clocks_event_reasons.gpu_idle clocks_throttle_reasons.gpu_idle", "",
   "Nothing runs", read_clock_reasons, current_reasons, 0x1},
  {"clocks_event_reasons.applications_clocks_setting "
   "clocks_throttle_reasons.applications_clocks_setting", "",
   "The clocks were set lower", read_clock_reasons, current_reasons, 0x2},
  {"clocks_event_reasons.sw_power_cap clocks_throttle_reasons.sw_power_cap", "",
   "The power limit was reached", read_clock_reasons, current_reasons, 0x4},
  {"clocks_event_reasons.hw_slowdown clocks_throttle_reasons.hw_slowdown", "",
   "The hardware slows itself", read_clock_reasons, current_reasons, 0x8},
  {"clocks_event_reasons.sync_boost clocks_throttle_reasons.sync_boost", "",
   "It waits for a slower GPU", read_clock_reasons, current_reasons, 0x10},
  {"clocks_event_reasons.sw_thermal_slowdown clocks_throttle_reasons.sw_thermal_slowdown", "",
   "The driver finds it too hot", read_clock_reasons, current_reasons, 0x20},
  {"clocks_event_reasons.hw_thermal_slowdown clocks_throttle_reasons.hw_thermal_slowdown", "",
   "The hardware finds it too hot", read_clock_reasons, current_reasons, 0x40},
  {"clocks_event_reasons.hw_power_brake_slowdown "
   "clocks_throttle_reasons.hw_power_brake_slowdown", "",
   "The power supply asked for it", read_clock_reasons, current_reasons, 0x80},
};
// clang-format on

}  // namespace

const std::vector<QueryField>& gpu_fields() {
  static const std::vector<QueryField> fields(std::begin(field_table), std::end(field_table));
  return fields;
}

const QueryField* find_gpu_field(string_view name) {
  const std::string wanted = format(" {} ", {name});
  for (const QueryField& field : gpu_fields()) {
    if (!contains(name, " ") && contains(format(" {} ", {field.names}), wanted)) return &field;
  }
  return nullptr;
}

std::string read_gpu_field(const QueriedGpu& gpu, string_view name) {
  const QueryField& field = *find_gpu_field(name);
  std::string value;
  const int status = field.read(gpu, field, value);
  return status == 0 ? value : missing_value_text(status);
}

Number parse_mebibytes(string_view cell) { return parse_decimal(cell, 1 << 20); }

std::string mebibytes(std::uint64_t bytes) {
  return std::to_string((bytes >> 20U) + (bytes % (1U << 20U) ? 1 : 0));
}

}  // namespace gpuprobe::inventory
