// The packages that are installed in a folder, and which of them a file belongs to.
#pragma once

#include <deque>
#include <functional>
#include <set>
#include <unordered_map>

#include "base/finding.hpp"
#include "packages/environment.hpp"
#include "packages/package.hpp"

namespace gpuprobe::packages {

class PackageIndex {
 public:
  /// Reads the packages that its interpreter would import: of two with one name, the first.
  void read_environment(const PythonEnvironment& environment);
  /// Reads the wheels or conda packages that are installed right in `folder`, once.
  void read_folder(const std::string& folder);
  /// The same for each such folder that `path` lies in.
  void read_around(const std::string& path);

  using TextSource = std::function<std::string(const std::string& path)>;
  /// Adds a wheel from its folder NAME-VERSION.dist-info. Null when its METADATA names none.
  Package* add_wheel(const std::string& info_folder, const TextSource& text_of);
  /// Adds a conda package whose files are below `root`. Null when `record` is damaged.
  Package* add_conda_package(const std::string& root, const std::string& record,
                             const TextSource& text_of);
  /// Makes `package`, which is the only one in its archive, the owner of each file below its root.
  void give_whole_root(Package& package, const std::string& home);

  /// Null when there is none. Of two that wrote the file, it is the one whose copy is there now.
  [[nodiscard]] const Package* owner(const std::string& path) const;
  /// As far as it is known.
  [[nodiscard]] const PythonEnvironment& environment_of(const Package& package) const;
  [[nodiscard]] const std::deque<Package>& packages() const { return packages_; }
  /// About metadata that could not be read.
  [[nodiscard]] const Findings& findings() const { return findings_; }

 private:
  /// `earlier` has the names of the packages that Python finds before those in `folder`.
  void read_installed(const std::string& folder, const PythonEnvironment& environment,
                      std::set<std::string>& earlier);
  void add_unlisted_frameworks(const PythonEnvironment& environment, std::size_t first);
  Package& keep(Package package, const TextSource& text_of);
  void report_damage(const std::string& path);

  std::deque<Package> packages_;
  std::set<std::string> folders_;
  std::map<std::string, PythonEnvironment> environments_;  ///< By their prefixes.
  std::unordered_map<std::string, const Package*> owners_;
  std::map<std::string, const Package*> archives_;
  Findings findings_;
};

/// The path for PackageIndex::owner(): the real folder with the file's own name, because a
/// package's record lists a link as it is.
std::string recorded_path(const std::string& path);

/// Whether PackageIndex may ask for the text of this member of an archive.
bool is_package_metadata(string_view path);

}  // namespace gpuprobe::packages
