#include "packages/run_time_compilers.hpp"

#include <algorithm>

#include "base/os/environment.hpp"
#include "base/os/file.hpp"
#include "gpu/tables/nvidia_libraries.hpp"
#include "loader/loaded.hpp"
#include "loader/locator.hpp"
#include "packages/embedded_texts.hpp"

namespace gpuprobe::packages {
namespace {

using Output = RunTimeCompiler::Output;
using Target = RunTimeCompiler::Target;
using Compilers = std::vector<RunTimeCompiler>;

string_view program_name(string_view path) { return until(file_name(path), "."); }

// CuPy has a Python module of that name.
bool is_nvrtc(string_view path) {
  const string_view name = file_name(path);
  return library_stem(name) == "nvrtc" && !starts_with(name, "nvrtc.") && has_library_name(name) &&
         !contains_any(name, {"builtins", ".alt."}) && !contains(path, "/stubs/");
}

std::string program_in(const Package& package, string_view name) {
  for (const PackageFile& file : package.files) {
    if (program_name(file.path) == name && contains(file.path, "bin/") &&
        (file_name(file.path) == name || ends_with(file.path, ".exe")) &&
        (package.in_archive || is_file(file.path)))
      return file.path;
  }
  return {};
}

std::string first_program(const Strings& names) {
  for (const std::string& name : names) {
    if (std::string path = name.empty() ? "" : find_program(name); !path.empty()) return path;
  }
  return {};
}

std::string below(const std::string& root, const char* path) {
  return root.empty() ? "" : join_path(root, path);
}

// The program that a variable such as CC names, or else the first of `defaults`.
bool has_tool(const char* name, const Strings& defaults) {
  const Strings words = split_command_line(variable(name));
  return !first_program(words.empty() ? defaults : Strings{words[0]}).empty();
}

// The compilers of one package, on this machine or on any other.
class CompilerFinder {
 public:
  CompilerFinder(const PackageCheck& check, const PackageLoading& loading,
                 const PackageIndex& index, const CompilerReleases& releases, const Hosts& hosts)
      : check_(check),
        package_(check.package()),
        loading_(loading),
        index_(index),
        releases_(releases),
        hosts_(hosts),
        is_here_(has_these_files(hosts[0]) && !package_.in_archive) {}

  [[nodiscard]] Compilers find() const {
    const string_view module = check_.framework ? check_.framework->module : "";
    if (check_.framework && check_.built_for != BuiltFor::cuda) return {};
    if (is_triton(package_.name)) return of_triton();
    if (module == "torch") return {of_jiterator()};
    if (module == "cupy") return {with_nvrtc({"CuPy", "NVRTC", own_build(), Target::capped})};
    if (module == "jax") return {of_xla("JAX", true)};
    if (module == "tensorflow") return {of_xla("TensorFlow's XLA", false)};
    if (package_.name == "numba-cuda") return {of_numba_cuda()};
    if (package_.name == "numba") return {of_older_numba()};
    if (package_.name == "flashinfer-python") return {of_flashinfer()};
    if (check_.framework || !check_.nvrtc_user) return {};
    const bool is_openmm = starts_with(package_.name, "openmm");
    return {with_nvrtc({package_label(package_), "NVRTC", own_build(),
                        is_openmm ? Target::nearest : Target::unknown,
                        is_openmm ? Output::ptx : Output::unknown, check_.main.empty()})};
  }

 private:
  [[nodiscard]] std::string own_build() const {
    return format("Install a build of {}, with its NVRTC, for", {package_.name});
  }

  // The first package beside this one for which `holds`, of those that it needs if there is one.
  template <class Predicate>
  [[nodiscard]] const Package* neighbour(Predicate holds) const {
    for (const Need& need : check_.needs) {
      if (need.installed && holds(*need.installed)) return need.installed;
    }
    for (const Package& other : index_.packages()) {
      if (other.home == package_.home && holds(other)) return &other;
    }
    return nullptr;
  }

  [[nodiscard]] bool is_installed(string_view name) const {
    return neighbour([name](const Package& other) { return other.name == name; }) != nullptr;
  }

  // A compiler is large, so it is read only where some GPU would get it.
  void take_program(RunTimeCompiler& compiler, const std::string& path) const {
    compiler.path = path;
    const auto is_chosen = [&compiler](const Host& host) {
      return host.arch.capability() >= compiler.from && host.arch.capability() < compiler.before;
    };
    if (path.empty() || std::none_of(hosts_.begin(), hosts_.end(), is_chosen)) return;
    const auto known = releases_.find(path);
    compiler.release = known == releases_.end() ? read_compiler_release(path) : known->second;
  }

