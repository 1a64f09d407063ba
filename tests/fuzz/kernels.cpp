// The readers of kernels: machine code, PTX, and compressed or concatenated code objects.
#include "binary/reader.hpp"
#include "kernels/demangle.hpp"
#include "kernels/rules/kernel_sizes.hpp"
#include "kernels/rules/kernel_states.hpp"
#include "kernels/unit_kernels.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace gpuprobe::kernels;
  constexpr std::uint64_t most_to_unpack =
      1U << 24U;  // The fuzzer allows less memory than the product does.
  ByteSource source(string_view(reinterpret_cast<const char*>(data), size));
  const DeviceCode code = read_device_code(Bytes(source), "", Search::headers);
  FileKernels units;
  ZstdContext zstd;
  for (const FatBinary& fat_binary : code.fat_binaries) {
    for (const Origin& origin : fat_binary.origins) {
      try {
        const UnitReader reader(Bytes(source).slice(origin.offset, origin.size), fat_binary,
                                std::vector(fat_binary.objects.size(), Wanted{true, true}));
        if (reader.peak_size() < most_to_unpack) units.push_back(reader.read(zstd));
      } catch (const Damage&) {
        return 0;
      }
    }
  }
  std::vector<ArchitectureSize> sizes;
  add_sizes(sizes, units);
  for (const KernelReport& kernel : judge_kernels(code, units, own_gpus(code)))
    demangle(kernel.symbol);
  return 0;
}
