// Reading a text as a saved file of reports.
#pragma once

#include "fleet/profile.hpp"
#include "support.hpp"

namespace gpuprobe::test {

struct Collector final : MachineSink {
  void take(const Machine& machine, string_view /*label*/, Scheduler /*scheduler*/) override {
    machines.push_back(machine);
  }
  std::vector<Machine> machines;
};

inline std::vector<Machine> read(string_view text) {
  Collector collector;
  read_reports(text, "node", collector);
  return collector.machines;
}

inline std::string fault(string_view text) {
  return refusal([text] { read(text); });
}

}  // namespace gpuprobe::test