  [[nodiscard]] std::string command_for(const char* library, const std::string& otherwise) const {
    const Need* need = need_for_library(check_.needs, library);
    return need ? "Run: " + restore_command(*need) : otherwise;
  }

  [[nodiscard]] std::vector<MissingHelper> tritons_missing_helpers() const {
    std::vector<MissingHelper> missing;
    if (!is_here_ || on_windows) return missing;
    if (!has_tool("CC", {"gcc", "clang"}))
      missing.push_back({"a C compiler", "Install gcc, or set CC to one."});
    if (const std::string headers = index_.environment_of(package_).headers;
        !headers.empty() && !is_file(join_path(headers, "Python.h")))
      missing.push_back({"Python.h", format("Install Python's headers in {}. Debian's package is "
                                            "python3-dev, and Fedora's is python3-devel.",
                                            {headers})});
    if (variable("TRITON_LIBCUDA_PATH").empty() && !is_file("/sbin/ldconfig"))
      missing.push_back(
          {"/sbin/ldconfig", "Set TRITON_LIBCUDA_PATH to the folder of libcuda.so.1."});
    return missing;
  }

  [[nodiscard]] Compilers of_triton() const {
    const Package* torch = neighbour([](const Package& other) { return other.name == "torch"; });
    const auto ptxas = [&](const char* name, const char* setting, Capability from,
                           Capability before) {
      RunTimeCompiler compiler{torch ? "torch.compile" : "Triton", "ptxas",
                               format("Set {} to the ptxas of", {setting})};
      compiler.from = from;
      compiler.before = before;
      compiler.missing = tritons_missing_helpers();
      std::string path = is_here_ ? first_program({variable(setting)}) : "";
      // Some builds of torch set the variable to a ptxas of their own.
      if (path.empty() && torch) path = program_in(*torch, name);
      if (path.empty()) path = program_in(package_, name);
      if (path.empty() && package_.record.empty())
        path = first_program({join_path(package_.home, "bin/ptxas")});  // conda's.
      take_program(compiler, path);
      if (path.empty() && is_here_)
        compiler.missing.push_back({"ptxas", format("Run: {}", {reinstall_command(package_)})});
      return compiler;
    };
    constexpr Capability oldest = sm(70);  // Triton is not meant for GPUs before it.
    const Capability second = package_.second_ptxas_from.value_or(RunTimeCompiler().before);
    return {
        ptxas("ptxas", "TRITON_PTXAS_PATH", oldest, second),
        ptxas("ptxas-blackwell", "TRITON_PTXAS_BLACKWELL_PATH", second, RunTimeCompiler().before)};
  }

  [[nodiscard]] int nvrtc_major() const {
    return (check_.nvrtc_user ? check_.nvrtc_user->code.linked_toolkit : packages_toolkit(check_))
        .major;
  }

  [[nodiscard]] std::string nvrtc_in(const Package& package) const {
    for (const PackageFile& file : package.files) {
      const int major = cuda_major_of_library(file_name(file.path)).major;
      if (is_nvrtc(file.path) && (major < 0 || nvrtc_major() < 0 || major == nvrtc_major()) &&
          (package.in_archive || is_file(file.path)))
        return file.path;
    }
    return {};
  }

  [[nodiscard]] std::string find_nvrtc() const {
    for (std::size_t i = 0; is_here_ && i < loading_.order.files.size(); ++i) {
      const std::string& path = loading_.order.files[i].found.path;
      if (is_nvrtc(path)) return path;
    }
    if (std::string own = nvrtc_in(package_); !own.empty()) return own;
    if (const Package* wheel = neighbour([this](const Package& other) {
          return library_in_package(other.name) == "nvrtc" && !nvrtc_in(other).empty();
        }))
      return nvrtc_in(*wheel);
    return {};
  }

  [[nodiscard]] std::string find_systems_nvrtc() const {
    for (const int major : nvrtc_major() < 0 ? std::vector{13, 12} : std::vector{nvrtc_major()}) {
      const std::string name = format(on_windows ? "nvrtc64_{}0_0.dll" : "libnvrtc.so.{}", {major});
      for (const std::string& path : {LibraryLocator().find(name, ""),
                                      below(below(variable("CUDA_HOME"), "lib64"), name.c_str()),
                                      below(below(variable("CUDA_PATH"), "lib64"), name.c_str())}) {
        if (is_file(path)) return path;
      }
    }
    return {};
  }

