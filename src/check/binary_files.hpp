// Finds the binary files in what a user names: files, folders, environments and archives.
#pragma once

#include <functional>
#include <set>

#include "base/finding.hpp"
#include "base/os/file.hpp"
#include "binary/reader.hpp"
#include "check/module.hpp"
#include "packages/package_index.hpp"

namespace gpuprobe::check {

struct BinaryFile {
  std::string name;  ///< For people: as it was named, or "dist/x.whl/x/lib.so".
  std::string
      path;  ///< Where it can be opened. A member of an archive is there only during the visit.
  std::string key;  ///< For PackageIndex::owner().
  DeviceCode code;
  bool named = false;
  bool in_archive = false;
};

class BinaryFileFinder {
 public:
  using Visit = std::function<void(BinaryFile file)>;
  using Announce = std::function<void(const std::string& name)>;

  /// Each binary file is visited once. `announce` hears of each file before it is read.
  BinaryFileFinder(PackageIndex& packages, Search search, Visit visit, Announce announce);

  void read_named(const std::string& path);
  /// A library that another file loads.
  void read_library(const std::string& path);
  /// Lets a file be visited once more, should another load it.
  void forget(const std::string& path) { visited_.erase(real_path(path)); }

  /// What could not be read. An error for what the user named, and else a warning.
  [[nodiscard]] const Findings& findings() const { return findings_; }

 private:
  void read_environment_at(const std::string& folder);
  void read_libraries_outside();
  void read_folder(const std::string& folder, const std::string& key);
  /// For a file or folder in an image, whose real `folder` is given.
  [[nodiscard]] bool counts_only_if_loaded(const std::string& path,
                                           const std::string& folder) const;
  void read_found(const std::string& path, const std::string& key);
  void read_file(const std::string& path, const std::string& key, bool named);
  /// One that `is_meant` to be checked has to have something in it.
  void read_archive(const std::string& path, const std::string& key, bool is_meant);
  void offer(BinaryFile file);

  PackageIndex& packages_;
  Search search_;
  Visit visit_;
  Announce announce_;
  std::set<std::string> visited_;
  std::string root_;
  std::int64_t read_ = 0;  ///< Binary files and archives.
  Findings findings_;
};

}  // namespace gpuprobe::check
