#include "build/header.hpp"

#include "base/os/file.hpp"
#include "cli/commands.hpp"
#include "cli/configure.hpp"

namespace gpuprobe::cli {
namespace {

// templates/gpu_config.h.in, which the build turns into a string.
constexpr const char* header_template =
#include "gpu_config.h.in.inc"
    ;

}  // namespace

int header_command(const Common& common, const BuildArguments& arguments,
                   const std::string& output) {
  const Configuration configuration = configure_from(common, arguments, Request::Purpose::build);
  print_findings(configuration.answer.findings);
  const int status = configuration_status(configuration.answer);
  if (status != exit_yes) return status;
  const std::string header = config_header(header_template, configuration);
  if (output.empty()) {
    print(header);
  } else {
    write_file(output, header);
  }
  return status;
}

}  // namespace gpuprobe::cli
