#include "build/spellings.hpp"

#include "gpu/tables/architectures.hpp"
#include "toolchain/flags.hpp"

namespace gpuprobe::build {

namespace {

// "AMPERE86;AMPERE80", as in Kokkos_ARCH_AMPERE80, best first. Kokkos takes one architecture, and
// the lowest of the list serves the most GPUs.
std::string kokkos_names(const ArchList& list) {
  Strings names;
  for (const Architecture& known : architectures) {
    const Capability lowest = list.empty() ? Capability() : list.front().capability;
    const bool stands_in = known.capability == Capability{lowest.major, 0} && is_discrete(lowest);
    if (known.capability == lowest || stands_in)
      names.insert(names.begin(),
                   format("{}{}", {upper(known.generation), known.capability.number()}));
  }
  return join(names, ";");
}

}  // namespace

std::vector<Spelling> spellings_of(const ArchList& list, const ArchList& specific) {
  Strings numbers;
  Strings below_100;
  Strings dotted;
  Strings dotted_ptx;
  ArchList
      selectable;  // FindCUDA's cuda_select_nvcc_arch_flags() refuses suffixes, and 10.0 and later.
  ArchList others;
  for (const Arch& arch : list) {
    append_once(numbers, std::to_string(arch.capability.number()));
    if (arch.capability < sm(100)) append_once(below_100, std::to_string(arch.capability.number()));
    if (arch.real) append_once(dotted, arch.capability.version().str());
    if (arch.ptx) append_once(dotted_ptx, arch.capability.version().str());
    (arch.suffix || arch.capability >= sm(100) ? others : selectable).push_back(arch);
  }
  Strings specific_names;
  for (const Arch& arch : specific) specific_names.push_back(arch_name(arch));
  // To those two projects an empty list means detection, and a space means none.
  const auto or_space = [](const std::string& text) { return text.empty() ? " " : text; };
  return {{"numbers", join(numbers, ";")},
          {"cmake", cmake_text(list)},
          {"kokkos", kokkos_names(list)},
          {"numbers_below_100", below_100.empty() ? "90" : join(below_100, ";")},
          {"specific", join(specific_names, ";")},
          {"dotted", or_space(join(dotted, ";"))},
          {"dotted_ptx", join(dotted_ptx, ";")},
          {"selectable", or_space(torch_text(selectable))},
          {"flags_for_the_rest", join(nvcc_flags(others), ";")},
          {"torch", torch_text(list)},
          {"nvcc", join(nvcc_flags(list), ";")}};
}

}  // namespace gpuprobe::build
