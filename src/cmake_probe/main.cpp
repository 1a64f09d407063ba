// The program that CMake runs at configure time: gpuprobe-probe FOLDER
//
// It reads FOLDER/request, and writes there answer.cmake, gpu_config.h and the helper's files. A
// variant of the build gets the last two in a folder of its own.
#include <cstdio>

#include "base/os/environment.hpp"
#include "base/os/file.hpp"
#include "build/check_source.hpp"
#include "build/header.hpp"
#include "build/rules/decide.hpp"
#include "build/rules/delivery.hpp"
#include "build/rules/kernel_groups.hpp"
#include "cmake_probe/cmake_answer.hpp"
#include "cmake_probe/cmake_request.hpp"
#include "fleet/target_list.hpp"
#include "handover/build_files.hpp"
#include "toolchain/command_line.hpp"
#include "toolchain/rules/portable.hpp"
#include "toolchain/search.hpp"

namespace gpuprobe::cmake_probe {
namespace {

// CMake writes a text file, which on Windows gets a carriage return for each line.
std::string read_request_file(const std::string& path) {
  std::string text;
  if (!read_file(path, SIZE_MAX, text))
    reject(Code::probe_failed, format("cannot read {}: {}", {path, text}), "");
  for (std::size_t at = 0; on_windows && (at = text.find("\r\n", at)) != std::string::npos;)
    text.erase(at, 1);
  return text;
}

class Probe {
 public:
  Probe(std::string folder, CMakeAnswer& answer, Findings& findings)
      : folder_(std::move(folder)),
        asked_(read_cmake_request(read_request_file(join_path(folder_, "request")))),
        facts_file_(join_path(asked_.work_folder, "facts")),
        answer_(answer),
        findings_(findings) {
    std::string saved;
    if (!read_file(facts_file_, SIZE_MAX, saved)) saved.clear();
    const std::string& cache =
        claim_cache_folder(asked_.cache_folder) ? asked_.cache_folder : asked_.work_folder;
    finder_ = FactFinder(Cache(join_path(cache, "answers")), saved);
  }

  void run() {
    if (asked_.only_libraries) {
      const Facts facts = finder_.library_facts_for(asked_.request);
      answer_.add_libraries(facts);
      findings_ = facts.libraries.findings;
      return;
    }
    if (!asked_.named_gpus.empty()) {
      answer_named_gpus();
      return;
    }
    const Configuration build = configure(asked_.request, finder_);
    if (asked_.asked) {
      answer_question(build, *asked_.asked);
    } else if (asked_.source) {
      answer_source_check(build, *asked_.source);
    } else if (!asked_.written_for.empty()) {
      const Compiler compiler = planning_compiler(build.facts.cuda.compiler);
      answer_.add_reply(
          {"", list_written_for(asked_.written_for, meant_gpus(build.answer.cuda), compiler)},
          build);
    } else if (!asked_.variants.empty()) {
      answer_variants(build);
    } else {
      answer_build(build);
    }
    write_file(facts_file_, finder_.save());
  }

 private:
  void write_build_files(const std::string& folder, const Configuration& configuration) const {
    const auto& [request, facts, answer] = configuration;
    write_file(join_path(folder, "gpu_config.h"),
               config_header(read_text(asked_.header_template) + '\n', configuration));
    Targets targets = distinct(answer.cuda.targets);
    append_all(targets, distinct(answer.hip.targets));
    write_build_file(folder, {build_text(build_of(request, facts, answer)), gpus_of(targets),
                              static_cast<std::int64_t>(request.isolation.timeout * 1000),
                              ptxas_of(facts.cuda.compiler)});
  }

  void answer_named_gpus() {
    const TargetSet set =
        read_target_list(asked_.named_gpus, asked_.request.folders, generic_compiler(), findings_);
    if (set.native || set.portable || set.nvidia.empty())
      reject(Code::bad_target,
             format("ON takes NVIDIA's GPUs, and not \"{}\"", {asked_.named_gpus}),
             "Name them, as in ON H100 \"RTX 5090\". Without ON, all GPUs of the build count.");
    answer_.add_named_gpus(distinct(set.nvidia));
    answer_.add_paths(set.paths);
  }

  void answer_build(const Configuration& build) {
    write_build_files(folder_, build);
    write_kernel_file(folder_, {cuda_command(build.facts.cuda.compiler, build.request.cuda,
                                             build.answer.cuda.list),
                                build.facts.machine});
    answer_.add_libraries(build.facts);
    answer_.add_configuration(build);
    findings_ = build.answer.findings;
  }

  void answer_question(const Configuration& build, const Requirements& asked) {
    Request request = asked_.request;
    request.requirements = asked_.with_asked;
    const Compiler compiler = planning_compiler(build.facts.cuda.compiler);
    answer_.add_reply(
        reply_to(asked, request, compiler, build.answer, configure(request, finder_).answer),
        build);
  }

  void answer_source_check(const Configuration& build, const SourceCheck& source) {
    const SourceReply checked = check_source(source, build, finder_.cache());
    write_file(join_path(folder_, "log"), checked.log);
    answer_.add_reply(checked.reply, build);
    // CMake reruns when one of the project's own files changes. A missing one would rerun it at
    // every build.
    Strings paths;
    for (const std::string& file : checked.files) {
      if ((file == source.file || starts_with(file, asked_.source_folder + '/')) && is_file(file))
        paths.push_back(file);
    }
    answer_.add_paths(paths);
  }

  void answer_variants(const Configuration& build) {
    std::vector<Request> requests;
    for (const Question& question : asked_.variants) requests.push_back(question.request);
    const std::vector<Configuration> variants = configure_variants(requests, finder_);
    std::vector<Delivery> deliveries;
    for (std::size_t i = 0; i < variants.size(); ++i) {
      const std::string& name = asked_.variants[i].name;
      make_private_folder(join_path(folder_, name));
      write_build_files(join_path(folder_, name), variants[i]);
      answer_.add_variant(name, variants[i]);
      deliveries.push_back({variants[i].request, variants[i].answer});
    }
    answer_.add_deliveries(delivery_lines(deliveries));
    findings_ = judge_deliveries(build.answer.cuda, deliveries);
  }

  std::string folder_;
  CMakeRequest asked_;
  std::string facts_file_;
  FactFinder finder_;
  CMakeAnswer& answer_;
  Findings& findings_;
};

void answer_request(const std::string& folder) {
  CMakeAnswer answer;
  Findings findings;
  try {
    Probe(folder, answer, findings).run();
  } catch (const Error& error) {
    add(findings, error.finding());
  }
  answer.add_findings(findings);
  write_file(join_path(folder, "answer.cmake"), answer.code());
}

}  // namespace
}  // namespace gpuprobe::cmake_probe

int main(int argc, char** argv) {
  using namespace gpuprobe::cmake_probe;
  const Strings arguments = program_arguments(argc, argv);
  // This shows CMake that the program runs on this machine.
  std::puts("gpuprobe-probe: run by GpuProbe's CMake module");
  std::fflush(stdout);
  if (arguments.size() != 2) return exit_bad_input;
  try {
    answer_request(arguments[1]);
    return exit_yes;
  } catch (const Error& error) {
    std::fprintf(stderr, "%s\n", finding_text(error.finding()).c_str());
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
  }
  return exit_cannot_tell;
}
