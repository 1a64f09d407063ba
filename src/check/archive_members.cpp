#include "check/archive_members.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "base/os/command.hpp"
#include "base/os/file.hpp"
#include "binary/reader.hpp"
#include "packages/archive.hpp"

namespace gpuprobe::check {
namespace {

constexpr std::size_t piece_size = 1U << 18U;

struct Place {
  std::string name;
  std::string key;
  bool is_package = false;  ///< A wheel or conda package, or within one.
};

bool may_be_binary(const std::string& name, const std::string& start) {
  ByteSource source(start);
  return has_library_name(name) || read_device_code(Bytes(source), "", Search::headers).recognised;
}

// A .conda file is a zip of two tar archives, whose members together are the package.
bool is_conda_half(const Place& archive, string_view member) {
  return ends_with(archive.name, ".conda") && ends_with(member, ".tar.zst");
}

class MemberReader {
 public:
  MemberReader(std::int64_t archive_size, PackageIndex& packages, Search search,
               const BinaryFileFinder::Announce& announce, const BinaryFileFinder::Visit& visit)
      : packages_(packages),
        search_(search),
        announce_(announce),
        visit_(visit),
        limit_((std::int64_t{1} << 30U) + highest_ratio * archive_size) {}

  void read_package_or_archive(const std::string& path, const Place& place, int depth) {
    Texts texts;
    read_members(path, place, texts, depth);
    add_packages(place, texts);
  }

  bool has_packages = false;

 private:
  using Texts = std::map<std::string, std::string>;
  static constexpr std::int64_t highest_ratio = 100;  // Real packages stay below 20.

  void read_members(const std::string& path, Place place, Texts& texts, int depth) {
    constexpr int deepest = 4;
    if (depth > deepest)
      throw Damage{format("it has archives within archives more than {} deep", {deepest})};
    ArchiveReader archive(path);
    while (const std::optional<std::string> member = archive.next()) {
      place.is_package |= *member == "info/index.json";
      const Place inner{join_path(place.name, *member), join_path(place.key, *member),
                        place.is_package || contains(*member, "site-packages/")};
      if (is_package_metadata(*member)) {
        texts[inner.key] = read_text_member(archive);
      } else if (is_conda_half(place, *member)) {
        const ScratchFolder folder;
        read_members(copy_member(archive, {}, folder), {place.name, place.key, true}, texts,
                     depth + 1);
      } else if (has_archive_name(*member) && !inner.is_package) {
        const ScratchFolder folder;
        read_package_or_archive(copy_member(archive, {}, folder),
                                {inner.name, inner.key, has_package_name(*member)}, depth + 1);
      } else if (!has_text_name(*member)) {
        read_member(archive, inner);
      }
    }
  }

  void read_member(ArchiveReader& archive, const Place& member) {
    announce_(member.name);
    const std::string start = take(archive, 1U << 14U);
    if (!may_be_binary(member.name, start)) return;
    const ScratchFolder folder;
    BinaryFile file{member.name, copy_member(archive, start, folder), member.key, {}, false, true};
    {
      const RandomAccessFile copy(file.path);
      ByteSource source(copy);
      file.code = read_device_code(Bytes(source), "", search_);
    }
    if (member.is_package) file.code.maker = std::max(file.code.maker, Maker::package);
    visit_(std::move(file));
  }

  std::string take(ArchiveReader& archive, std::size_t size) {
    std::string piece = archive.read(size);
    unpacked_ += static_cast<std::int64_t>(piece.size());
    if (unpacked_ > limit_)
      throw Damage{format("it unpacks to more than 1 GiB and {} times its size", {highest_ratio})};
    return piece;
  }

  std::string read_text_member(ArchiveReader& archive) {
    constexpr std::size_t most_text = std::size_t{64} << 20U;
    std::string text;
    for (std::string piece; !(piece = take(archive, piece_size)).empty(); text += piece) {
      text_size_ += piece.size();
      if (text_size_ > most_text) throw Damage{"its packages' metadata is larger than 64 MiB"};
    }
    return text;
  }

  // The copy has a name of ours, so no member's name can lead out of the folder.
  std::string copy_member(ArchiveReader& archive, const std::string& start,
                          const ScratchFolder& folder) {
    std::string path = folder.path("member");
    std::ofstream copy(std::filesystem::u8path(path), std::ios::binary);
    copy << start;
    for (std::string piece; copy && !(piece = take(archive, piece_size)).empty();) copy << piece;
    copy.close();
    if (!copy)
      reject(Code::write_failed, format("cannot write a temporary copy in {}", {parent_path(path)}),
             "Set TMPDIR to a folder with room for the archive's largest file.");
    return path;
  }

  void add_packages(const Place& place, const Texts& texts) {
    const auto text_of = [&texts](const std::string& path) {
      return texts.count(path) ? texts.at(path) : std::string();
    };
    const std::string conda_record = join_path(place.key, "info/index.json");
    if (texts.count(conda_record)) {
      add_only_package(packages_.add_conda_package(place.key, conda_record, text_of), place);
      return;
    }
    for (const auto& entry : texts) {
      if (!ends_with(entry.first, ".dist-info/METADATA")) continue;
      const std::string info = parent_path(entry.first);
      if (!place.is_package) {
        has_packages |= packages_.add_wheel(info, text_of) != nullptr;
      } else if (parent_path(info) == place.key) {  // Not that of a copy which the wheel carries.
        add_only_package(packages_.add_wheel(info, text_of), place);
      }
    }
  }

  void add_only_package(Package* package, const Place& place) {
    if (package) packages_.give_whole_root(*package, parent_path(place.key));
    has_packages |= package != nullptr;
  }

  PackageIndex& packages_;
  Search search_;
  const BinaryFileFinder::Announce& announce_;
  const BinaryFileFinder::Visit& visit_;
  std::int64_t limit_;
  std::int64_t unpacked_ = 0;
  std::size_t text_size_ = 0;
};

}  // namespace

bool read_archive_members(const std::string& path, const std::string& key, PackageIndex& packages,
                          Search search, const BinaryFileFinder::Announce& announce,
                          const BinaryFileFinder::Visit& visit) {
  MemberReader reader(file_status(path).value_or(FileStatus()).size, packages, search, announce,
                      visit);
  reader.read_package_or_archive(path, {path, key, has_package_name(path)}, 0);
  return reader.has_packages;
}

}  // namespace gpuprobe::check
