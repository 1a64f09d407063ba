#include "inventory/query.hpp"

#include <algorithm>

#include "base/os/process.hpp"

namespace gpuprobe::inventory {

void transfer(Transfer& members, QueryRequest& request) {
  members(request.rows, request.fields, request.ids, request.interval_ms);
}

namespace {

using Rows = QueryRequest::Rows;

// Returns NVML's status. _v2 comes first: drivers 535.43 to 535.86 fill a larger record in _v3.
int list_processes(const QueriedGpu& gpu, const char* kind, std::vector<NvmlProcess>& processes) {
  constexpr unsigned most_processes = 1U << 16U;
  int status = 0;
  for (const char* version : {"_v2", "_v3"}) {
    const std::string function = format("nvmlDeviceGet{}RunningProcesses{}", {kind, version});
    for (unsigned room = 64; room <= most_processes; room *= 4) {
      std::vector<NvmlProcess> listed(room);
      unsigned count = room;
      status = gpu.nvml.call(function.c_str(), gpu.handle, &count, listed.data());
      if (status == nvml_status::insufficient_size) continue;
      if (status == 0 && count > room) return nvml_status::unknown;
      if (status == 0) processes.insert(processes.end(), listed.begin(), listed.begin() + count);
      break;
    }
    if (status != VendorApi::missing_symbol) break;
  }
  return status;
}

std::string read_process_field(const QueriedGpu& gpu, const NvmlProcess& process,
                               string_view name) {
  if (name == "pid") return std::to_string(process.pid);
  if (name == "used_gpu_memory")
    return process.memory == nvml_not_available ? "[N/A]" : mebibytes(process.memory);
  if (name != "process_name") return read_gpu_field(gpu, name);
  char text[1024] = {};
  if (gpu.nvml.call("nvmlSystemGetProcessName", process.pid, text, unsigned{sizeof text}) == 0)
    return buffer_text(text, sizeof text);
  const std::string own = process_name(process.pid);
  return own.empty() ? "[Not Found]" : own;
}

class QueryTask {
 public:
  QueryTask(const VendorApi& nvml, string_view argument)
      : nvml_(nvml), request_(decode<QueryRequest>(argument).value()) {}

  void run() {
    if (!start_nvml(nvml_, count_)) return;
    const std::vector<unsigned> indices = wanted_indices();
    for (double due = monotonic_seconds(); !indices.empty();) {
      for (const unsigned index : indices) send_gpu(index);
      if (request_.interval_ms == 0) break;
      send(nvml_.sink(), "sample", "");
      due += request_.interval_ms / 1000.0;
      const double now = monotonic_seconds();
      if (due > now)
        sleep_seconds(due - now);
      else
        due = now;
    }
    if (indices.empty()) send(nvml_.sink(), "not-found", join(request_.ids, ","));
    nvml_.call("nvmlShutdown");
  }

 private:
  [[nodiscard]] bool has_id(unsigned index, const std::string& id) const {
    if (id.size() < 5 && parse_number(id)) return parse_number(id) == Number(index);
    QueriedGpu gpu{nvml_, nullptr, index, count_};
    if (nvml_.call("nvmlDeviceGetHandleByIndex_v2", index, &gpu.handle) != 0) return false;
    if (contains(id, ":")) {
      const std::string address = normal_bus_id(contains(id, ".") ? id : id + ".0");
      return !address.empty() && address == normal_bus_id(read_gpu_field(gpu, "pci.bus_id"));
    }
    return id == read_gpu_field(gpu, "uuid") || id == read_gpu_field(gpu, "serial");
  }

  // As in nvidia-smi, an id is passed over when it repeats a GPU or matches none.
  [[nodiscard]] std::vector<unsigned> wanted_indices() const {
    std::vector<unsigned> indices;
    for (unsigned index = 0; request_.ids.empty() && index < count_; ++index)
      indices.push_back(index);
    for (const std::string& id : request_.ids) {
      unsigned index = 0;
      while (index < count_ && !has_id(index, id)) ++index;
      if (index < count_ && std::count(indices.begin(), indices.end(), index) == 0)
        indices.push_back(index);
    }
    return indices;
  }

  void send_gpu(unsigned index) const {
    QueriedGpu gpu{nvml_, nullptr, index, count_};
    if (const int status = nvml_.call("nvmlDeviceGetHandleByIndex_v2", index, &gpu.handle)) {
      send(nvml_.sink(), "lost", format("{} {}", {index, status}));
      return;
    }
    if (request_.rows == Rows::gpus) {
      send_row(gpu, nullptr);
      return;
    }
    // With MIG, only root may ask the GPU itself.
    NvmlDevice instances[max_mig_instances] = {};
    const unsigned count = list_mig_instances(nvml_, gpu.handle, instances);
    if (count == 0) send_processes(gpu, gpu);
    for (unsigned i = 0; i < count; ++i) {
      const QueriedGpu instance{nvml_, instances[i], index, count_};
      send_processes(instance, request_.rows == Rows::all_processes ? instance : gpu);
    }
  }

