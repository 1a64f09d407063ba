#include "base/os/environment.hpp"
#include "cli/commands.hpp"
#include "cli/terminal.hpp"

int main(int argc, char** argv) {
  using namespace gpuprobe::cli;
  try {
    prepare_terminal();
    return run_command_line(program_arguments(argc, argv));
  } catch (const Error& error) {
    print_findings({error.finding()});
    return exit_status(false, {error.finding()});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error [probe-failed]: %s\n", error.what());
    return exit_cannot_tell;
  }
}
