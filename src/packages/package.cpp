#include "packages/package.hpp"

#include <algorithm>

namespace gpuprobe::packages {
namespace {

using Release = std::vector<std::int64_t>;

Release release_of(string_view version) {
  Release numbers;
  for (const std::string& part :
       split(version.substr(0, version.find_first_not_of("0123456789.")), "."))
    numbers.push_back(parse_number(part).value_or(0));
  return numbers;
}

Release padded(Release release, std::size_t size) {
  release.resize(size);
  return release;
}

struct Clause {
  string_view operation;
  string_view version;
};

Clause clause_of(string_view text) {
  const std::size_t end = std::min(text.find_first_not_of("<>=!~"), text.size());
  return {text.substr(0, end), trim(text.substr(end))};
}

bool meets(const Release& version, const Clause& clause) {
  const Release bound = release_of(clause.version);
  const std::size_t size = std::max(version.size(), bound.size());
  const Release left = padded(version, size);
  const Release right = padded(bound, size);
  const bool equal =
      ends_with(clause.version, "*") ? padded(version, bound.size()) == bound : left == right;
  if (bound.empty()) return true;
  if (clause.operation == "~=")
    return left >= right && padded(version, bound.size() - 1) == padded(bound, bound.size() - 1);
  if (clause.operation == ">=") return left >= right;
  if (clause.operation == "<=") return left <= right;
  if (clause.operation == ">") return left > right;
  if (clause.operation == "<") return left < right;
  return clause.operation == "!=" ? !equal : equal;
}

string_view base_name(string_view path) { return path.substr(path.rfind('/') + 1); }

std::string extension_of(string_view path) {
  const string_view name = base_name(path);
  return contains(name, ".") ? lower(name.substr(name.rfind('.') + 1)) : std::string();
}

}  // namespace

std::string normal_package_name(string_view name) { return join(split(lower(name), "-_."), "-"); }

std::string package_label(const Package& package) {
  return format("{} {}", {package.name, package.version});
}

bool satisfies(string_view version, string_view specifier) {
  const Strings clauses = split(specifier, ",");
  return std::all_of(clauses.begin(), clauses.end(), [version](const std::string& clause) {
    return meets(release_of(version), clause_of(clause));
  });
}

Version lowest_allowed(string_view specifier) {
  for (const std::string& text : split(specifier, ",")) {
    const Clause clause = clause_of(text);
    if (is_one_of(clause.operation, {"", "==", "~=", ">=", ">"}))
      return first_version(clause.version);
  }
  return {};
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
