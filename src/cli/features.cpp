#include <algorithm>

#include "cli/commands.hpp"

namespace gpuprobe::cli {
namespace {

std::vector<Feature> named_features(const std::vector<Feature>& all, const Strings& names) {
  std::vector<Feature> named;
  for (const std::string& name : names) {
    const auto found = std::find_if(all.begin(), all.end(), [&name](const Feature& feature) {
      return feature.name == lower(name);
    });
    if (found == all.end())
      reject(Code::bad_input, format("\"{}\" is no feature", {name}),
             "`gpuprobe features` lists them.");
    named.push_back(*found);
  }
  return named;
}

}  // namespace

int features_command(const Common& common, const Strings& names) {
  Features result = features(Build(), common);
  if (!names.empty()) result.list = named_features(result.list, names);
  // A driver that hangs says nothing about the CPU or a library.
  const auto needs_driver = [](const Feature& feature) {
    return feature.kind == "gpu" || (feature.name == "cuda" && !feature.on_machine);
  };
  result.ok = result.ok || std::none_of(result.list.begin(), result.list.end(), needs_driver);
  const bool answered = result.ok;
  Table table({"FEATURE", "KIND", "HERE", "VERSION", "FILE"});
  for (const Feature& feature : result.list) {
    result.ok = result.ok && (names.empty() || feature.on_machine);
    table.add({feature.name,
               feature.kind,
               {feature.on_machine ? "yes" : "no", feature.on_machine ? Colour::good : Colour::dim},
               feature.machine_version.str(),
               feature.path});
  }
  table.narrow(4, output_width(), 20, Keep::end);
  print(common.json ? to_json(result) : table.text());
  for (const Finding& finding : result.findings) {
    if (!common.json && is_probe_fault(finding)) print_findings({finding});
  }
  return result.ok ? exit_yes : answered ? exit_no : exit_cannot_tell;
}

}  // namespace gpuprobe::cli
