#include "binary/rules/software.hpp"

#include <algorithm>

namespace gpuprobe::binary {
namespace {

template <class Predicate>
bool any_file(const Software& software, Predicate holds) {
  return std::any_of(software.parts.begin(), software.parts.end(), [&holds](const Part& part) {
    return std::any_of(part.files.begin(), part.files.end(),
                       [&holds](const CodeFile* file) { return holds(file->code); });
  });
}

}  // namespace

bool has_code_for(const Software& software, Vendor vendor) {
  return any_file(software,
                  [vendor](const DeviceCode& code) { return has_code_for(code, vendor); });
}

Hosts hosts_that_count(const Hosts& hosts, const Software& software) {
  Hosts counted;
  for (const Host& host : hosts) {
    const auto is_for_host = [&host](const DeviceCode& code) {
      return has_code_for(code, host.arch.vendor()) && !is_for_other_processor(code, host);
    };
    if (any_file(software, is_for_host)) counted.push_back(host);
  }
  return counted.empty() ? hosts : counted;
}

}  // namespace gpuprobe::binary
