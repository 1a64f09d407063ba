#include "images/layouts.hpp"

#include <algorithm>

#include "base/os/file.hpp"
#include "images/digest.hpp"

namespace gpuprobe::images {
namespace {

// A file of a layout, which is a layer or a document.
struct Blob {
  Layer layer;
  std::optional<std::string> text;
  std::string digest;
  bool is_compressed = false;
  std::string damage;  ///< It counts only if the image needs the file.
};

// Nothing but its start tells what a member of an archive is, since the manifest may come last.
Blob read_blob(ByteStream& content, FileKeeper& keeper) {
  constexpr std::size_t largest_document = std::size_t{8} << 20U;
  Blob blob;
  DigestStream digested(content);
  PeekedStream peeked(digested);
  const Wrapping wrapping = wrapping_of(peeked.start());
  blob.is_compressed = wrapping == Wrapping::gzip || wrapping == Wrapping::other_compression;
  const bool is_empty_tar = peeked.start().find_first_not_of('\0') == string_view::npos;
  if (wrapping == Wrapping::none && !is_empty_tar) {
    std::string& text = blob.text.emplace();
    for (string_view block; text.size() < largest_document && !(block = peeked.next()).empty();)
      text += block;
  } else {
    try {
      blob.layer = keeper.take_layer(peeked);
    } catch (const Damage& damage) {
      blob.damage = damage.what;
    }
  }
  blob.digest = digested.finish();
  return blob;
}

void verify_digest(const Blob& blob, const std::string& path, const std::string& expected) {
  if (!expected.empty() && blob.digest != expected)
    throw Damage{format("its {} is damaged: it does not have its digest", {path})};
}

std::optional<std::string> verified_text(const Blob* blob, const std::string& path) {
  if (!blob) return {};
  verify_digest(*blob, path, digest_in_name(path));
  return blob->text.value_or("");
}

void apply_layer(Image& image, const LayerName& name, const Blob* blob) {
  if (!blob) throw Damage{format("it lacks its layer {}", {name.path})};
  if (!blob->damage.empty() || blob->text)
    throw Damage{format("its layer {} is damaged: {}",
                        {name.path, blob->text ? "it is no tar archive" : blob->damage})};
  verify_digest(*blob, name.path, blob->is_compressed ? name.digest : name.digest_unpacked);
  image.tree.apply(blob->layer);
}

}  // namespace

void read_layout_folder(Image& image, const std::string& folder, const PlatformChoice& platform) {
  const auto read = [&](const std::string& name) {
    const std::string path = join_path(folder, name);
    std::unique_ptr<Blob> blob;
    if (contains(name, "..") || !is_file(path)) return blob;
    image.keeper->allow_for(file_status(path).value_or(FileStatus()).size);
    FileStream file(path);
    return std::make_unique<Blob>(read_blob(file, *image.keeper));
  };
  const ImagePlan plan = choose_image(
      [&read](const std::string& name) { return verified_text(read(name).get(), name); }, platform);
  image.settings = plan.settings;
  for (const LayerName& layer : plan.layers) apply_layer(image, layer, read(layer.path).get());
}

void read_layout_archive(Image& image, const std::string& path, const PlatformChoice& platform) {
  constexpr std::size_t most_members = 16 * most_layers;
  constexpr std::size_t most_text = std::size_t{64} << 20U;
  std::map<std::string, Blob> blobs;
  std::map<std::string, std::string> links;  // A layer that comes twice is stored once.
  ArchiveReader archive(path);
  std::size_t members = 0;
  std::size_t text_size = 0;
  std::int64_t room = most_unpacked(file_status(path).value_or(FileStatus()).size);
  while (const std::optional<ArchiveMember> member = archive.next_member()) {
    if (++members > most_members)
      throw BeyondLimit{format("it has more than {} layers", {most_layers})};
    if (member->size > room) throw BeyondLimit{unpacks_too_far};
    room -= member->size;
    if (!member->target.empty())
      links[member->name] =
          starts_with(member->target, "../") ? after(member->target, "../") : member->target;
    if (member->type != ArchiveMember::Type::file) continue;
    const Blob& blob = blobs[member->name] = read_blob(archive, *image.keeper);
    text_size += blob.text ? blob.text->size() : 0;
    if (text_size > most_text) throw BeyondLimit{"its manifests are larger than 64 MiB"};
  }
  const auto find = [&](const std::string& name) {
    const auto found = blobs.find(links.count(name) ? links.at(name) : name);
    return found == blobs.end() ? nullptr : &found->second;
  };
  const ImagePlan plan = choose_image(
      [&find](const std::string& name) { return verified_text(find(name), name); }, platform);
  image.settings = plan.settings;
  std::size_t entries = 0;
  for (const LayerName& layer : plan.layers) {
    const Blob* blob = find(layer.path);
    entries += blob ? blob->layer.size() : 0;
    if (entries > most_entries)
      throw BeyondLimit{format("it has more than {} entries", {most_entries})};
    apply_layer(image, layer, blob);
  }
}

}  // namespace gpuprobe::images
