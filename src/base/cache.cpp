#include "base/cache.hpp"

#include <algorithm>

#include "base/finding.hpp"
#include "base/os/file.hpp"
#include "base/records.hpp"

namespace gpuprobe::base {
namespace {

constexpr std::size_t most_entries = 2000;
constexpr std::int64_t most_bytes = std::int64_t{32} << 20U;
constexpr std::size_t largest_entry = std::size_t{2} << 20U;

struct CacheEntry {
  Strings key;
  Strings files;
  Strings stamps;  ///< One for each file.
  std::string value;
};

void transfer(Transfer& members, CacheEntry& entry) {
  members(entry.key, entry.files, entry.stamps, entry.value);
}

Strings stamps_of(const Strings& files) {
  Strings stamps;
  for (const std::string& file : files) stamps.push_back(file_stamp(file));
  return stamps;
}

}  // namespace

bool claim_cache_folder(const std::string& folder) {
  if (!is_absolute(folder)) return false;
  if (!exists(folder)) {
    if (parent_path(folder) != folder) claim_cache_folder(parent_path(folder));
    make_private_folder(folder);
  }
  return is_private_folder(folder);
}

std::string Cache::path_for(const Strings& key) const {
  return join_path(folder_, checksum(encode(key)));
}

std::optional<std::string> Cache::find(const Strings& key) const {
  std::string text;
  if (folder_.empty() || !read_file(path_for(key), largest_entry, text)) return {};
  const string_view body = after(text, "\n");
  if (until(text, "\n") != checksum(body)) return {};
  const std::optional<CacheEntry> entry = decode<CacheEntry>(body);
  if (!entry || entry->key != key || entry->stamps != stamps_of(entry->files)) return {};
  return entry->value;
}

void Cache::keep(const Strings& key, string_view value, const Strings& files) const {
  if (folder_.empty()) return;
  const std::string body = encode(CacheEntry{key, files, stamps_of(files), std::string(value)});
  if (body.size() >= largest_entry) return;
  make_private_folder(folder_);
  try {
    write_file(path_for(key), format("{}\n{}", {checksum(body), body}));
  } catch (const Error&) {
    return;  // The next configure asks the compiler again.
  }
  drop_oldest_entries();
}

void Cache::drop_oldest_entries() const {
  std::vector<std::pair<std::string, FileStatus>> files;
  for (const std::string& name : list_directory(folder_)) {
    const std::string path = join_path(folder_, name);
    if (const std::optional<FileStatus> status = file_status(path))
      files.emplace_back(path, *status);
  }
  std::sort(files.begin(), files.end(),
            [](const auto& a, const auto& b) { return a.second.modified > b.second.modified; });
  std::int64_t bytes = 0;
  for (std::size_t i = 0; i < files.size(); ++i) {
    bytes += files[i].second.size;
    if (i >= most_entries || bytes > most_bytes) remove_path(files[i].first);
  }
}

}  // namespace gpuprobe::base
