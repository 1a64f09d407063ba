
#include "base/finding.hpp"
#include "fleet/profile_forms.hpp"
#include "formats/json.hpp"
#include "gpu/arch.hpp"
#include "gpu/device.hpp"

namespace gpuprobe::fleet {
namespace {

using Type = Json::Type;

[[noreturn]] void wrong_value(const Json& value, string_view key, string_view wanted) {
  throw SyntaxError{value.source().data(),
                    format("\"{}\" is {}, where {} is needed",
                           {key, until(value.source(), "\n").substr(0, 40), wanted})};
}

const Json& typed(const Json& value, string_view key, Type type, string_view wanted) {
  if (value.type() != type && value.type() != Type::null) wrong_value(value, key, wanted);
  return value;
}

std::string read_string(const Json& value, string_view key) {
  return typed(value, key, Type::string, "a string").text();
}

Number read_number(const Json& value, string_view key) {
  const Number number = parse_decimal(value.text(), 1);  // Other tools write 7 as 7.0 or "7".
  if (!number && value.type() != Type::null) wrong_value(value, key, "a whole number");
  return number;
}

Version read_version(const Json& value, string_view key) {
  const Version version = Version::parse(value.text());
  if (!version && value.type() != Type::null) wrong_value(value, key, "a version such as \"12.4\"");
  return version;
}

Strings read_strings(const Json& value, string_view key) {
  Strings strings;
  for (JsonItems items(typed(value, key, Type::array, "a list")); items.next();) {
    if (strings.size() == max_devices) wrong_value(value, key, "a shorter list");
    strings.push_back(read_string(items.value, key));
  }
  return strings;
}

void settle_architecture(Device& device, const Json& object) {
  const Version given = device.compute_capability;
  const std::string arch = device.arch;
  const std::optional<Arch> parsed = parse_cmake_arch(after(arch, "sm_"));
  device.compute_capability = {};
  if (given) {
    set_capability(device, {given.major, given.minor < 0 ? 0 : given.minor});
    if (!device.compute_capability || given.major > 19)
      wrong_value(object["compute_capability"], "compute_capability", "one such as \"8.6\"");
  } else if (starts_with(arch, "sm_") && parsed) {
    set_capability(device, parsed->capability);
  }
  // The architecture says whose GPU it is, however the vendor is spelled.
  if (device.compute_capability) device.vendor = "nvidia";
  if (starts_with(device.arch, "gfx") || (device.vendor.empty() && !device.arch.empty()))
    device.vendor = "amd";
  if (is_nvidia(device) && !device.compute_capability && !arch.empty())
    wrong_value(object["arch"], "arch", "one such as \"sm_86\"");
  for (const std::string* gfx : {&device.arch, &device.effective_arch}) {
    if (device.vendor == "amd" && !gfx->empty() && !parse_gfx(*gfx))
      wrong_value(object, "arch", "one such as \"gfx90a\"");
  }
  if (device.arch.empty() && (device.vendor.empty() || is_nvidia(device))) identify_by_name(device);
}

Device read_device(const Json& object) {
  if (object.type() != Type::object) wrong_value(object, "devices[]", "an object");
  Device device;
  for (JsonItems items(object); items.next();) {
    const std::string key = lower(items.key.text());
    const Json& value = items.value;
    if (key == "compute_capability") device.compute_capability = read_version(value, key);
    if (key == "apis") device.apis = read_strings(value, key);
    for (const DeviceField& field : device_fields) {
      if (field.key[0] != key[0] || field.key != key) continue;
      if (field.text) device.*field.text = read_string(value, key);
      if (field.number) device.*field.number = read_number(value, key);
      if (field.flag)
        device.*field.flag = typed(value, key, Type::boolean, "true or false").source() == "true";
      break;
    }
  }
  device.vendor = lower(device.vendor);
  device.arch = lower(device.arch);
  settle_architecture(device, object);
  return device;
}

Library read_library(const Json& object) {
  return {read_version(object["version"], "version"), read_string(object["path"], "path"),
          read_string(object["include_dir"], "include_dir")};
}

void read_findings(const Json& list, Findings& findings) {
  for (JsonItems items(list); items.next() && findings.size() < max_devices;) {
    const Json& f = items.value;
    const std::string severity = f["severity"].text();
    findings.push_back({f["code"].text(),
                        severity == "error"     ? Severity::error
                        : severity == "warning" ? Severity::warning
                                                : Severity::note,
                        f["message"].text(), f["fix"].text()});
  }
}

void read_section(Machine& machine, string_view key, const Json& value) {
  if (key == "schema" && read_number(value, key) != Number(profile_schema)) {
    throw SyntaxError{
        value.source().data(),
        format("its schema is {}, and this GpuProbe reads schema {}; a newer one may read it",
               {value.source(), profile_schema})};
  }
  if (key == "hostname") machine.hostname = read_string(value, key);
  if (key == "devices") {
    for (JsonItems items(value); items.next();)
      add_reported_device(machine, read_device(items.value), items.value.source().data());
  }
  if (key == "driver") {
    typed(value, key, Type::object, "an object");
    machine.driver = {value["version"].text(), read_version(value["cuda"], "cuda"),
                      read_string(value["library"], "library")};
  }
  if (key == "toolkit")
    machine.toolkit = {read_version(value["version"], "version"), value["compiler"].text(),
                       value["root"].text()};
  if (key == "libraries")
    machine.libraries = {read_library(value["cudnn"]), read_library(value["nccl"]),
                         read_library(value["tensorrt"])};
  if (key == "cpu") {
    machine.cpu = {value["model"].text(), value["architecture"].text(),
                   read_number(value["threads"], "threads"),
                   read_strings(value["features"], "features")};
  }
  if (key == "findings") read_findings(value, machine.findings);
}

}  // namespace

Machine read_json_profile(const Json& object) {
  Machine machine;
  bool has_devices = false;
  for (JsonItems items(object); items.next();) {
    const std::string key = lower(items.key.text());
    has_devices |= key == "devices" && items.value.type() == Type::array;
    read_section(machine, key, items.value);
  }
  if (!has_devices)
    throw SyntaxError{object.source().data(),
                      "this JSON is not a profile: it has no list \"devices\""};
  complete_driver(machine);
  return machine;
}

}  // namespace gpuprobe::fleet
