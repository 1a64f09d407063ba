#include "cli/named_gpus.hpp"

#include "fleet/target_list.hpp"
#include "gpu/tables/releases.hpp"
#include "machine/gpus.hpp"
#include "machine/hosts.hpp"
#include "toolchain/rules/portable.hpp"

namespace gpuprobe::cli {
namespace {

// Without a GPU the files are listed, unless the user has `demanded` a verdict or there may be one.
void add_this_machine(Destinations& destinations, bool demanded, const Isolation& isolation) {
  const Machine machine = survey_gpus(Depth::enough, isolation);
  destinations.hosts = local_hosts(machine);
  destinations.this_machine_is_unknown =
      destinations.hosts.empty() && (demanded || is_cuda_machine(machine));
  for (const Finding& finding : machine.findings) {
    if (destinations.this_machine_is_unknown || !has_code(finding, Code::no_gpu))
      add_all(destinations.findings, {finding}, Severity::warning);
  }
}

void add_hosts(Destinations& destinations, const Targets& targets, bool of_portable) {
  for (const Target& target : targets) {
    Host& host = destinations.hosts.emplace_back(target);
    host.is_of_portable = of_portable;
    if (host.machine.empty()) host.processor = processor_sold_with(host.name);
  }
}

Host with_supposed_driver(Host host, const Driver& driver) {
  if (!driver.cuda || !host.arch.is_nvidia()) return host;
  host.driver = driver;
  host.driver_is_supposed = true;
  host.fault.reset();  // The question is what another driver would do.
  host.jit.lacks_compiler = false;
  return host;
}

}  // namespace

Destinations read_destinations(const Strings& given, const std::optional<std::string>& driver,
                               const Isolation& isolation) {
  Destinations destinations;
  if (driver) destinations.driver = parse_driver(*driver);
  const Compiler compiler = generic_compiler();
  TargetSet set =
      read_target_list(given.empty() ? "native" : join(given, ";"), {}, compiler,
                       destinations.findings, ProfileLoader::BadFiles::counted_as_broken);
  destinations.machines = std::move(set.machines);
  if (set.native) add_this_machine(destinations, !given.empty(), isolation);
  add_hosts(destinations, set.nvidia, false);
  add_hosts(destinations, set.amd, false);
  if (set.portable) {
    for (const Capability gpu : portable_gpus(compiler, false)) {
      if (!driver_gap(with_supposed_driver(Host(gpu), destinations.driver)))
        add_hosts(destinations, {Target(gpu)}, true);
    }
    add_hosts(destinations, portable_hip_targets({}), true);
  }
  for (Host& host : destinations.hosts) host = with_supposed_driver(host, destinations.driver);
  return destinations;
}

Driver parse_driver(const std::string& text) {
  const Version cuda = Version::parse(text) ? cuda_of_driver(text) : Version();
  if (!cuda)
    reject(Code::bad_input,
           format("--driver is \"{}\", which is not the version of a driver from {} on",
                  {text, cuda_releases[0].driver_branch}),
           "Give the number that nvidia-smi shows as Driver Version, such as 535 or 535.54.03.");
  return {text, cuda, {}};
}

std::string arch_key(const Gpu& target) {
  return target.arch.is_nvidia() ? format("sm_{}", {target.arch.capability().number()})
                                 : target.arch.text();
}

Strings column_titles(const Hosts& targets) {
  constexpr std::size_t longest = 10;
  Strings titles;
  for (const Host& target : targets) {
    const bool has_short_name =
        !target.name.empty() && target.name.size() <= longest && target.machine.empty();
    const std::string base = !target.as_typed.empty() ? target.as_typed
                             : has_short_name         ? target.name
                                                      : target.arch.text();
    std::string title = base;
    // Two machines with one kind of GPU have a column each when their drivers differ.
    for (int n = 2; includes(titles, title); ++n) title = format("{} #{}", {base, n});
    titles.push_back(title);
  }
  return titles;
}

}  // namespace gpuprobe::cli
