#include "cli/commands.hpp"
#include "cli/process_table.hpp"

namespace gpuprobe::cli {

int ps_command(const Common& common) {
  const Processes result = processes(0, common);
  if (common.json) {
    print(to_json(result));
  } else {
    if (!result.list.empty()) print(process_table(result.list, output_width(), true).text());
    if (result.list.empty() && result.ok) print("No process is using a GPU.\n");
    print_findings(result.findings);
  }
  return result.ok ? exit_yes : exit_cannot_tell;
}

}  // namespace gpuprobe::cli
