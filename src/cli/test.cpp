#include "cli/commands.hpp"
#include "inventory/rules/selection.hpp"

namespace gpuprobe::cli {

int test_command(const Common& common) {
  const KernelTests result = test_kernel(common);
  Table table;
  for (const KernelTest& test : result.devices) {
    table.add({device_address(test.device),
               device_label(test.device),
               {test.passed ? "passed" : "failed", test.passed ? Colour::good : Colour::bad}});
  }
  print(common.json ? to_json(result) : table.text());
  if (!common.json) print_findings(result.findings);
  return exit_status(result.ok, result.findings);
}

}  // namespace gpuprobe::cli
