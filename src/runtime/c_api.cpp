#include <gpuprobe/gpuprobe.h>

#include <map>

#include "base/text.hpp"
#include "formats/json.hpp"
#include "inventory/rules/selection.hpp"
#include "runtime/module.hpp"
#include "startup/boundary.hpp"

struct gpuprobe_report {
  bool ok;
  std::string text;
  std::string json;
  mutable std::map<std::string, std::string> strings;  ///< Those handed out, by their paths.
};

namespace gpuprobe::runtime {
namespace {

struct CallOptions {
  VerifyOptions verify;
  SelectOptions select;
};

[[noreturn]] void reject_option(string_view word) {
  reject(
      Code::bad_input, format("cannot use the option \"{}\"", {word}),
      "Options are timeout, in_process, directml, loaded_libraries, order, limit, max_load, "
      "max_memory, min_free, exclude, exclude_unknown, api, wait and interval, each as key=value.");
}

// strtod() would follow the program's locale.
double option_number(string_view word) {
  const Number millionths = parse_decimal(after(word, "="), 1000000);
  if (!millionths || *millionths / 1000000 > INT32_MAX) reject_option(word);
  return static_cast<double>(*millionths) / 1e6;
}

bool option_flag(string_view word) {
  const string_view text = after(word, "=");
  if (!is_true(text) && !is_false(text)) reject_option(word);
  return is_true(text);
}

void take_option(CallOptions& options, string_view word) {
  const string_view key = until(word, "=");
  const string_view value = after(word, "=");
  SelectOptions& select = options.select;
  // clang-format off
  if (key == "timeout") select.timeout = option_number(word);
  else if (key == "in_process") select.in_process = option_flag(word);
  else if (key == "directml") select.directml = option_flag(word);
  else if (key == "loaded_libraries") options.verify.loaded_libraries = option_flag(word);
  else if (key == "order") select.order = parse_order(value);
  else if (key == "limit") select.limit = static_cast<int>(option_number(word));
  else if (key == "max_load") select.max_load = option_number(word);
  else if (key == "max_memory") select.max_memory = option_number(word);
  else if (key == "min_free") select.min_free = parse_free_memory(value, 1);
  else if (key == "exclude") select.exclude = split(value, ",");
  else if (key == "exclude_unknown") select.exclude_unknown = option_flag(word);
  else if (key == "api") select.api = lower(value);
  else if (key == "wait") select.wait = parse_wait(value);
  else if (key == "interval") select.interval = option_number(word);
  else reject_option(word);
  // clang-format on
}

string_view or_empty(const char* text) { return text ? text : ""; }

CallOptions parse_options(const char* text, const char* build) {
  CallOptions options;
  for (const std::string& word : split(or_empty(text), " \t\n")) take_option(options, word);
  static_cast<Options&>(options.verify) = options.select;
  options.verify.module = build;
  return options;
}

Result summary_of(const Result& result) { return result; }
Result summary_of(const Machine& machine) {
  return {count_usable(machine.devices) > 0, machine.findings};
}

template <class Ask>
gpuprobe_report* make_report(const char* options, const char* build, Ask ask) {
  using Value = decltype(ask(CallOptions()));
  try {
    Value value;
    try {
      value = ask(parse_options(options, build));
      add(value.findings, explain_bad_timeout());
    } catch (const Error& error) {
      add(value.findings, error.finding());
    }
    const Result summary = summary_of(value);
    return new gpuprobe_report{summary.ok, summary.text(), to_json(value), {}};
  } catch (const std::exception&) {  // What unwinds a cancelled thread has to pass.
    return nullptr;
  }
}

// Returns `fallback` when there is no report, or when memory runs out.
template <class Value, class Read>
Value read_report(const gpuprobe_report* report, const char* path, Value fallback,
                  Read read) noexcept {
  if (!report || !path) return fallback;
  try {
    string_view text = report->json;
    Json value = Json::take(text);
    for (const std::string& key : split(path, ".")) value = value[key];
    return read(value);
  } catch (...) {
    return fallback;
  }
}

}  // namespace
}  // namespace gpuprobe::runtime

