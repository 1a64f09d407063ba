#include "toolchain/trial.hpp"

#include "base/finding.hpp"
#include "base/os/environment.hpp"
#include "base/os/file.hpp"
#include "toolchain/command_line.hpp"

namespace gpuprobe::toolchain {
namespace {

// A header that appears in a folder can hide another, so the folders count too.
Strings with_their_folders(const Strings& files, const std::string& scratch) {
  Strings kept;
  for (const std::string& file : files) {
    if (starts_with(file, scratch) || !is_absolute(file)) continue;
    kept.push_back(file);
    append_once(kept, parent_path(file));
  }
  return kept;
}

// The linker's --trace prints each file that it reads. Those that are gone were nvcc's own.
Strings linked_files(string_view trace) {
  Strings files;
  for (const std::string& line : split(trace, "\n")) {
    const std::string path(until(line, "("));
    if (is_file(path)) append_once(files, path);
  }
  return files;
}

}  // namespace

TrialPlan plan_cuda_trial(const Compiler& compiler, const CudaRequest& request) {
  TrialPlan plan;
  plan.is_clang = compiler.is_clang;
  plan.identity = toolchain_identity(compiler, request);
  plan.tool_files = [compiler, request] { return toolchain_files(compiler, request); };
  if (compiler.is_clang) {  // Its default is an architecture that toolkits have dropped.
    plan.compile = cuda_command(compiler, request, {compiler.supported.front()});
    plan.compile.emplace_back("-c");
    return plan;
  }
  // The device's half of a compilation reads every header and runs the host compiler too, in a
  // third of the time.
  plan.compile = cuda_command(compiler, request, {});
  if (request.link_flags) {
    plan.link = plan.compile;
    plan.link.emplace_back("--no-device-link");
    if (!on_windows) plan.link.emplace_back("-Xlinker=--trace");
    append_all(plan.link, *request.link_flags);
  }
  plan.compile.emplace_back("-fatbin");
  return plan;
}

RunningTrial::RunningTrial(TrialPlan plan, Cache cache)
    : plan_(std::move(plan)), cache_(std::move(cache)) {
  if (cache_.find(cache_key())) {
    result_.result = Trial::Result::passed;
    return;
  }
  try {
    start();
  } catch (const Error& error) {  // The build's own compilations would fail for the same reason.
    result_ = {Trial::Result::did_not_compile, join(plan_.compile, " "), error.what()};
  }
}

Strings RunningTrial::cache_key() const {
  Strings key{"trial"};
  for (const Strings* part : {&plan_.compile, &plan_.link, &plan_.identity}) append_all(key, *part);
  return key;
}

void RunningTrial::start() {
  const ScratchFolder& folder = folder_.emplace();
  const std::string source = folder.path(plan_.source_name);
  write_file(source, format("{}__global__ void gpuprobe_trial(int* value) { *value = 1; }\n",
                            {plan_.prelude}));
  Strings compile = plan_.compile;
  append_all(compile, dependency_flags(plan_.is_clang, folder.path("trial.d")));
  append_all(compile, {source, "-o", folder.path("trial.out")});
  compiling_.emplace(compile);
  if (plan_.link.empty()) return;
  write_file(folder.path("main.cpp"), "int main() { return 0; }\n");
  Strings link = plan_.link;
  append_all(link, {folder.path("main.cpp"), "-o", folder.path("main.out")});
  linking_.emplace(link);
}

Trial RunningTrial::finish() {
  if (result_.result != Trial::Result::not_tried || !compiling_ || !folder_) return result_;
  Strings files = plan_.tool_files();
  const CommandResult compiled = compiling_->finish();
  const CommandResult linked = linking_ ? linking_->finish() : CommandResult{true, ""};
  if (!compiled.succeeded || !is_file(folder_->path("trial.out")))
    return {Trial::Result::did_not_compile, join(plan_.compile, " "), compiled.output};
  if (!linked.succeeded) return {Trial::Result::did_not_link, join(plan_.link, " "), linked.output};
  append_all(files, with_their_folders(listed_dependencies(read_text(folder_->path("trial.d"))),
                                       folder_->path("")));
  append_all(files, include_search_folders(plan_.compile));
  append_all(files, linked_files(linked.output));
  cache_.keep(cache_key(), "passed", files);
  return {Trial::Result::passed, "", ""};
}

}  // namespace gpuprobe::toolchain
