#include "toolchain/cuda_toolchain.hpp"

#include <algorithm>

#include <utility>
#include "base/os/environment.hpp"
#include "base/os/file.hpp"
#include "toolchain/cuda_compiler.hpp"
#include "toolchain/host_compiler.hpp"
#include "toolchain/search.hpp"

namespace gpuprobe::toolchain {
namespace {

constexpr std::size_t most_alternatives = 3;  // Of each kind. Each costs a trial.

bool passes_trial(const Compiler& compiler, const CudaRequest& request, const Cache& cache) {
  return RunningTrial(plan_cuda_trial(compiler, request), cache).finish().result ==
         Trial::Result::passed;
}

}  // namespace

CudaInquiry::CudaInquiry(CudaRequest request, Platform platform, Depth depth, Cache cache)
    : request_(std::move(request)),
      platform_(std::move(platform)),
      depth_(depth),
      cache_(std::move(cache)) {
  toolchain_.located = locate_compiler(request_);
  if (toolchain_.located.empty()) return;
  const Compiler& compiler = toolchain_.compiler =
      query_compiler(toolchain_.located, request_, cache_);
  if (request_.toolset && compiler.toolkit != *request_.toolset)
    take_compiler_of_toolset(*request_.toolset);
  if (compiler.path.empty() || depth == Depth::ask || (request_.enabled && request_.was_tried))
    return;
  const bool out_of_reach = request_.host_compiler_comes_later && !compiler.is_clang &&
                            locate_host_compiler(compiler, request_).empty();
  if (!out_of_reach) trial_.emplace(plan_cuda_trial(compiler, request_), cache_);
}

void CudaInquiry::take_compiler_of_toolset(const Version& toolset) {
  const Compiler found = std::exchange(toolchain_.compiler, {});
  for (const Compiler& other :
       toolset ? other_compilers(found, request_, cache_) : std::vector<Compiler>()) {
    if (other.toolkit == toolset) toolchain_.compiler = other;
  }
}

void CudaInquiry::finish_trials(RunningTrial& first) {
  toolchain_.trial = first.finish();
  if (toolchain_.trial.result == Trial::Result::did_not_compile) {
    TrialPlan plain = plan_cuda_trial(toolchain_.compiler, request_);
    plain.prelude = "";
    std::swap(toolchain_.of_headers, toolchain_.trial);
    toolchain_.trial = RunningTrial(plain, cache_).finish();
    if (has_failed(toolchain_.trial)) toolchain_.of_headers = {};
  }
  toolchain_.of_mixed_link = try_mixed_link(request_.cxx_compiler, toolchain_.trial.cxx_library);
}

CudaToolchain CudaInquiry::finish() {
  const Compiler& compiler = toolchain_.compiler;
  if (trial_) finish_trials(*trial_);
  const bool failed =
      (has_failed(toolchain_.trial) && !request_.enabled) || has_failed(toolchain_.of_headers);
  const bool for_other_processor = platform_.cross && platform_.processor != host_processor;
  if (!compiler.path.empty() && !compiler.is_clang &&
      (failed || for_other_processor || depth_ == Depth::examine))
    toolchain_.host = describe_host_compiler(compiler, request_);
  if (!failed) return toolchain_;
  toolchain_.lacks_arm_libraries =
      for_other_processor && is_arm(platform_) &&
      list_directory(join_path(compiler.root, "targets")) == Strings{"x86_64-linux"};
  if (!platform_.cross && !request_.toolset) look_for_a_working_compiler();
  return toolchain_;
}

void CudaInquiry::look_for_a_working_compiler() {
  const Compiler& chosen = toolchain_.compiler;
  const bool host_may_help =
      !chosen.is_clang && toolchain_.trial.result != Trial::Result::did_not_link;
  const Strings hosts = host_may_help ? other_host_compilers(chosen, request_) : Strings();
  for (std::size_t i = 0; i < std::min(hosts.size(), most_alternatives); ++i) {
    CudaRequest with_host = request_;
    with_host.host_compiler.value = hosts[i];
    if (!passes_trial(chosen, with_host, cache_)) continue;
    toolchain_.working_host_compiler = hosts[i];
    return;
  }
  CudaRequest for_nvcc = request_;
  if (chosen.is_clang) for_nvcc.flags.clear();
  const std::vector<Compiler> others = other_compilers(chosen, for_nvcc, cache_);
  for (std::size_t i = 0; i < std::min(others.size(), most_alternatives); ++i) {
    if (!passes_trial(others[i], for_nvcc, cache_)) continue;
    toolchain_.working_compiler = others[i];
    return;
  }
}

std::vector<Compiler> other_compilers(const Compiler& chosen, const CudaRequest& request,
                                      const Cache& cache) {
  std::vector<Compiler> others;
  for (const std::string& path : installed_compilers()) {
    const bool same = real_path(parent_path(path)) == real_path(parent_path(chosen.path)) &&
                      file_name(path) == file_name(chosen.path);
    Compiler other = same ? Compiler() : query_compiler(path, request, cache);
    if (!other.path.empty()) others.push_back(std::move(other));
  }
  return others;
}

}  // namespace gpuprobe::toolchain
