// The fat binaries that nvcc's own sections register with the CUDA runtime, and the part that each
// has in a device link. docs/formats.md describes the sections.
#pragma once

#include <set>

#include "binary/fat_binary_set.hpp"
#include "loader/section.hpp"

namespace gpuprobe::binary {

bool holds_registered_code(const Section& section);

class RegisteredCode {
 public:
  explicit RegisteredCode(FatBinarySet& found) : found_(found) {}

  /// Reads a file, or one member of an archive.
  void read(const Sections& sections);
  /// Settles which inputs a link has taken, since it may be in another member. Returns how many
  /// device links there are.
  std::int64_t finish();

 private:
  struct Input {
    std::string module;  ///< Empty when the file does not say.
    std::optional<FatBinarySet::Handle> counted;
    bool in_linked_file;
  };

  void name_inputs(const Sections& sections, std::size_t first);
  [[nodiscard]] bool inputs_lie_elsewhere() const;

  FatBinarySet& found_;
  std::vector<Input> inputs_;
  std::vector<FatBinarySet::Handle> results_;
  std::set<std::string> linked_modules_;
  std::int64_t links_ = 0;
  bool results_have_content_ = false;
};

}  // namespace gpuprobe::binary
