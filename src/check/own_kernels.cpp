#include "check/own_kernels.hpp"

#include "check/parallel_kernels.hpp"
#include "kernels/rules/hollow_kernels.hpp"

namespace gpuprobe::check {

std::optional<Finding> look_at_own_kernels(CodeFile& file, const std::string& path,
                                           const Hosts& hosts,
                                           const std::function<void()>& keep_alive) {
  if (file.code.maker != Maker::user || !file.code.damage.empty() || hosts.empty() ||
      !has_code_for(file.code, Vendor::nvidia))
    return {};
  try {
    const FileKernelReader reader(path, file.code, {nullptr, false, is_own_source});
    const FileKernels units =
        read_kernels_in_parallel(reader, [&keep_alive](std::size_t /*done*/) { keep_alive(); });
    note_hollow_kernels(file, report_kernels(file, units, hosts), hosts);
    return explain_unreadable_kernels(file, units);
  } catch (const Error& error) {
    return with_severity(error.finding(), Severity::warning);
  }
}

}  // namespace gpuprobe::check
