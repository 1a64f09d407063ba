#include "build/fact_finder.hpp"

#include "build/fact_records.hpp"
#include "build/rules/decide.hpp"
#include "build/rules/precedence.hpp"
#include "fleet/target_list.hpp"
#include "gpu/tables/library_kinds.hpp"
#include "loader/cudnn_parts.hpp"
#include "machine/cpu.hpp"
#include "machine/gpus.hpp"
#include "toolchain/cuda_toolchain.hpp"
#include "toolchain/feature_trial.hpp"
#include "toolchain/hip_compiler.hpp"
#include "toolchain/libraries.hpp"

namespace gpuprobe::build {

void transfer(Transfer& members, Gathered::Software& software) {
  members(software.compiler, software.cuda, software.libraries, software.cudnn_faults);
}

void transfer(Transfer& members, Gathered::NamedTargets& targets) {
  members(targets.source, targets.reading);
}

void transfer(Transfer& members, Gathered& all) {
  members(all.software, all.hip, all.machine, all.other_compilers, all.targets);
}

FactFinder::FactFinder(Cache cache, string_view saved)
    : cache_(std::move(cache)), gathered_(decode<Gathered>(saved).value_or(Gathered())) {}

std::string FactFinder::save() const { return encode(gathered_); }

Facts FactFinder::facts_for(const Request& request) {
  Facts facts;
  std::optional<Gathered::Software>& software = gathered_.software;
  if (software && software->compiler == request.cuda.path.value) {
    gather_gpus(facts, request, software->cuda.compiler);
  } else {
    const bool whole_build = request.purpose == Request::Purpose::build;
    CudaInquiry inquiry(request.cuda, request.platform,
                        whole_build ? CudaInquiry::Depth::prove : CudaInquiry::Depth::ask, cache_);
    gather_gpus(facts, request, inquiry.compiler());  // While the compiler's trial runs.
    LibraryFacts libraries = find_libraries(request.libraries, request.platform, inquiry.compiler(),
                                            request.isolation, cache_);
    software = {request.cuda.path.value, inquiry.finish(), std::move(libraries), {}};
    if (whole_build || !request.requirements.features.empty())
      try_features(software->cuda.compiler, is_beyond_the_table, cache_);
  }
  facts.cuda = software->cuda;
  facts.libraries = software->libraries;
  const Library& cudnn = facts.libraries.found.cudnn;
  if (uses_cudnn(request) && can_build_with(cudnn) && cudnn.version && !request.platform.cross) {
    if (!software->cudnn_faults)
      add(software->cudnn_faults.emplace(), find_stray_cudnn_part(cudnn));
    facts.cudnn_faults = *software->cudnn_faults;
  }
  facts.hip = hip_for(request, facts);
  if (request.wants_cpu_features) facts.cpu_features = read_cpu().features;
  return facts;
}

void FactFinder::gather_gpus(Facts& facts, const Request& request, const Compiler& found) {
  const Compiler compiler = planning_compiler(found);
  const Precedence precedence = apply_precedence(request, compiler);
  facts.targets = read_targets(precedence.targets, request, compiler);
  if (const std::optional<std::string> text = fallback_targets(request))
    facts.fallback = read_targets(*text, request, compiler);
  if (!request.variant.avoided.empty())
    facts.avoided = read_targets(request.variant.avoided, request, compiler);
  Findings reported_later;
  if (!needs_this_machine(
          request, precedence,
          usable_targets(request, precedence, facts.targets, compiler, reported_later)))
    return;
  if (!gathered_.machine) gathered_.machine = survey_gpus(Depth::enough, request.isolation);
  facts.machine = gathered_.machine;
}

const TargetReading& FactFinder::read_targets(const std::string& text, const Request& request,
                                              const Compiler& compiler) {
  Strings source{text, compiler.path};
  append_all(source, request.folders);
  for (const Gathered::NamedTargets& earlier : gathered_.targets) {
    if (earlier.source == source) return earlier.reading;
  }
  TargetReading reading;
  try {
    reading.set = read_target_list(text, request.folders, compiler, reading.findings);
  } catch (const Error& error) {
    reading.failure = error.finding();
  }
  gathered_.targets.push_back({source, std::move(reading)});
  return gathered_.targets.back().reading;
}

HipToolchain FactFinder::hip_for(const Request& request, const Facts& facts) {
  HipToolchain& hip =
      gathered_.hip ? *gathered_.hip : gathered_.hip.emplace(find_hip_compiler(request.hip));
  if (!hip.path.empty() && hip.trial.result == Trial::Result::not_tried &&
      needs_hip_trial(request, facts))
    hip.trial = try_hip_compiler(hip, request.hip, cache_);
  return hip;
}

Facts FactFinder::library_facts_for(const Request& request) const {
  Facts facts;
  facts.cuda.compiler =
      CudaInquiry(request.cuda, request.platform, CudaInquiry::Depth::ask, cache_).compiler();
  facts.libraries = find_libraries(request.libraries, request.platform, facts.cuda.compiler,
                                   request.isolation, cache_);
  return facts;
}

std::vector<Compiler> FactFinder::other_compilers_for(const Request& request,
                                                      const Compiler& chosen) {
  if (!gathered_.other_compilers)
    gathered_.other_compilers = other_compilers(chosen, request.cuda, cache_);
  return *gathered_.other_compilers;
}

}  // namespace gpuprobe::build
