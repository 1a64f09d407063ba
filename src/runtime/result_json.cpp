// The JSON of the API's results. Its keys are public.
#include <gpuprobe/results.hpp>

#include "runtime/machine_json.hpp"

namespace gpuprobe {
namespace {

runtime::JsonWriter begin_result(const Result& result) {
  runtime::JsonWriter json;
  json.flag("ok", result.ok);
  return json;
}

std::string end_result(runtime::JsonWriter& json, const Result& result) {
  write_findings(json, result.findings);
  return json.finish();
}

template <class Item, class Write>
void write_objects(runtime::JsonWriter& json, const char* key, const std::vector<Item>& items,
                   Write write) {
  json.begin_array(key);
  for (const Item& item : items) {
    json.begin_object();
    write(item);
    json.end();
  }
  json.end();
}

void write_device_member(runtime::JsonWriter& json, const Device& device) {
  json.begin_object("device");
  write_device(json, device);
  json.end();
}

}  // namespace

std::string to_json(const Machine& machine) {
  runtime::JsonWriter json;
  write_machine(json, machine);
  write_findings(json, machine.findings);
  return json.finish();
}

std::string to_json(const Verification& result) {
  runtime::JsonWriter json = begin_result(result);
  json.text("built", result.built);
  write_objects(json, "devices", result.devices, [&json](const DeviceVerdict& entry) {
    json.text("verdict", verdict_name(entry.verdict));
    json.flag("fits", entry.fits);
    write_device(json, entry.device);
  });
  write_driver(json, result.driver);
  write_library(json, "cudnn", result.cudnn);
  return end_result(json, result);
}

std::string to_json(const DeviceChoice& result) {
  runtime::JsonWriter json = begin_result(result);
  json.text("name", result.name);
  json.number("index", result.device ? Number(result.index) : Number());
  if (result.device) {
    write_device_member(json, *result.device);
  } else {
    json.number("device", {});
  }
  return end_result(json, result);
}

std::string to_json(const Selection& result) {
  runtime::JsonWriter json = begin_result(result);
  json.text("api", result.api);
  std::size_t i = 0;
  write_objects(json, "devices", result.devices, [&](const Device& device) {
    json.number("index", i < result.indices.size() ? Number(result.indices[i++]) : Number());
    write_device(json, device);
  });
  return end_result(json, result);
}

std::string to_json(const Features& result) {
  runtime::JsonWriter json = begin_result(result);
  json.begin_object("features");
  for (const Feature& feature : result.list) {
    json.begin_object(feature.name);
    json.text("kind", feature.kind);
    json.flag("on_machine", feature.on_machine);
    json.text("machine_version", feature.machine_version.str());
    json.text("path", feature.path);
    json.flag("in_build", feature.in_build);
    json.text("build_version", feature.build_version.str());
    json.end();
  }
  json.end();
  return end_result(json, result);
}

std::string to_json(const Diagnosis& result) {
  runtime::JsonWriter json = begin_result(result);
  write_checks(json, result.checks);
  write_machine(json, result.machine);
  return end_result(json, result);
}

std::string to_json(const KernelTests& result) {
  runtime::JsonWriter json = begin_result(result);
  write_objects(json, "devices", result.devices, [&json](const KernelTest& test) {
    json.flag("passed", test.passed);
    write_device(json, test.device);
  });
  return end_result(json, result);
}

std::string to_json(const Processes& result) {
  runtime::JsonWriter json = begin_result(result);
  write_objects(json, "processes", result.list, [&json](const Process& process) {
    json.number("pid", process.pid);
    json.text("name", process.name);
    json.number("memory", process.memory);
    json.text("user", process.user);
    json.text("command", process.command);
    json.number("age", process.age);
    write_device_member(json, process.device);
  });
  return end_result(json, result);
}

std::string to_json(const QueryResult& result) {
  runtime::JsonWriter json = begin_result(result);
  json.texts("header", result.header);
  json.begin_array("rows");
  for (const std::vector<std::string>& row : result.rows) json.texts({}, row);
  json.end();
  return end_result(json, result);
}

}  // namespace gpuprobe