  // NVRTC opens that library by name when it first compiles.
  [[nodiscard]] bool finds_builtins(const RunTimeCompiler& nvrtc, const std::string& name) const {
    const CodeFile* user = check_.main.empty() ? check_.nvrtc_user : check_.main[0];
    const LoadingFile parent(user ? user->path : "", nullptr);
    return !LibraryLocator().copies(name, LoadingFile(nvrtc.path, &parent)).empty();
  }

  [[nodiscard]] RunTimeCompiler with_nvrtc(RunTimeCompiler compiler, bool is_needed = false) const {
    compiler.path = find_nvrtc();
    if (compiler.path.empty() && is_here_ && is_needed) compiler.path = find_systems_nvrtc();
    if (compiler.path.empty()) {
      if (is_here_ && is_needed)
        compiler.missing.push_back({"NVRTC", command_for("nvrtc", "Install the CUDA toolkit.")});
      return compiler;
    }
    const Package* owner = index_.owner(recorded_path(compiler.path));
    const bool is_bundled = owner && has_member(check_, owner);
    compiler.release = is_bundled ? packages_toolkit(check_)
                       : owner && library_in_package(owner->name) == "nvrtc"
                           ? first_version(owner->version)
                           : Version();
    if (owner && !is_bundled && !check_.framework)
      compiler.remedy =
          format("Install {}, and a build of {} that takes it, for", {owner->name, package_.name});
    if (compiler.release.minor < 0) {
      const Strings names = embedded_texts(compiler.path, EmbeddedText::nvrtc_builtins);
      compiler.release =
          names.empty() ? version_in_file_name(compiler.path) : first_version(names[0]);
    }
    const std::string builtins =
        format("libnvrtc-builtins.so.{}.{}", {compiler.release.major, compiler.release.minor});
    if (!is_here_ || on_windows || is_bundled || compiler.release.minor < 0 ||
        finds_builtins(compiler, builtins))
      return compiler;
    const std::string folder = parent_path(compiler.path);
    compiler.missing.push_back(
        {builtins, is_file(join_path(folder, builtins))
                       ? format("Put {} on LD_LIBRARY_PATH.", {folder})
                       : command_for("nvrtc", "Install the whole of NVRTC again.")});
    return compiler;
  }

  [[nodiscard]] RunTimeCompiler of_jiterator() const {
    RunTimeCompiler compiler{"torch's jiterator", "NVRTC", "Install a build of torch for"};
    compiler.is_essential = false;
    // Before NVRTC 11.8 it asked for the PTX of an older GPU.
    if (package_.cuda && package_.cuda < Version{11, 8}) {
      compiler.target = Target::nearest;
      compiler.output = Output::ptx;
    }
    return with_nvrtc(compiler, check_.nvrtc_user != nullptr);
  }

  [[nodiscard]] RunTimeCompiler of_numba_cuda() const {
    const bool links_itself = neighbour(
        [](const Package& other) { return library_in_package(other.name) == "nvjitlink"; });
    return with_nvrtc({"Numba's CUDA target", "NVRTC", "Install the NVRTC, NVVM and nvJitLink of",
                       Target::nearest, links_itself ? Output::unknown : Output::ptx},
                      true);
  }

  [[nodiscard]] RunTimeCompiler of_older_numba() const {
    RunTimeCompiler compiler{"Numba's CUDA target", "NVVM", "Set CUDA_HOME to", Target::nearest,
                             Output::ptx};
    if (!is_here_) return compiler;
    for (const std::string& root : {package_.home, variable("CUDA_HOME"), variable("CUDA_PATH"),
                                    system_path("/usr/local/cuda")}) {
      if (!compiler.path.empty() || !is_directory(below(root, "nvvm"))) continue;
      take_program(compiler, first_program({join_path(root, "bin/ptxas")}));  // Of one release.
      compiler.path = join_path(root, "nvvm");
    }
    if (compiler.path.empty())
      compiler.missing.push_back(
          {"NVVM", "Run: " + package_.installer.install("numba-cuda[cu12]")});
    return compiler;
  }

