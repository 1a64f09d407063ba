#include "binary/rules/assessment.hpp"

#include <deque>
#include <random>

#include "binary/rules/answer_text.hpp"
#include "binary/rules/code_fit.hpp"
#include "binary/rules/explanation.hpp"
#include "binary/rules/reach.hpp"
#include "gpu/tables/releases.hpp"
#include "packages/rules/package_parts.hpp"
#include "support.hpp"

namespace gpuprobe::test {
namespace {

using Place = FatBinary::Place;
using Role = Part::Role;

FatBinary source(const std::string& list, Place place = Place::loaded) {
  FatBinary result{place, {}};
  for (const Arch& arch : parse_cmake_list(list)) {
    if (arch.real)
      result.objects.push_back(
          {CodeObject::Kind::sass, arch.capability, arch.suffix, {1, 7}, {}, {}, {}});
    if (arch.ptx)
      result.objects.push_back(
          {CodeObject::Kind::ptx, arch.capability, arch.suffix, {8, 4}, {}, {}, {}});
  }
  return result;
}

FatBinary declared(const char* list, const char* build = "80-real;90-real", bool is_group = false) {
  FatBinary result = source(list);
  result.declared = {is_group, build};
  return result;
}

FatBinary of_nvidia(const char* list) {
  FatBinary result = source(list);
  result.is_nvidias = true;
  return result;
}

FatBinary times(std::int64_t count, FatBinary result) {
  result.count = count;
  return result;
}

Host named(int capability, const char* driver = "") {
  Host host(sm(capability));
  host.driver = {driver, driver[0] ? cuda_of_driver(driver) : Version(), {}};
  return host;
}

struct Files {
  std::deque<CodeFile> files;
  Software software;

  Files& add(const char* name, const std::vector<FatBinary>& sources, Role role = Role::core,
             Maker maker = Maker::user) {
    files.push_back({name, {true, sources, 0, {}, maker}});
    software.parts.push_back({{&files.back()}, role});
    return *this;
  }

  /// Gives the files the roles that they have in a package.
  Files& as_package() {
    CodeFiles all;
    for (CodeFile& file : files) {
      file.code.maker = Maker::package;
      all.push_back(&file);
    }
    software.parts = package_parts({}, all, nullptr);
    return *this;
  }

  Files& add_module(const char* name, const std::vector<FatBinary>& sources) {
    return add(name, sources).as_package();
  }

