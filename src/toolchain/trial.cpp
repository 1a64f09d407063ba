#include "toolchain/trial.hpp"

#include <algorithm>

#include "base/finding.hpp"
#include "base/os/environment.hpp"
#include "base/os/file.hpp"
#include "toolchain/command_line.hpp"

namespace gpuprobe::toolchain {
namespace {

constexpr const char* any_fingerprint = "any";

// The linker's --trace prints each file that it reads. Those that are gone were nvcc's own.
Strings linked_files(string_view trace) {
  Strings files;
  for (const std::string& line : split(trace, "\n")) {
    const std::string path(until(line, "("));
    if (is_file(path)) append_once(files, path);
  }
  return files;
}

std::int64_t change_time(const std::string& file) {
  return file_status(file).value_or(FileStatus()).changed;
}

// Whether one of `files` has been changed since `source` was written. A time in the future is from
// another machine's clock, and says nothing.
bool any_changed_since(const std::string& source, const Strings& files) {
  const std::string clock = source + ".now";
  if (!make_private_folder(clock)) return true;
  const std::int64_t start = change_time(source);
  const std::int64_t now = change_time(clock);
  return std::any_of(files.begin(), files.end(), [&](const std::string& file) {
    const std::int64_t changed = change_time(file);
    return file != source && is_file(file) && changed >= start && changed <= now;
  });
}

// Each of these has needed a newer libstdc++ than the GCC before had.
constexpr const char* cxx_program = R"(#include <condition_variable>
#include <filesystem>
#include <iostream>
#include <sstream>
#include <vector>
int main(int count, char**) {
  std::mutex mutex;
  std::unique_lock<std::mutex> lock(mutex);
  std::condition_variable().wait(lock);
  std::ostringstream text;
  std::cout << std::filesystem::exists(text.str()) << std::vector<int>(count).size();
}
)";

}  // namespace

TrialPlan plan_cuda_trial(const Compiler& compiler, const CudaRequest& request) {
  TrialPlan plan;
  // Clang's default is an architecture that toolkits have dropped.
  plan.compilation = cuda_compilation(
      compiler, request, compiler.is_clang ? ArchList{compiler.supported.front()} : ArchList());
  plan.compilation.with_host_code = compiler.is_clang;
  if (request.link_flags && !compiler.is_clang) {
    plan.link = cuda_command(compiler, request, {});
    plan.link.emplace_back("--no-device-link");
    if (!on_windows) plan.link.emplace_back("-Xlinker=--trace");
    append_all(plan.link, *request.link_flags);
  }
  return plan;
}

RunningTrial::RunningTrial(TrialPlan plan, Cache cache)
    : plan_(std::move(plan)), cache_(std::move(cache)) {
  try {
    start();
  } catch (const Error& error) {  // The build's own compilations would fail for the same reason.
    result_ = {Trial::Result::did_not_compile, join(compile_command(), " "), error.what()};
  }
}

Strings RunningTrial::compile_command() const {
  Strings command = plan_.compilation.command;
  append_all(command, plan_.compilation.how_far());
  return command;
}

Strings RunningTrial::cache_key(const std::string& digest) const {
  Strings key{"trial", digest};
  append_all(key, compile_command());
  append_all(key, plan_.link);
  return key;
}

void RunningTrial::start() {
  const ScratchFolder& folder = folder_.emplace();
  const std::string& source = plan_.compilation.source = folder.path(plan_.source_name);
  plan_.compilation.scratch = parent_path(source);
  write_file(source, format("{}__global__ void gpuprobe_trial(int* value) { *value = 1; }\n",
                            {plan_.prelude}));
  // A command that has never passed is started at once, and runs while the fingerprint is taken.
  const bool has_passed_before = cache_.find(cache_key(any_fingerprint)).has_value();
  if (!has_passed_before) start_compilers(folder);
  if (cache_.keeps_anything()) fingerprint_ = take_fingerprints({plan_.compilation})[0];
  if (!has_passed_before) return;
  if (const std::optional<std::string> library = cache_.find(cache_key(fingerprint_.digest))) {
    result_ = {Trial::Result::passed, "", "", *library};
  } else {
    start_compilers(folder);
  }
}

void RunningTrial::start_compilers(const ScratchFolder& folder) {
  Strings compile = compile_command();
  append_all(compile, {plan_.compilation.source, "-o", folder.path("trial.out")});
  compiling_.emplace(compile);
  if (plan_.link.empty()) return;
  write_file(folder.path("main.cpp"), "int main() { return 0; }\n");
  Strings link = plan_.link;
  append_all(link, {folder.path("main.cpp"), "-o", folder.path("main.out")});
  linking_.emplace(link);
}

Trial RunningTrial::finish() {
  if (result_.result != Trial::Result::not_tried || !compiling_ || !folder_) return result_;
  const CommandResult compiled = compiling_->finish();
  const CommandResult linked = linking_ ? linking_->finish() : CommandResult{true, ""};
  if (!compiled.succeeded || !is_file(folder_->path("trial.out")))
    return {Trial::Result::did_not_compile, join(compile_command(), " "), compiled.output};
  if (!linked.succeeded) return {Trial::Result::did_not_link, join(plan_.link, " "), linked.output};
  Trial passed{Trial::Result::passed, "", ""};
  const Strings libraries = linked_files(linked.output);
  for (const std::string& library : libraries) {
    if (passed.cxx_library.empty() && starts_with(file_name(library), "libstdc++."))
      passed.cxx_library = library;
  }
  Strings used = fingerprint_.files;
  append_all(used, plan_.compilation.tools);
  append_all(used, libraries);
  if (fingerprint_.digest.empty() || any_changed_since(plan_.compilation.source, used))
    return passed;
  cache_.keep(cache_key(fingerprint_.digest), passed.cxx_library, libraries);
  cache_.keep(cache_key(any_fingerprint), "", {});
  return passed;
}

Trial try_mixed_link(const std::string& cxx_compiler, const std::string& cxx_library) {
  if (cxx_compiler.empty() || cxx_library.empty()) return {};
  const CommandResult own =
      run_command({cxx_compiler, format("-print-file-name={}", {file_name(cxx_library)})});
  const Strings lines = split(own.output, "\r\n");  // hipcc may first complain that it sees no GPU.
  if (!own.succeeded || lines.empty() || real_path(lines.back()) == real_path(cxx_library))
    return {};
  const ScratchFolder folder;
  write_file(folder.path("main.cpp"), cxx_program);
  const Strings alone{cxx_compiler, "-std=c++17",       "-pthread", folder.path("main.cpp"),
                      "-o",         folder.path("main")};
  Strings mixed = alone;
  mixed.push_back("-L" + parent_path(cxx_library));
  const CommandResult result = run_command(mixed);
  if (result.succeeded) return {Trial::Result::passed, "", ""};
  if (!run_command(alone).succeeded) return {};
  return {Trial::Result::did_not_link, join(mixed, " "), result.output, cxx_library};
}

}  // namespace gpuprobe::toolchain