  [[nodiscard]] RunTimeCompiler of_xla(const char* use, bool is_essential) const {
    RunTimeCompiler compiler{use, "ptxas", "Install the package nvidia-cuda-nvcc of"};
    compiler.is_essential = is_essential;
    compiler.has_stand_in = true;  // The driver, or nvJitLink.
    const Package* wheel = neighbour([](const Package& other) {
      return starts_with(other.name, "nvidia-cuda-nvcc") && !program_in(other, "ptxas").empty();
    });
    const std::string in_wheel = wheel ? program_in(*wheel, "ptxas") : "";
    if (!is_here_) {
      take_program(compiler, in_wheel);
      return compiler;
    }
    const auto root_of = [](const std::string& ptxas) {
      return ptxas.empty() ? "" : parent_path(parent_path(real_path(ptxas)));
    };
    const std::string named(until(after(variable("XLA_FLAGS"), "--xla_gpu_cuda_data_dir="), " "));
    const Strings roots{named,
                        variable("CUDA_ROOT"),
                        root_of(in_wheel),
                        package_.home,
                        root_of(find_program("ptxas")),
                        system_path("/usr/local/cuda"),
                        system_path("/opt/cuda")};
    Strings candidates;
    for (const std::string& root : roots) candidates.push_back(below(root, "bin/ptxas"));
    take_program(compiler, first_program(candidates));
    if (!named.empty() && starts_with(compiler.path, named))
      compiler.remedy = "Set --xla_gpu_cuda_data_dir in XLA_FLAGS to";
    const std::string fix = command_for(
        "nvcc",
        "Install the CUDA toolkit, and set XLA_FLAGS=--xla_gpu_cuda_data_dir= to its folder.");
    if (compiler.path.empty()) compiler.missing.push_back({"ptxas", fix, Effect::doubt});
    if (std::none_of(roots.begin(), roots.end(), [](const std::string& root) {
          return is_file(below(root, "nvvm/libdevice/libdevice.10.bc"));
        }))
      compiler.missing.push_back({"libdevice", command_for("nvvm", fix), Effect::partial});
    return compiler;
  }

  [[nodiscard]] RunTimeCompiler of_flashinfer() const {
    const std::string named = variable("FLASHINFER_NVCC");
    RunTimeCompiler compiler{
        "FlashInfer", "nvcc",
        named.empty() ? "Set CUDA_HOME to" : "Set FLASHINFER_NVCC to the nvcc of"};
    // That package has its common kernels compiled.
    if (!is_here_ || is_installed("flashinfer-jit-cache")) return compiler;
    const std::string home = find_variable("CUDA_HOME").value_or(variable("CUDA_PATH"));
    take_program(
        compiler,
        first_program(!named.empty()  ? Strings{named}
                      : !home.empty() ? Strings{join_path(home, "bin/nvcc")}
                                      : Strings{"nvcc", system_path("/usr/local/cuda/bin/nvcc")}));
    if (compiler.path.empty())
      compiler.missing.push_back({"nvcc", "Install the CUDA toolkit, and set CUDA_HOME to it."});
    if (!has_tool("CXX", {"c++"}))
      compiler.missing.push_back({"a C++ compiler", "Install g++, or set CXX to one."});
    if (first_program({"ninja", join_path(package_.home, "bin/ninja")}).empty())
      compiler.missing.push_back({"ninja", "Run: " + package_.installer.install("ninja")});
    return compiler;
  }

  const PackageCheck& check_;
  const Package& package_;
  const PackageLoading& loading_;
  const PackageIndex& index_;
  const CompilerReleases& releases_;
  const Hosts& hosts_;
  bool is_here_;
};

}  // namespace

Version read_compiler_release(const std::string& path) {
  const Strings banners = embedded_texts(path, EmbeddedText::compiler_banner);
  return banners.empty() ? Version() : first_version(after(banners[0], ", V"));
}

void check_run_time_compilers(std::vector<PackageCheck>& checks,
                              const std::vector<PackageLoading>& loadings,
                              const PackageIndex& index, const Hosts& hosts,
                              const CompilerReleases& releases) {
  Hosts here;
  Hosts elsewhere;
  for (const Host& host : nvidia_only(hosts))
    (has_these_files(host) ? here : elsewhere).push_back(host);
  const PackageLoading not_followed;
  for (std::size_t i = 0; i < checks.size(); ++i) {
    PackageCheck& check = checks[i];
    if (check.role == PackageCheck::Role::library) continue;
    for (const Hosts* group : {&here, &elsewhere}) {
      if (group->empty()) continue;
      const CompilerFinder finder(check, loadings.empty() ? not_followed : loadings[i], index,
                                  releases, *group);
      for (const RunTimeCompiler& compiler : finder.find())
        fit_compiler(compiler, package_label(check.package()), *group, check.compilers);
    }
  }
}

}  // namespace gpuprobe::packages
