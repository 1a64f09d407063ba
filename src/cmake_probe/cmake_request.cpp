#include "cmake_probe/cmake_request.hpp"

#include <algorithm>
#include "base/os/environment.hpp"
#include "base/records.hpp"
#include "build/configure.hpp"
#include "build/rules/requirement_words.hpp"
#include "toolchain/flags.hpp"
#include "toolchain/library_places.hpp"

namespace gpuprobe::cmake_probe {
namespace {

class Records {
 public:
  void read(string_view text) {
    for (Record record; take_record(text, record);) records_.push_back(record);
    if (!text.empty() || records_.empty())
      reject(Code::probe_failed, "the request is cut short", "Check that the disk has free space.");
  }

  [[nodiscard]] Strings all(string_view key) const {
    Strings values;
    for (const Record& record : records_) {
      if (record.key == key) values.push_back(record.value);
    }
    return values;
  }
  [[nodiscard]] bool has(string_view key) const { return !all(key).empty(); }
  [[nodiscard]] std::string text(string_view key) const {
    return has(key) ? all(key).back() : std::string();
  }
  [[nodiscard]] bool flag(string_view key) const { return is_true(text(key)); }
  [[nodiscard]] Strings list(string_view key) const { return split(text(key), ";"); }

 private:
  std::vector<Record> records_;
};

// CMake's variables overrule what the environment has put there.
void read_compiler(const Records& records, const std::string& language, CompilerRequest& compiler) {
  const std::string variable = format("CMAKE_{}_COMPILER", {language});
  const Strings command = records.list(variable);
  const std::string flags = format("CMAKE_{}_FLAGS", {language});
  compiler.enabled = records.flag(language + "_ENABLED");
  if (records.has(flags)) compiler.flags = split_command_line(records.text(flags));
  append_all(compiler.flags, split_command_line(records.text(variable + "_ARG1")));
  if (command.empty()) return;
  compiler.ruled_out = ends_with(command[0], "NOTFOUND");
  compiler.path = {compiler.ruled_out ? "" : command[0], variable};
  compiler.flags.insert(compiler.flags.begin(), command.begin() + 1, command.end());
}

void read_toolchain(const Records& records, Request& request) {
  Platform& platform = request.platform;
  platform.cross = records.flag("CMAKE_CROSSCOMPILING");
  const std::string processor = lower(records.text("CMAKE_SYSTEM_PROCESSOR"));
  if (!processor.empty())
    platform.processor = processor == "arm64"   ? "aarch64"
                         : processor == "amd64" ? "x86_64"
                                                : processor;
  platform.sysroot = records.text("CMAKE_SYSROOT");
  platform.find_roots = records.list("CMAKE_FIND_ROOT_PATH");

  CudaRequest& cuda = request.cuda;
  read_compiler(records, "CUDA", cuda);
  read_compiler(records, "HIP", request.hip);
  for (const char* name :
       {"CUDA_TOOLKIT_ROOT_DIR", "CUDAToolkit_ROOT"}) {  // The first is FindCUDA's.
    if (!records.list(name).empty() && !ends_with(records.text(name), "NOTFOUND"))
      cuda.toolkit_roots = records.list(name);
  }
  if (cuda.host_compiler.value.empty() || cuda.enabled)
    cuda.host_compiler = {records.text("CMAKE_CUDA_HOST_COMPILER"), "CMAKE_CUDA_HOST_COMPILER"};
  cuda.cxx_compiler = platform.cross ? "" : until(records.text("CMAKE_CXX_COMPILER"), ";");
  if (records.has("CUDA_TOOLSET")) cuda.toolset = Version::parse(records.text("CUDA_TOOLSET"));
  cuda.was_tried = records.flag("CONFIGURED_BEFORE");
  cuda.enabled_toolkit = Version::parse(records.text("CUDA_ENABLED_TOOLKIT"));
  cuda.host_compiler_comes_later = records.flag("GENERATOR_FINDS_HOST_COMPILER");
  // CMake links a program when it enables CUDA. A sysroot's libraries are out of nvcc's sight.
  if (platform.sysroot.empty() &&
      records.text("CMAKE_TRY_COMPILE_TARGET_TYPE") != "STATIC_LIBRARY") {
    Strings& folders = cuda.link_flags.emplace();
    for (const std::string& flag : split_command_line(records.text("CMAKE_EXE_LINKER_FLAGS"))) {
      if (starts_with(flag, "-L") && flag != "-L") folders.push_back(flag);
    }
  }
  request.libraries.prefixes = records.list("CMAKE_PREFIX_PATH");
  add_library_hints(request.libraries,
                    [&records](const std::string& name) { return records.text(name); });
  add_library_hints(request.libraries, variable);
}

Given read_list(const Records& records, const std::string& language) {
  const std::string variable = records.text(language + "_LIST_VARIABLE");
  return {records.text(language + "_LIST"), variable, variable == language + "ARCHS"};
}

Variant read_variant(const Records& records) {
  Variant variant;
  variant.cmake_targets = records.list("CMAKE_TARGETS");
  variant.cuda_list = records.text("OWN_CUDA_LIST");
  variant.hip_list = records.text("OWN_HIP_LIST");
  const bool through_cxx = records.has("OWN_CXX_FLAGS");
  variant.has_all_flags = through_cxx || records.has("OWN_FLAGS");
  for (const std::string& item : records.list(through_cxx ? "OWN_CXX_FLAGS" : "OWN_FLAGS"))
    append_all(variant.flags, split(starts_with(item, "SHELL:") ? after(item, ":") : item, " \t"));
  // What looked like an architecture among C++ flags may be meant for CUDA sources only.
  variant.has_gpu_code =
      through_cxx ? names_architectures(variant.flags) : !records.flag("WITHOUT_GPU_CODE");
  variant.for_some_gpus = records.flag("FOR_SOME_GPUS");
  variant.planned_apart = records.flag("PLANNED_APART");
  variant.has_hip_code = records.flag("HAS_HIP_CODE");
  variant.hip_list_is_flags = records.flag("HIP_LIST_IS_FLAGS");
  variant.by_find_cuda = records.flag("BY_FIND_CUDA");
  variant.beside_planned = records.flag("BESIDE_PLANNED");
  variant.avoided = records.text("AVOID");
  variant.held_to_requirements = !records.flag("FREE_OF_REQUIREMENTS");
  variant.built_by_default = !records.flag("EXCLUDED_FROM_ALL");
  for (const std::string& name : records.list("GROUPS")) {
    variant.groups.push_back({name, parse_cmake_list(records.text("LIST_OF_" + name)),
                              parse_requirements(records.list("NEEDS_OF_" + name))});
  }
  return variant;
}

Strings read_checked_flags(string_view text) {
  Records records;
  records.read(text);
  Strings flags;
  for (const std::string& folder : records.list("INCLUDE_DIRECTORIES"))
    append_once(flags, "-I" + folder);
  for (const std::string& macro : records.list("COMPILE_DEFINITIONS"))
    append_once(flags, "-D" + macro);
  for (const std::string& option : records.list("COMPILE_OPTIONS"))
    append_all(flags, starts_with(option, "SHELL:") ? split_command_line(after(option, ":"))
                                                    : Strings{option});
  return flags;
}

SourceCheck read_source_check(const Records& records) {
  SourceCheck check{records.text("CHECKED_FILE"), records.text("CHECKED_TEXT"), {}};
  for (const std::string& text : records.all("CHECKED_CONFIGURATION")) {
    const Strings flags = read_checked_flags(text);
    if (std::count(check.flags.begin(), check.flags.end(), flags) == 0)
      check.flags.push_back(flags);
  }
  return check;
}

Request read_request(const Records& records) {
  Request request = request_from_environment();
  request.environment_must_be_right = false;
  read_toolchain(records, request);
  request.cuda_list = read_list(records, "CUDA");
  request.cuda_list_is_cmakes = records.flag("CUDA_LIST_IS_CMAKES");
  request.cuda_list_is_preset = records.flag("CUDA_LIST_IS_PRESET");
  request.hip_list = read_list(records, "HIP");
  request.targets = records.text("GPUPROBE_TARGETS");
  request.torch_list = records.text("TORCH_CUDA_ARCH_LIST");
  request.fallback = records.text("GPUPROBE_FALLBACK");
  request.folders = records.list("FOLDERS");
  request.specialize = parse_specialize(records.text("GPUPROBE_SPECIALIZE"));
  request.requirements = parse_requirements(records.list("REQUIREMENTS"));
  request.isolation.timeout = parse_timeout(records.text("GPUPROBE_TIMEOUT"));
  request.wants_cpu_features = records.flag("GPUPROBE_CPU_FEATURES");
  request.wants_hip = records.flag("WANTS_HIP");
  request.wants_cudnn = records.flag("WANTS_cuDNN");
  request.wants_nccl = records.flag("WANTS_NCCL");
  request.wants_tensorrt = records.flag("WANTS_TensorRT");
  request.has_directml = records.flag("HAS_DIRECTML");
  request.project = {records.flag("INJECTED"), records.text("PROJECT_VARIABLE"),
                     records.flag("PROJECT_TAKES_ONE")};
  request.variant = read_variant(records);
  return request;
}

}  // namespace

CMakeRequest read_cmake_request(string_view text) {
  Records records;
  records.read(text);
  CMakeRequest asked;
  asked.request = read_request(records);
  asked.only_libraries = records.flag("ONLY_LIBRARIES");
  asked.header_template = records.text("TEMPLATE");
  asked.source_folder = records.text("CMAKE_SOURCE_DIR");
  asked.work_folder = records.text("WORK_FOLDER");
  asked.cache_folder = records.text("CACHE_FOLDER");
  if (records.has("ASKED")) {
    asked.asked = parse_requirements(records.list("ASKED"));
    asked.with_asked =
        parse_requirements(split(records.text("REQUIREMENTS") + ';' + records.text("ASKED"), ";"));
  }
  asked.named_gpus = records.text("NAMED_GPUS");
  if (records.has("WRITTEN_FOR")) asked.written_for = records.list("WRITTEN_FOR");
  if (records.has("CHECKED_FILE") || records.has("CHECKED_TEXT"))
    asked.source = read_source_check(records);
  for (const std::string& own : records.all("VARIANT")) {
    Records variant = records;
    variant.read(own);
    asked.variants.push_back({variant.text("NAME"), read_request(variant)});
  }
  return asked;
}

}  // namespace gpuprobe::cmake_probe
