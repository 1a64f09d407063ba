// Lists of targets, requirements and a program's build text. Paths are kept out, so no file is
// read.
#include "build/rules/qualification.hpp"
#include "build/rules/requirement_words.hpp"
#include "fleet/target_list.hpp"
#include "toolchain/rules/hip_plan.hpp"
#include "toolchain/rules/plan.hpp"
#include "toolchain/rules/portable.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace gpuprobe::build;
  const string_view text(reinterpret_cast<const char*>(data), size < 80 ? size : 80);
  if (contains(text, "/")) return 0;
  try {
    build_text(gpuprobe::Build::parse(text));
    if (starts_with(text, "!")) capability_floor(parse_requirements(split(text.substr(1), " ")));
    Findings findings;
    const Compiler compiler = generic_compiler();
    const TargetSet set = read_target_list(text, {"/no such folder"}, compiler, findings);
    plan_architectures(set.nvidia, compiler, Specialize::family);
    plan_hip_architectures(set.amd, {}, findings);
  } catch (const Error&) {
    return 0;
  }
  return 0;
}
