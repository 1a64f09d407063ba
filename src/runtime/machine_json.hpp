#pragma once

#include <gpuprobe/results.hpp>

#include "base/finding.hpp"
#include "formats/json_writer.hpp"
#include "runtime/module.hpp"

namespace gpuprobe::runtime {

/// These write members into the object that is open.
void write_device(JsonWriter& json, const Device& device);
void write_findings(JsonWriter& json, const Findings& findings);
void write_driver(JsonWriter& json, const Driver& driver);
void write_library(JsonWriter& json, string_view key, const Library& library);
void write_checks(JsonWriter& json, const std::vector<Check>& checks);
/// A profile, but for its findings.
void write_machine(JsonWriter& json, const Machine& machine);

}  // namespace gpuprobe::runtime