  [[nodiscard]] std::string on(const Host& host) const {
    return answer_text(assess(software, host), host);
  }
  [[nodiscard]] std::string fix_on(const Host& host) const {
    return explain({assess(software, host)}, {host}, {}).back().fix;
  }
  [[nodiscard]] std::string on(int capability) const { return on(named(capability)); }
};

TEST_CASE("each source file is judged alone") {
  CHECK(Files().add("a", {source("90"), source("80-real")}).on(90) ==
        "partly: a has code for it in 1 of its 2 source files");
  CHECK(Files().add("a", {source("90"), source("80")}).on(90) ==
        "yes, once the driver has compiled its PTX");
  CHECK(Files().add("a", {}).on(90) == "there is no GPU code to run");
  CHECK(Files().add("a", {source("75-real"), source("90", Place::embedded)}).on(90) ==
        "no, a has no code for GPUs after 7.5");
}

TEST_CASE("a gap is meant by its own source's declaration or suffix, and by no other's") {
  const FatBinary common = source("80-real;90-real");
  CHECK(Files().add("a", {common, declared("90")}).on(80) == "yes, without some kernels of a");
  CHECK(Files().add("a", {common, source("90a")}).on(80) == "yes, without some kernels of a");
  CHECK_HAS(Files().add("a", {common, declared("90"), source("90")}).on(80), "partly");
  CHECK_HAS(Files().add("a", {common, source("90a", Place::link_input)}).on(80), "partly");
  CHECK(Files().add("a", {common, declared("80")}).on(named(90, "535")) ==
        "partly: a needs driver 550 or newer");
}

TEST_CASE("a file of kernel groups alone works on the GPUs of its build") {
  Files program;
  program.add("a", {declared("90a", "80-real;90-real", true)});
  CHECK(program.on(80) == "yes, without the kernels of a");
  CHECK_HAS(program.on(named(80, "470")), "no, ");
  CHECK(served_generations(program.files[0].code, false) == Strings{"Hopper"});
  CHECK_HAS(program.fix_on(named(75)), "=\"75-real;80-real;90-real\"");
  CHECK(program.on(75) == "no, a needs 8.0 or newer");
  CHECK(Files().add("a", {declared("90")}).on(80) == "no, a needs 9.0 or newer");
}

TEST_CASE("a library has to work, unless it is evidently for other GPUs") {
  const auto with_library = [](const std::vector<FatBinary>& own, const FatBinary& library) {
    return Files().add("app", own).add("lib", {library}, Role::library).on(80);
  };
  CHECK(with_library({source("80")}, source("90")) == "no, lib needs 9.0 or newer");
  CHECK(with_library({source("80")}, source("90a")) == "yes, without lib");
  CHECK(with_library({}, source("90a")) == "no, lib needs 9.0 or newer");
  CHECK(with_library({}, declared("90")) == "yes, without lib");
  CHECK(with_library({}, declared("90", "86-real;90")) == "no, lib needs 9.0 or newer");
  CHECK_HAS(Files().add("lib", {declared("90")}).fix_on(named(80)), "gpuprobe_set_architectures");
}

TEST_CASE("a library of a toolkit that has dropped the GPU is known by its name") {
  Files program;
  program.add("a", {source("70;80")});
  program.files[0].code.linkage.needed = {"libcudart.so.13", "libcufft.so.11"};
  CHECK(program.on(70) == "yes");
  program.files[0].code.linkage.needed = {"libcufft.so.12"};
  CHECK(program.on(70) == "no, a links libcufft.so.12, which has no code for it");
  CHECK(program.fix_on(named(70)) == "Build it with CUDA 12.9 or older.");
  CHECK(program.on(80) == "yes");
}

TEST_CASE("NVIDIA's static code has its gaps by design, and never speaks for the file's own") {
  Files program;
  program.add("a", {source("80-real;90-real"), of_nvidia("75-real;80-real;90-real;100-real"),
                    of_nvidia("90-real")});
  CHECK(program.on(80) == "yes");
  CHECK(program.on(75) == "no, a needs 8.0 or newer");
  CHECK_HAS(Files().add("a", {source("70"), of_nvidia("75-real;80-real")}).on(70), "no, ");
}

TEST_CASE("a package's core decides, and what else lacks the GPU is named") {
  Files package;
  package.add_module("core.so", {times(3, source("80-real;90-real"))})
      .add_module("side.so", {source("75-real;80-real;90-real")})
      .add_module("hopper.so", {times(9, source("90-real"))})
      .add_module("attention.so", {source("80")});
  CHECK(package.on(75) == "no, core.so needs 8.0 or newer");
  CHECK(package.on(80) == "yes, without hopper.so");
  CHECK(package.on(named(90, "535")) == "partly: attention.so needs driver 550 or newer");
}

TEST_CASE("a few stray sources do not make a published library work") {
  const FatBinary stray = source("60-real;80-real;90-real");
  CHECK_HAS(Files().add_module("a.so", {times(30, source("80-real;90-real")), stray}).on(60),
            "no, ");
  CHECK_HAS(Files().add_module("a.so", {times(3, source("80-real;90-real")), stray}).on(60),
            "yes, without some");
}

TEST_CASE("a package of modules for single generations has no core") {
  Files package;
  package.add_module("hopper.so", {source("90a-real")})
      .add_module("blackwell.so", {source("100-real")});
  CHECK(package.on(100) == "yes, without hopper.so");
  CHECK_HAS(package.on(80), "partly");
}

TEST_CASE("a broken machine, another processor and another vendor are no yes") {
  Files program;
  program.add("a", {source("90")}).files[0].code.processor = "x86_64";
  Host host = named(90);
  host.fault = make_finding(Code::probe_crashed, "", "");
  CHECK_HAS(program.on(host), "cannot tell");
  host.processor = "aarch64";
  CHECK(program.on(host) == "no, a is built for x86_64, and not for aarch64");
  CHECK(program.on(Host(Gfx{"gfx942"})) == "no, a is built for NVIDIA's GPUs");
}

TEST_CASE("what each effect means in a report, after a link and at a start") {
  const std::pair<Effect, const char*> rows[] = {{Effect::meant, "000"},   {Effect::hollow, "300"},
                                                 {Effect::partial, "310"}, {Effect::doubt, "300"},
                                                 {Effect::unread, "310"},  {Effect::fails, "111"}};
  for (const auto& [effect, expected] : rows) {
    std::string statuses;
    for (const Occasion::Moment moment : {Occasion::report, Occasion::link, Occasion::start}) {
      const Consequence consequence = consequence_of(effect, {moment});
      statuses += std::to_string(consequence.status);
      CHECK((consequence.severity == Severity::error) == (consequence.status == exit_no));
    }
    CHECK(statuses == expected);
  }
}

TEST_CASE("an answer agrees with its findings, and its advice keeps the GPUs that work") {
  const char* entries[] = {"75-real", "80-real", "80",        "86-real",
                           "90",      "90a",     "100f-real", "120-virtual"};
  const int capabilities[] = {70, 75, 80, 86, 89, 90, 100, 103, 120};
  std::mt19937 random(20);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same cases in each run.
  const auto pick = [&random](const auto& list) { return list[random() % std::size(list)]; };
  for (int round = 0; round < 300; ++round) {
    const std::string list = format("{};{}", {pick(entries), pick(entries)});
    Files before;
    before.add("a", {source(list)});
    const Host host = named(pick(capabilities));
    const Assessment answer = assess(before.software, host);
    const Findings findings = explain({answer}, {host}, {});
    INFO(list, " on ", host.arch.text());
    REQUIRE(findings.size() == (surely_runs(answer.verdict) ? 0 : 1));
    if (findings.empty()) continue;

    const Strings advised = split(until(after(findings[0].fix, "ARCHITECTURES="), ","), "\"");
    Files rebuilt;
    rebuilt.add("a", {source(advised.at(0))});
    CHECK(assess(rebuilt.software, host).verdict == Verdict::runs);
    for (const int other : capabilities) {
      if (surely_runs(assess(before.software, named(other)).verdict))
        CHECK(surely_runs(assess(rebuilt.software, named(other)).verdict));
    }
  }
}

TEST_CASE("no driver is advised that has dropped a GPU of the same machine") {
  Files program;
  program.add("a", {source("70")}).files[0].code.fat_binaries[0].objects[1].version = {9, 2};
  const auto fix_for = [&program](const Hosts& hosts) {
    return explain(assess(program.software, hosts), hosts, {}).at(0).fix;
  };
  CHECK_HAS(fix_for({named(90, "580")}), "driver 595");
  CHECK_FALSE(contains(fix_for({named(70, "580"), named(90, "580")}), "driver 595"));
}

TEST_CASE("the driver takes a link's result that fits, and else links its inputs anew") {
  const auto linked = [](const char* result, const Strings& inputs, int capability) {
    DeviceCode code{true, {source(result, Place::link_result)}, 1, {}};
    for (const std::string& input : inputs)
      code.fat_binaries.push_back(source(input.c_str(), Place::link_input));
    return std::string(verdict_name(fit_code(code, Host(sm(capability))).verdict));
  };
  CHECK(linked("80-real", {"80"}, 86) == "runs");
  CHECK(linked("80-real", {"80"}, 90) == "jit");
  CHECK(linked("80-real", {"80-real"}, 90) == "fails");
  CHECK(linked("80-real", {"80", "80-real"}, 90) == "partial");
  CHECK(linked("90-real", {"80-virtual"}, 90) == "runs");
  CHECK(linked("90-real", {"90a-virtual"}, 90) == "fails");
  CHECK(linked("90-real;90a-real", {"90a-virtual"}, 90) == "runs");
  CHECK(linked("75-real", {"90-real"}, 90) == "runs");
  CHECK(linked("75-real", {"90"}, 75) == "fails");
  CHECK(linked("80-real", {"86"}, 86) == "fails");
  CHECK(linked("80-real", {"80", "86"}, 86) == "partial");
  CHECK(linked("80-real;86-real", {"80", "86"}, 86) == "runs");
}

TEST_CASE("a driver supports a GPU from its first branch to its last") {
  struct Row {
    int capability;
    const char* driver;
    const char* needed;
  };
  // The first branches are those in whose README NVIDIA first lists a card of the architecture.
  const Row rows[] = {
      {90, "515.105.01", "driver 520 or newer"},
      {90, "520.61.05", "any"},
      {100, "565.77", "driver 570 or newer"},
      {100, "570", "any"},
      {120, "566.36", "driver 570 or newer"},
      {120, "572.16", "any"},
      {70, "581.57", "any"},
      {70, "590", "driver 580 or older"},
      {35, "475.14", "any"},
      {35, "495.29.05", "driver 470 or older"},
      {75, "620", "any"},
      {103, "575.64.05", "driver 580 or newer"},
      {121, "575.64.05", "driver 580 or newer"},
      {121, "580.95.05", "any"},
      {72, "595", "any"},  // A Jetson.
  };
  for (const Row& row : rows) {
    CAPTURE(row.capability);
    CAPTURE(row.driver);
    const Host host = named(row.capability, row.driver);
    const std::optional<Cause> gap = driver_gap(host);
    CHECK((gap ? std::string(after(brief_reason(*gap, host), "needs ")) : "any") == row.needed);
  }
}

}  // namespace
TEST_CASE("a part that was seen at work does not fail for what its files suggest") {
  Files files;
  files.add("libcore.so", {source("90-real")});
  CHECK(assess(files.software, named(80)).verdict == Verdict::fails);
  files.software.parts[0].is_seen_at_work = true;
  CHECK(assess(files.software, named(80)).verdict == Verdict::partial);
}

}  // namespace gpuprobe::test
