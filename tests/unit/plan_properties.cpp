// For any machine and compiler, the list is accepted, covers every GPU that can be served, and has
// no spare entry. The rule for coverage is written here a second time, from NVIDIA's guide.
#include <algorithm>
#include <random>

#include "support.hpp"
#include "toolchain/rules/plan.hpp"

namespace gpuprobe::test {
namespace {

bool among(int value, std::initializer_list<int> values) {
  return std::find(values.begin(), values.end(), value) != values.end();
}

bool on_own_chip_only(int capability) { return among(capability, {53, 62, 72, 87, 88, 101, 110}); }

// 0 is no code and 1 is PTX. Machine code is better, the more so the nearer it is to the GPU.
int quality(const Arch& code, int capability) {
  const bool same = code.capability.number() == capability;
  const bool later_in_major =
      code.capability.number() / 10 == capability / 10 && code.capability.number() < capability &&
      !on_own_chip_only(capability) && !on_own_chip_only(code.capability.number());
  const bool real_fits = same || (later_in_major && code.suffix != 'a');
  if (code.real && real_fits) return code.capability.number();
  return code.ptx && (code.suffix ? real_fits : code.capability.number() <= capability) ? 1 : 0;
}

int quality(const ArchList& list, int capability) {
  int best = 0;
  for (const Arch& code : list) best = std::max(best, quality(code, capability));
  return best;
}

void check_plan(const Targets& machine, const Compiler& compiler, Specialize specialize) {
  const ArchList list = plan_architectures(machine, compiler, specialize).list;
  INFO("the list is ", cmake_text(list), " for ", cmake_text(compiler.supported));
  for (const Target& target : machine) {
    INFO("the GPU is ", target.arch.capability().number());
    REQUIRE(quality(list, target.arch.capability().number()) ==
            quality(compiler.supported, target.arch.capability().number()));
  }
  for (std::size_t i = 0; i < list.size(); ++i) {
    REQUIRE(accepts(compiler, list[i].capability, list[i].suffix));
    if (i > 0) REQUIRE(list[i - 1].capability <= list[i].capability);
    ArchList without = list;
    without.erase(without.begin() + static_cast<std::ptrdiff_t>(i));
    INFO("entry ", i, " is spare");
    REQUIRE(std::any_of(machine.begin(), machine.end(), [&](const Target& target) {
      // Where machine code may run but is not promised to, the plan adds it beside the PTX.
      const bool unconfirmed = on_own_chip_only(target.arch.capability().number()) &&
                               !accepts(compiler, target.arch.capability());
      const bool asked_for = list[i].suffix && list[i].capability == target.arch.capability();
      return unconfirmed || asked_for ||
             quality(without, target.arch.capability().number()) <
                 quality(list, target.arch.capability().number());
    }));
  }
  if (!list.empty())
    REQUIRE(std::any_of(list.begin(), list.end(), [&](const Arch& arch) {
      return arch.ptx && arch.capability == list.back().capability;
    }));
}

}  // namespace

TEST_CASE("any plan is accepted, complete and minimal") {
  const int capabilities[] = {35, 50, 52, 53,  60,  61,  62,  70,  72,  75,  80,  86, 87,
                              89, 90, 91, 100, 103, 107, 110, 120, 121, 125, 130, 150};
  const char* toolkits[] = {"12.4", "12.9", "13.0"};
  std::mt19937 random(20240229);  // NOLINT(cert-msc51-cpp): the same cases in every run.
  for (int round = 0; round < 5000; ++round) {
    Compiler compiler = nvcc(toolkits[random() % 3]);
    const int newest = capabilities[9 + random() % 16];  // Older compilers stop earlier.
    while (compiler.supported.back().capability > sm(newest)) compiler.supported.pop_back();
    Targets machine;
    for (auto count = 1 + random() % 4; count > 0; --count)
      machine.push_back(target_of(capabilities[random() % std::size(capabilities)]));
    check_plan(machine, compiler, static_cast<Specialize>(random() % 3));
  }
}

}  // namespace gpuprobe::test
