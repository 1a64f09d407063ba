#include "images/image.hpp"

#include <algorithm>

#include "base/os/file.hpp"
#include "base/platform.hpp"
#include "formats/shell.hpp"
#include "images/layouts.hpp"
#include "images/root_folder.hpp"
#include "images/sif.hpp"
#include "images/squashfs.hpp"

namespace gpuprobe::images {
namespace {

enum class Form { none, layout, layout_archive, root, root_archive, squashfs };

// A compressed archive is known by its first members, since only reading it would show the rest.
Form form_of_archive(const std::string& path, bool is_compressed) {
  constexpr std::int64_t far_enough = std::int64_t{4} << 20U;
  constexpr std::int64_t header_size = 512;
  ArchiveReader archive(path);
  std::int64_t passed = 0;
  for (std::int64_t count = 0; count < most_entries && (!is_compressed || passed < far_enough);
       ++count) {
    const std::optional<ArchiveMember> member = archive.next_member();
    if (!member) break;
    const std::string& name = member->name;
    const bool is_at_top = !contains(name, "/");
    if (name == "oci-layout" || starts_with(name, "blobs/sha256/") ||
        after(name, "/") == "layer.tar" || (is_at_top && !digest_in_name(name).empty()))
      return Form::layout_archive;
    if (is_one_of(name, {"etc/os-release", "usr/lib/os-release", ".dockerenv"}))
      return Form::root_archive;
    passed += header_size + std::min(member->size, far_enough);
  }
  return Form::none;
}

Form form_of(const std::string& path) {
  if (is_directory(path)) {
    if (is_file(join_path(path, "oci-layout"))) return Form::layout;
    return is_root_folder(path) ? Form::root : Form::none;
  }
  std::string start;
  if (!is_file(path) || !read_file(path, 512, start)) return Form::none;
  if (is_sif(start) || is_squashfs(start)) return Form::squashfs;
  const Wrapping wrapping = wrapping_of(start);
  try {
    return wrapping == Wrapping::none || wrapping == Wrapping::zip
               ? Form::none
               : form_of_archive(path, wrapping != Wrapping::tar);
  } catch (const Damage&) {
    return Form::none;
  }
}

void read_root_archive(Image& image, const std::string& path) {
  ArchiveReader archive(path);
  Layer layer;
  while (std::optional<ArchiveMember> member = archive.next_member())
    layer.push_back(image.keeper->take(std::move(*member), archive));
  image.tree.apply(layer);
}

[[noreturn]] void reject_unreadable(const std::string& path, const std::string& why,
                                    const char* fix) {
  throw Error(with_severity(
      make_finding(Code::file_damaged, format("cannot read the image {}: {}", {path, why}), fix),
      Severity::warning));
}

}  // namespace

bool is_image(const std::string& path) { return !mounted_system && form_of(path) != Form::none; }

void reject_image_name(const std::string& path) {
  const std::string name(contains(path, "://") ? after(path, "://") : path);
  const bool has_tag = contains_any(file_name(name), {":", "@"}) && !is_absolute(name) &&
                       !starts_with(name, ".") && !contains(name, " ");
  if (const std::string layout = path.substr(0, path.rfind(':'));
      !exists(path) && is_file(join_path(layout, "oci-layout")))
    reject(Code::bad_input, format("{} is no file, but {} is an OCI layout", {path, layout}),
           format("Name that. If it has several images, first run `skopeo copy {} "
                  "oci-archive:image.tar`.",
                  {shell_word("oci:" + path)}));
  if (exists(path) || (!has_tag && !starts_with(path, "docker://"))) return;
  reject(
      Code::bad_input, format("{} is no file. It looks like the name of an image", {path}),
      format(
          "Run `docker save {} -o image.tar`, or `skopeo copy {} oci-archive:image.tar`, and name "
          "image.tar.",
          {shell_word(name), shell_word("docker://" + name)}));
}

Image read_image(const std::string& path, const PlatformChoice& platform,
                 const Announce& announce) {
  if (on_windows)
    reject(Code::bad_input, format("{} is a container image, which is not read on Windows", {path}),
           "Run gpuprobe in WSL.");
  Image image;
  const Form form = form_of(path);
  if (form != Form::root)
    image.keeper = std::make_unique<FileKeeper>(
        is_file(path) ? file_status(path).value_or(FileStatus()).size : 0, announce);
  try {
    switch (form) {
      case Form::layout: read_layout_folder(image, path, platform); break;
      case Form::layout_archive: read_layout_archive(image, path, platform); break;
      case Form::root: read_root_folder(image, path, announce); break;
      case Form::root_archive: read_root_archive(image, path); break;
      case Form::squashfs: read_squashfs(image, path); break;
      case Form::none: throw Damage{"it is none"};
    }
  } catch (const Damage& damage) {
    reject_unreadable(path, damage.what, "Save, copy or download it again.");
  } catch (const BeyondLimit& limit) {
    reject_unreadable(path, limit.what,
                      "No real image is so large. If you trust it, unpack it with umoci.");
  }
  return image;
}

}  // namespace gpuprobe::images