using gpuprobe::Build;
using gpuprobe::runtime::CallOptions;
using gpuprobe::runtime::Json;
using gpuprobe::runtime::make_report;
using gpuprobe::runtime::or_empty;
using gpuprobe::runtime::read_report;

gpuprobe_report* gpuprobe_probe(const char* options) {
  return make_report(options, nullptr,
                     [](const CallOptions& given) { return gpuprobe::probe(given.verify); });
}

gpuprobe_report* gpuprobe_verify(const char* build, const char* options) {
  return make_report(options, build, [build](const CallOptions& given) {
    return gpuprobe::verify(Build::parse(or_empty(build)), given.verify);
  });
}

gpuprobe_report* gpuprobe_choose_device(const char* build, const char* request,
                                        const char* options) {
  return make_report(options, build, [=](const CallOptions& given) {
    return gpuprobe::choose_device(Build::parse(or_empty(build)), request ? request : "auto",
                                   given.verify);
  });
}

gpuprobe_report* gpuprobe_features(const char* build, const char* options) {
  return make_report(options, build, [build](const CallOptions& given) {
    return gpuprobe::features(Build::parse(or_empty(build)), given.verify);
  });
}

gpuprobe_report* gpuprobe_select(const char* options) {
  return make_report(options, nullptr,
                     [](const CallOptions& given) { return gpuprobe::select(given.select); });
}

gpuprobe_report* gpuprobe_doctor(const char* options) {
  return make_report(options, nullptr,
                     [](const CallOptions& given) { return gpuprobe::doctor(given.verify); });
}

gpuprobe_report* gpuprobe_test_kernel(const char* options) {
  return make_report(options, nullptr,
                     [](const CallOptions& given) { return gpuprobe::test_kernel(given.verify); });
}

gpuprobe_report* gpuprobe_processes(int64_t root, const char* options) {
  return make_report(options, nullptr, [root](const CallOptions& given) {
    return gpuprobe::processes(root, given.verify);
  });
}

gpuprobe_report* gpuprobe_query_gpus(const char* fields, const char* options) {
  return make_report(options, nullptr, [fields](const CallOptions& given) {
    return gpuprobe::query_gpus(or_empty(fields), given.verify);
  });
}

int gpuprobe_device_count(const char* options) {
  try {
    return gpuprobe::device_count(gpuprobe::runtime::parse_options(options, nullptr).select);
  } catch (const std::exception&) {
    return 0;
  }
}

int gpuprobe_is_available(const char* options) {
  return gpuprobe_device_count(options) > 0 ? 1 : 0;
}

int gpuprobe_ok(const gpuprobe_report* report) { return report && report->ok ? 1 : 0; }

const char* gpuprobe_text(const gpuprobe_report* report) {
  return report ? report->text.c_str() : "";
}

const char* gpuprobe_json(const gpuprobe_report* report) {
  return report ? report->json.c_str() : "null";
}

const char* gpuprobe_string(const gpuprobe_report* report, const char* path) {
  return read_report<const char*>(report, path, nullptr, [=](const Json& value) -> const char* {
    const std::string text = value.text();
    return text.empty() ? nullptr : report->strings.try_emplace(path, text).first->second.c_str();
  });
}

int64_t gpuprobe_number(const gpuprobe_report* report, const char* path) {
  return read_report<int64_t>(report, path, -1, [](const Json& value) -> int64_t {
    if (value.type() == Json::Type::boolean) return value.source() == "true" ? 1 : 0;
    return gpuprobe::runtime::parse_number(value.text()).value_or(-1);
  });
}

int gpuprobe_length(const gpuprobe_report* report, const char* path) {
  return read_report(report, path, -1, [](const Json& value) {
    int count = 0;
    for (gpuprobe::runtime::JsonItems items(value); items.next();) ++count;
    return value.type() == Json::Type::array ? count : -1;
  });
}

void gpuprobe_free(gpuprobe_report* report) { delete report; }
