// The libraries that a file loads, as parts of its software.
#pragma once

#include <deque>
#include "binary/reader.hpp"
#include "binary/rules/software.hpp"
#include "loader/load_order.hpp"

namespace gpuprobe::binary {

/// Who built a file that no package owns, as far as its name and place tell.
Maker maker_by_place(const std::string& path);

enum class Reach {
  own_libraries,  ///< Those that go with the file to another machine.
  whole_loader,   ///< The system's and the GPU vendors' too, and their symbols.
};

struct LinkedLibrary {
  std::string path;
  Part::Role role;
};

struct LinkedLibraries {
  std::vector<LinkedLibrary> found;
  std::vector<MissingLibrary> missing;
  LoadOrder order;
  bool is_whole = false;  ///< The whole loader was followed.
};

/// A file for another processor or system is followed only to its own libraries.
LinkedLibraries find_linked_libraries(const std::string& path, const LoadOrderReader& reader,
                                      Reach reach);

/// One for each library, with all the files that miss it.
std::vector<Fault> faults_of(const std::vector<MissingLibrary>& missing);

/// Software that owns its files.
class Program {
 public:
  Program() = default;
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;

  CodeFile& add(CodeFile file, Part::Role role);
  /// Reads those that have not been added, and keeps the ones that bear on a verdict.
  void add_libraries(const std::vector<LinkedLibrary>& libraries, Search search);

  std::deque<CodeFile>& files() { return files_; }

  Software software;

 private:
  std::deque<CodeFile> files_;
};

}  // namespace gpuprobe::binary
