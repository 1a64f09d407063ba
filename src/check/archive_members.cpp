#include "check/archive_members.hpp"

#include <algorithm>

#include "base/os/file.hpp"
#include "binary/reader.hpp"
#include "images/image.hpp"
#include "packages/archive.hpp"
#include "packages/temporary_file.hpp"

namespace gpuprobe::check {
namespace {

struct Place {
  std::string name;
  std::string key;
  bool is_package = false;  ///< A wheel or conda package, or within one.
};

bool may_be_binary(const std::string& name, string_view start) {
  ByteSource source(start);
  return has_library_name(name) || read_device_code(Bytes(source), "", Search::headers).recognised;
}

// A .conda file is a zip of two tar archives, whose members together are the package.
bool is_conda_half(string_view member) {
  return (starts_with(member, "info-") || starts_with(member, "pkg-")) &&
         ends_with(member, ".tar.zst");
}

bool shows_a_package(string_view member) {
  return is_conda_half(member) ||
         (ends_with(member, ".dist-info/METADATA") && member.find('/') == member.rfind('/'));
}

Wrapping wrapping_of_file(const std::string& path) {
  std::string start;
  return read_file(path, 512, start) ? wrapping_of(start) : Wrapping::none;
}

// Only a zip archive can be listed without reading it.
template <class Predicate>
bool zip_has_member(const std::string& path, Predicate holds) {
  if (wrapping_of_file(path) != Wrapping::zip) return false;
  ArchiveReader archive(path);
  while (const std::optional<ArchiveMember> member = archive.next_member()) {
    if (holds(*member)) return true;
  }
  return false;
}

class MemberReader {
 public:
  MemberReader(std::int64_t archive_size, PackageIndex& packages, Search search,
               const BinaryFileFinder::Announce& announce, const BinaryFileFinder::Visit& visit)
      : packages_(packages),
        search_(search),
        announce_(announce),
        visit_(visit),
        limit_(most_unpacked(archive_size)) {}

  void read_package_or_archive(const std::string& path, Place place, int depth) {
    Texts texts;
    try {
      if (is_image(path)) throw Damage{"it is a container image, which `check` takes by itself"};
      place.is_package |= zip_has_member(
          path, [](const ArchiveMember& member) { return shows_a_package(member.name); });
      read_members(path, place, texts, depth);
      add_packages(place, texts);
    } catch (const Damage& damage) {
      contents.damaged.emplace_back(place.name, damage);
    }
  }

  ArchiveContents contents;

 private:
  using Texts = std::map<std::string, std::string>;

  void read_members(const std::string& path, Place place, Texts& texts, int depth) {
    constexpr int deepest = 4;
    constexpr std::size_t most_damaged = 64;
    if (depth > deepest)
      throw BeyondLimit{format("it has archives within archives more than {} deep", {deepest})};
    const bool is_zip = wrapping_of_file(path) == Wrapping::zip;
    ArchiveReader archive(path);
    while (const std::optional<ArchiveMember> member = archive.next_member()) {
      count(member->size);
      if (++entries_ > most_entries)
        throw BeyondLimit{format("it has more than {} entries", {most_entries})};
      if (member->type != ArchiveMember::Type::file) continue;
      place.is_package |= member->name == "info/index.json";
      try {
        read_member(archive, member->name, place, texts, depth);
      } catch (const Damage& damage) {
        if (!is_zip || damaged_members_ >= most_damaged) throw;
        note_damaged_member(member->name, place, damage);
      }
    }
  }

  // Without one of its libraries, a package could pass for a CPU build.
  void note_damaged_member(const std::string& name, const Place& place, const Damage& damage) {
    ++damaged_members_;
    if (has_library_name(name)) {
      visit_({join_path(place.name, name),
              "",
              join_path(place.key, name),
              {true, {}, 0, damage.what},
              false,
              true});
    } else {
      contents.damaged.emplace_back(join_path(place.name, name), damage);
    }
  }

