#include "machine/source.hpp"

#include <cerrno>
#include <cstring>

namespace gpuprobe::machine {
namespace {

void add_device_failure(SourceReport& report, string_view subject, string_view text) {
  const string_view status = after(after(text, " "), " ");
  const bool denied =
      parse_number(status) == Number(nvml_status::no_permission) && contains(text, "nvml");
  report.incomplete = true;
  report.has_lost_gpu |= !denied;
  add(report.findings, Severity::warning, denied ? Code::permission_denied : Code::gpu_lost,
      format("GPU {} of {} does not answer: {} gave error {}",
             {until(text, " "), subject, until(after(text, " "), " "), status}),
      denied ? "Give this user or container access to its /dev/nvidia* node."
             : "Look for Xid errors in the kernel log (dmesg), check the card's power and seating, "
               "and reboot.");
}

}  // namespace

SourceReport collect_report(Worker& worker, string_view subject) {
  using State = SourceReport::State;
  SourceReport report;
  report.state = State::answered;
  for (Record record; worker.next(record);) {
    if (record.key == "absent") {
      report.state = State::absent;
      report.load_error = record.value;
    } else if (record.key == "failed") {
      report.state = State::failed;
      report.failed_call = until(record.value, " ");
      report.status = static_cast<int>(
          parse_number(after(record.value, " ")).value_or(VendorApi::missing_symbol));
    } else if (record.key == "library") {
      report.driver.library = record.value;
    } else if (record.key == "cuda") {
      report.driver.cuda = Version::parse(record.value);
    } else if (record.key == "version") {
      if (Version::parse(record.value)) report.driver.version = record.value;
    } else if (record.key == "device") {
      report.devices.push_back(decode<Device>(record.value).value_or(Device()));
      report.incomplete |= report.devices.back().arch.empty();
    } else if (record.key == "empty-mig-gpu") {
      report.has_empty_mig_gpu = true;
    } else if (record.key == "reading-failed") {
      add(report.findings, Code::load_unknown,
          format("{} did not give a GPU's load: {}", {subject, record.value}),
          "Look for NVRM messages in the kernel log (dmesg), and check that nvidia-smi works.");
    } else if (record.key == "device-failed") {
      add_device_failure(report, subject, record.value);
    }
  }
  if (contains(report.load_error, std::strerror(EMFILE)) ||
      contains(report.load_error, std::strerror(ENOMEM))) {
    add(report.findings, Code::probe_failed,
        format("cannot ask {}: {}", {subject, report.load_error}),
        "Raise the limits on open files or memory.");
    report.state = State::faulted;
  }
  const std::string& library = report.driver.library;
  if (worker.report_fault(report.findings,
                          format(library.empty() ? "{}" : "{} ({})", {subject, library}))) {
    report.state = State::faulted;
    report.incomplete = true;
    for (Device& device : report.devices) device.usable = false;
  }
  return report;
}

Devices collect_optional_source(Task task, string_view subject, const Isolation& isolation,
                                Findings& findings) {
  Worker worker(task, {}, isolation);
  const SourceReport report = collect_report(worker, subject);
  add_all(findings, report.findings, Severity::warning);
  return report.devices;
}

void send_device(Sink& sink, const Device& device) { send(sink, "device", encode(device)); }

std::string buffer_text(const char* buffer, std::size_t size) {
  return std::string(until(string_view(buffer, size), string_view("\0", 1)));
}

bool plausible_count(const VendorApi& api, std::int64_t count) {
  return api.check(count >= 0 && count <= max_devices ? 0 : cuda_status::unknown);
}

}  // namespace gpuprobe::machine