  void send_processes(const QueriedGpu& gpu, const QueriedGpu& shown_as) const {
    std::vector<NvmlProcess> processes;
    if (const int status = list_processes(gpu, "Compute", processes))
      send(nvml_.sink(), "unlisted", format("{} {}", {gpu.index, status}));
    if (request_.rows == Rows::all_processes) list_processes(gpu, "Graphics", processes);
    for (const NvmlProcess& process : processes) send_row(shown_as, &process);
  }

  void send_row(const QueriedGpu& gpu, const NvmlProcess* process) const {
    Strings row;
    for (const std::string& field : request_.fields)
      row.push_back(process ? read_process_field(gpu, *process, field)
                            : read_gpu_field(gpu, field));
    send(nvml_.sink(), "row", encode(row));
  }

  const VendorApi& nvml_;
  QueryRequest request_;
  unsigned count_ = 0;
};

void query_task(Sink& sink, const std::string& argument) {
  const VendorApi nvml(sink, nvml_library, "nvmlInit_v2");
  QueryTask(nvml, argument).run();
  finish(sink);
}

std::string encode_request(const QueryRequest& request) {
  QueryRequest canonical = request;
  canonical.fields.clear();
  for (const std::string& field : request.fields.empty() ? Strings{""} : request.fields) {
    const std::string name = query_column(request.rows, field).name;
    if (name.empty())
      reject(Code::bad_input, format("Field \"{}\" is not a valid field to query.", {field}),
             "`gpuprobe --help-query-gpu` lists the fields.");
    canonical.fields.push_back(name);
  }
  return encode(canonical);
}

void take_fault(Sample& sample, const Record& record) {
  const string_view subject = until(record.value, " ");
  const int status = static_cast<int>(
      parse_number(after(record.value, " ")).value_or(nvml_status::function_not_found));
  const char* see_doctor = "Run `gpuprobe doctor` to see why.";
  if (record.key == "absent") {
    sample.status = nvml_status::library_not_found;
    add(sample.findings, Code::no_driver, format("NVML does not load ({})", {record.value}),
        see_doctor);
  } else if (record.key == "failed") {
    sample.status = status;
    add(sample.findings, Severity::error,
        status == nvml_status::driver_not_loaded  ? Code::no_driver
        : status == nvml_status::version_mismatch ? Code::driver_mismatch
                                                  : Code::driver_error,
        format("{} gave error {}", {subject, status}), see_doctor);
  } else if (record.key == "not-found") {
    sample.status = nvml_status::not_found;
    add(sample.findings, Code::no_gpu,
        record.value.empty() ? "NVML lists no GPU"
                             : format("NVML does not list the GPUs {}", {record.value}),
        "`gpuprobe -L` lists them.");
  } else if (record.key == "lost") {
    sample.status = status;
    sample.incomplete = true;
    add(sample.findings, Severity::warning,
        status == nvml_status::no_permission ? Code::permission_denied : Code::gpu_lost,
        format("GPU {} does not answer: NVML gave error {}", {subject, status}), see_doctor);
  } else if (record.key == "unlisted") {
    sample.incomplete = true;
    add(sample.findings, Code::processes_unknown,
        format("GPU {} does not list its processes: NVML gave error {}", {subject, status}),
        "WSL and Jetsons have no such list.");
  }
}

}  // namespace

QueryColumn query_column(Rows rows, const std::string& name) {
  if (rows != Rows::gpus) {
    if (name == "used_gpu_memory" || name == "used_memory") return {"used_gpu_memory", "MiB"};
    if (name == "process_name" || name == "name") return {"process_name"};
    return {
        is_one_of(name, {"timestamp", "gpu_name", "gpu_bus_id", "gpu_serial", "gpu_uuid", "pid"})
            ? name
            : ""};
  }
  const QueryField* known = find_gpu_field(name);
  if (!known) return {};
  return {name == "kmd_version" ? name : std::string(until(known->names, " ")), known->unit};
}

Strings query_header(const QueryRequest& request) {
  Strings header;
  for (const std::string& field : request.fields) {
    const QueryColumn column = query_column(request.rows, field);
    header.push_back(format(column.unit[0] ? "{} [{}]" : "{}", {column.name, column.unit}));
  }
  return header;
}

Query::Query(const QueryRequest& request, const Isolation& isolation)
    : worker_(query_task, encode_request(request),
              {isolation.timeout, isolation.in_process, request.interval_ms == 0}),
      interval_(request.interval_ms / 1000.0) {}

bool Query::next(Sample& sample) {
  if (ended_) return false;
  sample = {};
  worker_.renew(interval_);
  for (Record record; worker_.next(record);) {
    if (record.key == "sample") return true;
    take_fault(sample, record);
    if (record.key == "row") sample.rows.push_back(decode<Strings>(record.value).value());
  }
  ended_ = true;
  if (worker_.report_fault(sample.findings, "NVML")) sample.status = nvml_status::unknown;
  return true;
}

}  // namespace gpuprobe::inventory
