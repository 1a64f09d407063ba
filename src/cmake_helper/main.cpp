// The program that the CMake module runs after a link, for a trial kernel and around tests. Its
// arguments are private to the module.
#include <cstdio>

#include "base/os/environment.hpp"
#include "cmake_helper/helper_commands.hpp"
#include "handover/build_files.hpp"
#include "inventory/directx.hpp"

namespace gpuprobe::cmake_helper {
namespace {

int find_directml(const std::string& folder) {
  Findings findings;
  const Devices adapters = read_directx_adapters(isolation_of(read_build_file(folder)), findings);
  for (const Finding& finding : findings)
    std::fprintf(stderr, "GpuProbe: %s\n", finding_text(finding).c_str());
  return count_usable(adapters) > 0 ? 0 : 1;
}

int run_helper(const Strings& arguments) {
  const std::size_t count = arguments.size();
  const std::string command = count > 1 ? arguments[1] : "";
  if (is_one_of(command, {"check", "check-all"}) && count > 2)
    return check_targets(arguments[2], command == "check-all");
  if (command == "kernel" && count == 5)
    return run_kernel(arguments[2], arguments[3], is_true(arguments[4]));
  if (command == "directml" && count == 3) return find_directml(arguments[2]);
  const std::int64_t gpus = count > 3 ? parse_number(arguments[3]).value_or(1) : 1;
  if (command == "resources" && count == 4) return write_test_resources(arguments[2], gpus);
  if (command == "launch" && count > 4)
    return launch_test(arguments[2], gpus, {arguments.begin() + 4, arguments.end()});
  std::puts("gpuprobe-helper: run by GpuProbe's CMake module");  // Shows that it runs here.
  return command == "name" ? exit_yes : exit_bad_input;
}

}  // namespace
}  // namespace gpuprobe::cmake_helper

int main(int argc, char** argv) {
  using namespace gpuprobe::cmake_helper;
  try {
    return run_helper(program_arguments(argc, argv));
  } catch (const Error& error) {
    std::fprintf(stderr, "%s\n", finding_text(error.finding()).c_str());
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
  }
  return 2;
}