  void read_member(ArchiveReader& archive, const std::string& name, const Place& place,
                   Texts& texts, int depth) {
    const Place inner{join_path(place.name, name), join_path(place.key, name),
                      place.is_package || contains(name, "site-packages/")};
    announce_(inner.name);
    PeekedStream content(archive);
    if (is_package_metadata(name)) {
      texts[inner.key] = read_text_member(content);
    } else if (place.is_package && is_conda_half(name)) {
      read_members(copy_of(content)->path(), place, texts, depth + 1);
    } else if (!inner.is_package &&
               (has_archive_name(name) || wrapping_of(content.start()) != Wrapping::none)) {
      const std::unique_ptr<TemporaryFile> copy = copy_of(content);
      if (has_archive_name(name) || is_archive_of_software(copy->path()))
        read_package_or_archive(copy->path(), {inner.name, inner.key, has_package_name(name)},
                                depth + 1);
    } else if (!has_text_name(name) && may_be_binary(name, content.start())) {
      read_binary(*copy_of(content), inner);
    } else {
      read_to_end(content);
    }
  }

  void read_binary(const TemporaryFile& copy, const Place& member) {
    BinaryFile file{member.name, copy.path(), member.key, {}, false, true};
    {
      const RandomAccessFile opened(file.path);
      ByteSource source(opened);
      file.code = read_device_code(Bytes(source), "", search_);
    }
    if (member.is_package) file.code.maker = std::max(file.code.maker, Maker::package);
    visit_(std::move(file));
  }

  void count(std::int64_t size) {
    if (size > limit_ - unpacked_) throw BeyondLimit{unpacks_too_far};
    unpacked_ += size;
  }

  std::string read_text_member(ByteStream& content) {
    constexpr std::size_t most_text = std::size_t{64} << 20U;
    std::string text;
    for (string_view block; !(block = content.next()).empty(); text += block) {
      text_size_ += block.size();
      if (text_size_ > most_text) throw BeyondLimit{"its packages' metadata is larger than 64 MiB"};
    }
    return text;
  }

  // A member may be larger than its header says.
  [[nodiscard]] std::unique_ptr<TemporaryFile> copy_of(ByteStream& content) const {
    auto copy = std::make_unique<TemporaryFile>();
    std::uint64_t size = 0;
    for (string_view block; !(block = content.next()).empty(); size += block.size()) {
      if (size > static_cast<std::uint64_t>(limit_)) throw BeyondLimit{unpacks_too_far};
      copy->write(size, block);
    }
    return copy;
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
        contents.has_packages |= packages_.add_wheel(info, text_of) != nullptr;
      } else if (parent_path(info) == place.key) {  // Not that of a copy which the wheel carries.
        add_only_package(packages_.add_wheel(info, text_of), place);
      }
    }
  }

  void add_only_package(Package* package, const Place& place) {
    if (package) packages_.give_whole_root(*package, parent_path(place.key));
    contents.has_packages |= package != nullptr;
  }

  PackageIndex& packages_;
  Search search_;
  const BinaryFileFinder::Announce& announce_;
  const BinaryFileFinder::Visit& visit_;
  std::int64_t limit_;
  std::int64_t unpacked_ = 0;
  std::int64_t entries_ = 0;
  std::size_t damaged_members_ = 0;
  std::size_t text_size_ = 0;
};

}  // namespace

// Checkpoints, documents and manual pages are zip and gzip files too.
bool is_archive_of_software(const std::string& path) {
  const Wrapping wrapping = wrapping_of_file(path);
  if (wrapping == Wrapping::none || wrapping == Wrapping::tar) return wrapping == Wrapping::tar;
  try {
    if (wrapping == Wrapping::zip)
      return zip_has_member(path, [](const ArchiveMember& member) {
        const std::string& name = member.name;
        const bool is_program = ends_with(name, ".exe") ||
                                (member.is_executable && member.type == ArchiveMember::Type::file);
        return is_program || shows_a_package(name) || has_library_name(name) ||
               has_archive_name(name) || has_gpu_code_name(name) || contains("/" + name, "/bin/");
      });
    FileStream file(path);
    PeekedStream packed(file);
    return wrapping_of(PeekedStream(*decompressed(packed)).start()) == Wrapping::tar;
  } catch (const Damage&) {
    return false;
  }
}

ArchiveContents read_archive_members(const std::string& path, const std::string& key,
                                     PackageIndex& packages, Search search,
                                     const BinaryFileFinder::Announce& announce,
                                     const BinaryFileFinder::Visit& visit) {
  MemberReader reader(file_status(path).value_or(FileStatus()).size, packages, search, announce,
                      visit);
  try {
    reader.read_package_or_archive(path, {path, key, has_package_name(path)}, 0);
  } catch (const BeyondLimit& limit) {
    reader.contents.damaged.emplace_back(path, Damage{limit.what});
  }
  return reader.contents;
}

}  // namespace gpuprobe::check
