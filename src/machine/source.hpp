#pragma once

#include "base/isolation.hpp"
#include "machine/reports.hpp"

namespace gpuprobe::machine {

/// Reads what a source's task sends: VendorApi's own records, and "device", "cuda", "version",
/// "empty-mig-gpu", "reading-failed" and "device-failed" (index, call and status). `subject` names
/// the source in findings.
SourceReport collect_report(Worker& worker, string_view subject);

/// The devices of a source that CUDA does not depend on, so that its faults are only warnings.
Devices collect_optional_source(Task task, string_view subject, const Isolation& isolation,
                                Findings& findings);

void send_device(Sink& sink, const Device& device);

/// The text in a buffer that a driver filled, whether or not it ended it.
std::string buffer_text(const char* buffer, std::size_t size);

/// False, after sending "failed", for a device count that no machine has.
bool plausible_count(const VendorApi& api, std::int64_t count);

}  // namespace gpuprobe::machine
