#include "packages/frameworks.hpp"

namespace gpuprobe::packages {

bool is_listed(string_view name, const char* list) {
  for (string_view rest = list; !rest.empty(); rest = after(rest, " ")) {
    const string_view word = until(rest, " ");
    if (ends_with(word, "*") ? starts_with(name, until(word, "*")) : name == word) return true;
  }
  return false;
}

bool is_triton(string_view package) {
  return is_one_of(package, {"triton", "pytorch-triton", "triton-windows"});
}

const Framework* framework_installed_as(string_view package) {
  for (const Framework& framework : frameworks) {
    if (is_listed(package, framework.distributions)) return &framework;
  }
  return nullptr;
}

const Framework* framework_with_part(string_view package) {
  for (const Framework& framework : frameworks) {
    if (is_listed(package, framework.parts)) return &framework;
  }
  return nullptr;
}

std::string library_in_package(string_view package) {
  for (const string_view prefix : {"nvidia-", "cuda-", "lib"}) {
    if (starts_with(package, prefix)) package.remove_prefix(prefix.size());
  }
  const string_view rest = after(package, "-");
  if (!rest.empty() && !(starts_with(rest, "cu") && parse_number(rest.substr(2)))) return {};
  const string_view word = until(package, "-");
  return std::string(word == "runtime" ? "cudart" : word == "nvtx" ? "nvtoolsext" : word);
}

}  // namespace gpuprobe::packages
