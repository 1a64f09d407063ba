#include "formats/spellings.hpp"

#include "knowledge/architectures.hpp"
#include "model/flags.hpp"

namespace gpuprobe::detail {

namespace {

// "AMPERE80", as in Kokkos_ARCH_AMPERE80. Kokkos takes one architecture, and the lowest serves the
// most GPUs.
std::string kokkos_name(const ArchList& list) {
  const Architecture* lowest = list.empty() ? nullptr : find_architecture(list.front().capability);
  return lowest ? format("{}{}", {upper(lowest->generation), lowest->capability.number()}) : "";
}

}  // namespace

std::vector<Spelling> spellings_of(const ArchList& list) {
  Strings numbers;
  Strings suffixed;
  Strings dotted;
  Strings dotted_ptx;
  ArchList
      selectable;  // FindCUDA's cuda_select_nvcc_arch_flags() refuses suffixes, and 10.0 and later.
  ArchList others;
  for (const Arch& arch : list) {
    append_once(numbers, std::to_string(arch.capability.number()));
    suffixed.push_back(arch_name(arch));
    if (arch.real) append_once(dotted, arch.capability.version().str());
    if (arch.ptx) append_once(dotted_ptx, arch.capability.version().str());
    (arch.suffix || arch.capability >= sm(100) ? others : selectable).push_back(arch);
  }
  // To those two projects an empty list means detection, and a space means none.
  const auto or_space = [](const std::string& text) { return text.empty() ? " " : text; };
  return {{"numbers", join(numbers, ";")},
          {"cmake", cmake_text(list)},
          {"kokkos", kokkos_name(list)},
          {"suffixed", join(suffixed, ";")},
          {"dotted", or_space(join(dotted, ";"))},
          {"dotted_ptx", join(dotted_ptx, ";")},
          {"selectable", or_space(torch_text(selectable))},
          {"flags_for_the_rest", join(nvcc_flags(others), ";")},
          {"torch", torch_text(list)},
          {"nvcc", join(nvcc_flags(list), ";")}};
}

}  // namespace gpuprobe::detail
