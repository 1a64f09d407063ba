// Writes an answer as CMake code that sets `_gp_*` variables, and does nothing else whatever their
// values hold. The module prints the texts among them, and decides by the others alone.
#pragma once

#include "build/configure.hpp"
#include "build/rules/question.hpp"
#include "cmake_probe/module.hpp"

namespace gpuprobe::cmake_probe {

class CMakeAnswer {
 public:
  void add_findings(const Findings& findings);
  void add_libraries(const Facts& facts);
  /// The lists, the compilers and the GPUs.
  void add_configuration(const Configuration& configuration);
  /// The files and folders whose change must rerun CMake.
  void add_paths(const Strings& paths);
  void add_reply(const Reply& reply, const Configuration& build);
  void add_named_gpus(const Targets& gpus);
  void add_deliveries(const Strings& lines);
  void add_variant(const std::string& name, const Configuration& configuration);

  [[nodiscard]] const std::string& code() const { return code_; }

 private:
  void set(string_view name, string_view value);
  void set_flag(string_view name, bool value);
  /// For values that a list cannot hold: `name` gets numbers, and `name_<number>` each value.
  void set_each(string_view name, const Strings& values);
  void set_choice(string_view language, const Choice& choice);

  std::string code_;
};

}  // namespace gpuprobe::cmake_probe
