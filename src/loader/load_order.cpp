#include "loader/load_order.hpp"

#include <deque>
#include <set>
#include <utility>

#include "base/finding.hpp"
#include "base/os/environment.hpp"
#include "base/os/file.hpp"
#include "loader/elf.hpp"
#include "loader/elf_symbols.hpp"

namespace gpuprobe::loader {
namespace {

// The loader takes each name and each file once.
class LoadedFiles {
 public:
  explicit LoadedFiles(LoadOrder& order) : order_(order) {}

  [[nodiscard]] std::optional<std::size_t> find(const std::string& name) const {
    const auto known = by_name_.find(name);
    return known == by_name_.end() ? std::nullopt : std::optional(known->second);
  }

  std::size_t add(const std::string& name, const std::vector<FoundLibrary>& copies,
                  const LoadingFile* parent) {
    const auto [place, is_new] =
        by_real_path_.try_emplace(real_path(copies[0].path), order_.files.size());
    if (is_new) {
      order_.files.push_back({{}, copies[0], {copies.begin() + 1, copies.end()}, {}});
      loading.emplace_back(copies[0].path, parent);
    }
    for (const std::string& known : {name, loading[place->second].linkage.soname}) {
      if (!known.empty() && by_name_.try_emplace(known, place->second).second)
        order_.files[place->second].names.push_back(known);
    }
    return place->second;
  }

  /// Adds the first of `copies`, or else notes that the library is missing.
  std::optional<std::size_t> load(const std::string& name, const std::vector<FoundLibrary>& copies,
                                  const LoadingFile& user, std::string users_path) {
    if (!copies.empty() && read_linkage(copies[0].path).machine != 0)
      return add(name, copies, &user);
    order_.missing.push_back({name, std::move(users_path), copies.empty() ? "" : copies[0].path});
    return {};
  }

  std::deque<LoadingFile> loading;  ///< One for each file.

 private:
  LoadOrder& order_;
  std::map<std::string, std::size_t> by_name_;
  std::map<std::string, std::size_t> by_real_path_;
};

// Which file opens a library by name cannot be read, but one with a folder for it evidently does.
const LoadingFile& likely_opener(const std::string& name, string_view known_opener,
                                 const std::deque<LoadingFile>& files,
                                 const LibraryLocator& locator) {
  for (const LoadingFile& file : files) {
    if (!known_opener.empty() && starts_with(file.linkage.soname, known_opener)) return file;
  }
  for (const LoadingFile& file : files) {
    for (const FoundLibrary& copy : locator.copies(name, file)) {
      if (contains(copy.through, "PATH of ")) return file;
    }
  }
  return files.front();
}

// Windows answers for these names itself.
bool is_api_set(const std::string& name) {
  return starts_with(name, "api-ms-win-") || starts_with(name, "ext-ms-");
}

}  // namespace

bool is_pythons_dll(string_view name) {
  const std::string lowered = lower(name);
  return starts_with(lowered, "python3") && ends_with(lowered, ".dll");
}

std::vector<FoundLibrary> LoadOrderReader::copies(const std::string& name,
                                                  const LoadingFile& user) const {
  std::vector<FoundLibrary> found = locator_.copies(name, user);
  if (const auto loaded = already_loaded.find(name); loaded != already_loaded.end())
    found.insert(found.begin(), loaded->second);
  if (const auto nearby = perhaps_loaded.find(name); nearby != perhaps_loaded.end())
    found.push_back(nearby->second);
  return found;
}

LoadOrder LoadOrderReader::read(const std::string& path, const Strings& opened_later,
                                string_view opener) const {
  constexpr std::size_t most_names = 4096;
  LoadOrder order;
  LoadedFiles files(order);
  const LoadingFile host_file(host, nullptr);
  files.add(path, {{path, {}}}, host.empty() ? nullptr : &host_file);
  const LoadingFile& first = files.loading.front();
  order.is_program = !first.linkage.interpreter.empty();
  if (order.is_program && !is_file(first.linkage.interpreter))
    order.missing.push_back({first.linkage.interpreter, path});
  for (const std::string& name : first.linkage.for_windows || first.linkage.needed.empty()
                                     ? Strings()
                                     : split(variable("LD_PRELOAD"), ": ")) {
    std::vector<FoundLibrary> found = copies(name, first);
    if (found.empty()) continue;  // The loader only warns of that.
    found[0].through = "LD_PRELOAD";
    files.add(name, found, &first);
  }
  // The loader is there from the start, so it never searches for itself.
  const FoundLibrary loader{first.linkage.interpreter, "its path"};
  const std::string loader_name = order.is_program ? read_linkage(loader.path).soname : "";
  std::set<std::string> searched;
  bool has_opened = false;
  for (std::size_t i = 0; i < order.files.size(); ++i) {  // Breadth first.
    const LoadingFile& user = files.loading[i];
    for (const std::string& name : user.linkage.needed) {
      std::optional<std::size_t> needed = files.find(name);
      if (!needed && !is_api_set(name) && searched.insert(name).second) {
        order.cut_short = searched.size() > most_names;
        if (order.cut_short) return order;
        const bool is_loader = !name.empty() && name == loader_name;
        needed = files.load(name, is_loader ? std::vector{loader} : copies(name, user), user,
                            order.files[i].found.path);
      }
      if (needed) order.files[i].needs.push_back(*needed);
    }
    if (i + 1 < order.files.size() || std::exchange(has_opened, true)) continue;
    for (const std::string& name : opened_later) {
      if (files.find(name) || !searched.insert(name).second) continue;
      const LoadingFile& from = likely_opener(name, opener, files.loading, locator_);
      if (const std::optional<std::size_t> opened =
              files.load(name, copies(name, from), from, path))
        order.files[0].needs.push_back(*opened);
    }
  }
  return order;
}

const Symbols* LoadOrderReader::symbols(const std::string& path) {
  const auto [place, is_new] = symbols_.try_emplace(real_path(path));
  std::optional<Symbols>& symbols = place->second;
  try {
    if (is_new) {
      const RandomAccessFile file(path);
      ByteSource source(file);
      if (is_elf(Bytes(source))) symbols = elf_symbols(Bytes(source));
    }
  } catch (const Error&) {
    return nullptr;
  } catch (const Damage&) {
    return nullptr;
  }
  return symbols ? &*symbols : nullptr;
}

}  // namespace gpuprobe::loader
