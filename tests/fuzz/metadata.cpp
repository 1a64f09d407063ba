// The texts that describe a package.
#include "packages/package_metadata.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace gpuprobe::packages;
  const string_view text(reinterpret_cast<const char*>(data), size);
  Package package;
  read_wheel_metadata(package, text, "linux");
  read_wheel_record(package, text);
  read_conda_record(package, text);
  read_torch_version(package, text);
  read_torch_builds(package, text, "x86_64");
  for (const Dependency& dependency : package.dependencies) {
    satisfies(package.version, dependency.specifier);
    lowest_allowed(dependency.specifier);
  }
  return 0;
}
