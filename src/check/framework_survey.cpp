#include "check/framework_survey.hpp"

#include <algorithm>

#include "base/os/file.hpp"
#include "binary/reader.hpp"
#include "binary/rules/code_fit.hpp"
#include "binary/rules/taken_code.hpp"
#include "check/own_kernels.hpp"
#include "machine/hosts.hpp"
#include "packages/package_loading.hpp"
#include "packages/rules/package_conflicts.hpp"

namespace gpuprobe::check {
namespace {

// Embedded code changes a yes only where its PTX is too new, and searching for it reads the whole
// file.
DeviceCode read_what_matters(const std::string& path, const Hosts& gpus) {
  DeviceCode code = read_device_code(path, Search::headers);
  Version toolkit;
  for (const FatBinary& fat_binary : code.fat_binaries)
    toolkit = std::max(toolkit, toolkit_of(fat_binary));
  const bool matters = code.maker != Maker::nvidia && has_gpu_code(code) &&
                       std::any_of(gpus.begin(), gpus.end(), [&](const Host& gpu) {
                         return surely_runs(fit_code(code, gpu).verdict) && gpu.driver.cuda &&
                                gpu.driver.cuda < toolkit;
                       });
  return matters ? read_device_code(path, Search::everywhere) : code;
}

// All that is left to go by, when a library cannot be read.
bool is_named_for_gpus(string_view name) {
  const Strings words = split(lower(name), "._-0123456789");
  return includes(words, "cuda") || includes(words, "hip") || includes(words, "rocm") ||
         includes(words, "gpu");
}

// Python imports the first of two packages with one name.
Packages importable_packages(const PackageIndex& index) {
  Packages all;
  std::map<std::pair<std::string, Package::Kind>, std::string> roots;
  for (const Package& package : index.packages()) {
    if (roots.try_emplace({package.name, package.kind}, package.root).first->second == package.root)
      all.push_back(&package);
  }
  return all;
}

}  // namespace

FrameworkSurvey::FrameworkSurvey(const PythonEnvironment& environment, const Strings& names,
                                 const Machine& machine, const Isolation& isolation) {
  facts_.hosts = local_hosts(machine);
  for (Host& host : facts_.hosts) host.fault.reset();  // The machine has rows of its own.
  for (const std::string& folder : environment.folders) index_.read_folder(folder);
  index_.join_homes();
  facts_.all = importable_packages(index_);
  PackageFiles files;
  for (const Package* package : facts_.all) read_libraries(*package, files);
  facts_.packages = describe_packages(facts_.all, files, [&names](const PackageCheck& package) {
    return std::any_of(names.begin(), names.end(),
                       [&package](const std::string& name) { return is_called(package, name); });
  });
  find_conflicts(facts_.packages, facts_.all,
                 [this](const std::string& path) { return index_.owner(path); });
  facts_.loadings =
      check_package_loading(facts_.packages, index_, gpus_of(facts_.hosts), isolation);
}

bool FrameworkSurvey::has_gpu_framework() const {
  return std::any_of(facts_.packages.begin(), facts_.packages.end(),
                     [](const PackageCheck& package) {
                       return package.framework && package.built_for != BuiltFor::cpu;
                     });
}

void FrameworkSurvey::read_libraries(const Package& package, PackageFiles& files) {
  if (framework_installed_as(package.name)) files.try_emplace(&package);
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
      if (has_gpu_code(code) ||
          (!code.damage.empty() && (is_for_gpus || framework_installed_as(package.name))))
        keep(file.path, std::move(code));
    } catch (const Error&) {
      if (is_for_gpus) missing = file.path;
    }
  }
  // Docker images are slimmed by deleting libraries, which is no fault while the package has other
  // GPU code.
  if (!missing.empty() && (files.count(&package) == 0 || files[&package].empty()))
    keep(missing, {true, {}, 0, "it is missing, or cannot be read"});
}

}  // namespace gpuprobe::check
