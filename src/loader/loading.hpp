// What the system's loader would load for a file, and the symbols that those files have and need.
#pragma once

#include <map>

#include "base/text.hpp"
#include "loader/module.hpp"

namespace gpuprobe::loader {

struct FoundLibrary {
  std::string path;
  /// What leads the loader to it: "LD_LIBRARY_PATH", "the RUNPATH of libx.so" or "the system's
  /// folders".
  std::string through;
};

struct Symbols {
  struct Need {
    std::string name;     ///< Empty when only the version is needed.
    std::string version;  ///< Empty when any will do.
    std::string library;  ///< That has to define the version.
  };
  std::vector<Need> needed;  ///< Without the weak ones.
  /// The hashes of their names, ascending, each with its key in `version_names`. A framework's
  /// libraries have half a million names, and keeping those would take most of a check's time.
  std::vector<std::pair<std::size_t, std::uint64_t>> defined;
  std::map<std::uint64_t, Need> version_names;
  Strings versions;  ///< Those that it defines.
};

struct LoadedFile {
  Strings names;  ///< Under which the loader knows it. The first is the one that was asked for.
  FoundLibrary found;
  std::vector<FoundLibrary> hidden;  ///< Other copies that the search would have reached later.
  std::vector<std::size_t> needs;    ///< The files that it names itself.
};

struct MissingLibrary {
  std::string name;
  std::string needed_by;
  std::string damaged_copy = {};  ///< At which the loader stops, if there is one.
};

struct LoadOrder {
  std::vector<LoadedFile> files;  ///< The file itself, then what it loads, in the loader's order.
  std::vector<MissingLibrary> missing;
  bool is_program = false;
  bool cut_short = false;  ///< It needs more libraries than any real file.
};

}  // namespace gpuprobe::loader
