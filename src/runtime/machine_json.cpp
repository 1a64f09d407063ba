#include "runtime/machine_json.hpp"

#include "gpu/device.hpp"

namespace gpuprobe::runtime {

void write_library(JsonWriter& json, string_view key, const Library& library) {
  json.begin_object(key);
  json.text("version", library.version.str());
  json.text("path", library.path);
  json.text("include_dir", library.include_dir);
  json.end();
}

void write_driver(JsonWriter& json, const Driver& driver) {
  json.begin_object("driver");
  json.text("version", driver.version);
  json.text("cuda", driver.cuda.str());
  json.text("library", driver.library);
  json.end();
}

void write_device(JsonWriter& json, const Device& device) {
  for (const DeviceField& field : device_fields) {
    if (field.text) json.text(field.key, device.*field.text);
    if (field.number) json.number(field.key, device.*field.number);
    if (field.flag) json.flag(field.key, device.*field.flag);
    if (field.text == &Device::arch)
      json.text("compute_capability", device.compute_capability.str());
  }
  json.texts("apis", device.apis);
}

void write_findings(JsonWriter& json, const Findings& findings) {
  json.begin_array("findings");
  for (const Finding& finding : findings) {
    json.begin_object();
    json.text("code", finding.code);
    json.text("severity", severity_name(finding.severity));
    json.text("message", finding.message);
    json.text("fix", finding.fix);
    json.end();
  }
  json.end();
}

void write_checks(JsonWriter& json, const std::vector<Check>& checks) {
  json.begin_array("checks");
  for (const Check& check : checks) {
    json.begin_object();
    json.text("subject", check.subject);
    json.text("status", check.status);
    json.text("summary", check.summary);
    json.end();
  }
  json.end();
}

void write_machine(JsonWriter& json, const Machine& machine) {
  json.number("schema", profile_schema);
  json.text("hostname", machine.hostname);
  json.begin_array("devices");
  for (const Device& device : machine.devices) {
    json.begin_object();
    write_device(json, device);
    json.end();
  }
  json.end();
  write_driver(json, machine.driver);
  json.begin_object("toolkit");
  json.text("version", machine.toolkit.version.str());
  json.text("compiler", machine.toolkit.compiler);
  json.text("root", machine.toolkit.root);
  json.end();
  json.begin_object("libraries");
  write_library(json, "cudnn", machine.libraries.cudnn);
  write_library(json, "nccl", machine.libraries.nccl);
  write_library(json, "tensorrt", machine.libraries.tensorrt);
  json.end();
  json.begin_object("cpu");
  json.text("model", machine.cpu.model);
  json.text("architecture", machine.cpu.architecture);
  json.number("threads", machine.cpu.threads);
  json.texts("features", machine.cpu.features);
  json.end();
}

}  // namespace gpuprobe::runtime
