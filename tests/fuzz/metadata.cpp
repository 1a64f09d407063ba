// The texts that describe a package.
#include "packages/package_metadata.hpp"
#include "packages/rules/versions.hpp"
#include "packages/rules/wheel_tags.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace gpuprobe::packages;
  const string_view text(reinterpret_cast<const char*>(data), size);
  Package package;
  read_wheel_metadata(package, text, "linux");
  read_wheel_record(package, text);
  read_conda_record(package, text);
  read_torch_version(package, text);
  read_torch_builds(package, text, "x86_64");
  read_triton_compiler(package, text);
  read_egg_requirements(package, text);
  read_wheel_tags(package, text);
  takes_tag({"cp312", "linux", "x86_64"}, text);
  satisfies(until(text, " "), after(text, " "));
  for (const Dependency& dependency : package.dependencies) {
    satisfies(package.version, dependency.specifier);
    lowest_allowed(dependency.specifier);
  }
  return 0;
}
