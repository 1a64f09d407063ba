#include "packages/package.hpp"

namespace gpuprobe::packages {
namespace {

string_view base_name(string_view path) { return path.substr(path.rfind('/') + 1); }

std::string extension_of(string_view path) {
  const string_view name = base_name(path);
  return contains(name, ".") ? lower(name.substr(name.rfind('.') + 1)) : std::string();
}

}  // namespace

std::string normal_package_name(string_view name) { return join(split(lower(name), "-_."), "-"); }

std::string package_label(const Package& package) {
  return std::string(trim(format("{} {}", {package.name, package.version})));
}

bool is_installed_below(const Package& package, string_view folder) {
  return !package.in_archive &&
         (starts_with(package.root + "/", folder) || starts_with(package.home + "/", folder));
}

bool has_library_name(string_view path) {
  const string_view version = after(base_name(path), ".so.");
  return is_one_of(extension_of(path), {"so", "dll", "pyd"}) ||
         (!version.empty() && version.find_first_not_of("0123456789.") == string_view::npos);
}

bool has_gpu_code_name(string_view path) {
  return is_one_of(extension_of(path), {"cubin", "fatbin", "ptx", "hsaco", "co"});
}

bool has_text_name(string_view path) {
  return is_one_of(extension_of(path), {"py", "pyc", "pyi", "h", "hpp", "cuh", "inc", "inl", "txt",
                                        "md", "json", "cmake"});
}

}  // namespace gpuprobe::packages
