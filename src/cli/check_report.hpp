// How `gpuprobe check` shows its report.
#pragma once

#include "check/rules/check_report.hpp"
#include "cli/module.hpp"
#include "formats/json.hpp"
#include "formats/json_writer.hpp"

namespace gpuprobe::cli {

/// The tables, or without targets what each file and package serves.
std::string check_details(const CheckReport& report, bool verbose);

/// A line for each GPU, and one for a fleet.
std::string check_answers(const CheckReport& report);

std::string check_json(const CheckReport& report);

/// The keys `verdict` and `targets` of that.
void write_answers(JsonWriter& json, const CheckReport& report);

/// The fat binaries of all of `files`.
DeviceCode joined_code(const CodeFiles& files);

/// served_generations() for files of which a package loads one.
Strings generations_served_by_any(const CodeFiles& files, bool partly);

}  // namespace gpuprobe::cli
