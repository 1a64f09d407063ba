#include "check/framework_survey.hpp"

#include <algorithm>

#include "base/os/environment.hpp"
#include "base/os/file.hpp"
#include "binary/reader.hpp"
#include "binary/rules/code_fit.hpp"
#include "binary/rules/taken_code.hpp"
#include "check/own_kernels.hpp"
#include "images/mounted_image.hpp"
#include "packages/package_loading.hpp"
#include "packages/rules/answer_weighing.hpp"
#include "packages/rules/package_conflicts.hpp"
#include "packages/run_time_compilers.hpp"

namespace gpuprobe::check {
namespace {

// Embedded code changes a yes only where its PTX is too new, and searching for it reads the whole
// file.
DeviceCode read_what_matters(const std::string& path, const Hosts& gpus) {
  DeviceCode code = MountedImage::read_code(path, Search::headers);
  Version toolkit;
  for (const FatBinary& fat_binary : code.fat_binaries)
    toolkit = std::max(toolkit, toolkit_of(fat_binary));
  const bool matters = code.maker != Maker::nvidia && has_gpu_code(code) &&
                       std::any_of(gpus.begin(), gpus.end(), [&](const Host& gpu) {
                         return surely_runs(fit_code(code, gpu).verdict) && gpu.driver.cuda &&
                                gpu.driver.cuda < toolkit;
                       });
  return matters ? MountedImage::read_code(path, Search::everywhere) : code;
}

// All that is left to go by, when a library cannot be read.
bool is_named_for_gpus(string_view name) {
  const Strings words = split(lower(name), "._-0123456789");
  return includes(words, "cuda") || includes(words, "hip") || includes(words, "rocm") ||
         includes(words, "gpu");
}

// Empty unless it has the package's own name.
std::string module_of(const Package& package) {
  const std::string module = join(split(package.name, "-"), "_");
  const std::string mark = format("/{}/", {module});
  const bool is_there =
      is_file(format("{}{}__init__.py", {package.root, mark})) ||
      (package.built_here &&
       std::any_of(package.files.begin(), package.files.end(),
                   [&mark](const PackageFile& file) { return contains(file.path, mark); }));
  return is_there ? module : "";
}

// A program that is started here would import this in place of the framework.
std::optional<Finding> find_shadow(const std::string& module,
                                   const PythonEnvironment& environment) {
  if (includes(environment.folders, real_path("."))) return {};
  for (const char* ending : {".py", "/__init__.py"}) {
    if (const std::string path = format("{}{}", {module, ending}); is_file(path))
      return make_finding(
          Code::module_shadowed,
          format("{} in the current folder hides the installed {} from programs in it",
                 {path, module}),
          "Rename it, or start your program in another folder.");
  }
  return {};
}

}  // namespace

FrameworkSurvey::FrameworkSurvey(const PythonEnvironment& environment, const Strings& names,
                                 const Hosts& hosts, const Isolation& isolation)
    : has_usable_gpu_(
          std::any_of(hosts.begin(), hosts.end(), [](const Host& host) { return !host.fault; })) {
  facts_.hosts = hosts;
  for (Host& host : facts_.hosts) host.fault.reset();  // The machine has rows of its own.
  index_.read_environment(environment);
  for (const Package& package : index_.packages()) facts_.all.push_back(&package);
  PackageFiles files;
  for (const Package* package : facts_.all) read_libraries(*package, files);
  facts_.packages = describe_packages(facts_.all, files, [&names](const PackageCheck& package) {
    return std::any_of(names.begin(), names.end(),
                       [&package](const std::string& name) { return is_called(package, name); });
  });
  find_conflicts(
      facts_.packages, facts_.all, [this](const std::string& path) { return index_.owner(path); },
      variable("BNB_CUDA_VERSION"));
  facts_.loadings =
      check_package_loading(facts_.packages, index_, gpus_of(facts_.hosts), isolation);
  check_run_time_compilers(facts_.packages, facts_.loadings, index_, facts_.hosts, {});
}

void FrameworkSurvey::ask_frameworks(const PythonEnvironment& environment, const Strings& names,
                                     double timeout, const Announce& announce) {
  std::map<std::string, FrameworkAnswer> answers;  // Two builds may share one module.
  for (PackageCheck& check : facts_.packages) {
    if (!has_row(check, names) || (!check.framework && names.empty())) continue;
    const std::string module =
        check.framework ? check.framework->module : module_of(check.package());
    if (module.empty()) continue;
    const auto [answer, is_new] = answers.try_emplace(module);
    if (is_new)
      answer->second = ask_framework(environment.python, module, timeout,
                                     [&] { announce(package_label(check.package())); });
    take_answer(check, answer->second, facts_.packages, has_usable_gpu_ ? facts_.hosts : Hosts());
    add(check.installation, find_shadow(module, environment));
  }
}

void FrameworkSurvey::add_faults(const std::vector<Fault>& faults) {
  for (PackageCheck& check : facts_.packages)
    check.faults.insert(check.faults.begin(), faults.begin(), faults.end());
}

bool FrameworkSurvey::has_gpu_framework() const {
  return std::any_of(facts_.packages.begin(), facts_.packages.end(),
                     [](const PackageCheck& package) {
                       return package.framework && package.built_for != BuiltFor::cpu;
                     });
}

void FrameworkSurvey::read_libraries(const Package& package, PackageFiles& files) {
  if (framework_installed_as(package.name) || is_kernel_compiler(package.name))
    files.try_emplace(&package);
  const auto keep = [&](const std::string& path, DeviceCode code) {
    code.maker = std::max(code.maker, package.built_here ? Maker::user : Maker::package);
    CodeFile& file = files_.emplace_back(CodeFile{path, std::move(code)});
    if (const std::optional<Finding> unread =
            look_at_own_kernels(file, path, nvidia_only(facts_.hosts), [] {}))
      file.code.damage = unread->message;
    files[&package].push_back(&file);
  };
  std::string missing;
  for (const PackageFile& file : package.files) {
    if (!has_library_name(file.path) || index_.owner(file.path) != &package) continue;
    const bool is_for_gpus = is_named_for_gpus(file_name(file.path));
    try {
      DeviceCode code = read_what_matters(file.path, facts_.hosts);
      if (code.damage.empty()
              ? bears_on_package(code)
              : has_gpu_code(code) || is_for_gpus || framework_installed_as(package.name))
        keep(file.path, std::move(code));
    } catch (const Error&) {
      if (is_for_gpus) missing = file.path;
    }
  }
  // Without this, a package that has lost all its GPU code would pass for one that never had any.
  const auto has_kernels = [](const CodeFile* file) {
    return !file->code.damage.empty() || has_gpu_code(file->code);
  };
  if (!missing.empty() && std::none_of(files[&package].begin(), files[&package].end(), has_kernels))
    keep(missing, {true, {}, 0, "it is missing, or cannot be read"});
}

}  // namespace gpuprobe::check
