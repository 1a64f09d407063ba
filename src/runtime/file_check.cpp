#include "runtime/file_check.hpp"

#include "binary/reader.hpp"

namespace gpuprobe::detail {

FileCheck check_file(const std::string& path, const Targets& targets, bool thorough) {
  FileCheck check = judge_file(path, read_device_code(path, Search::headers), targets);
  if (needs_full_search(check, thorough))
    check = judge_file(path, read_device_code(path, Search::everywhere), targets);
  return check;
}

}  // namespace gpuprobe::detail
