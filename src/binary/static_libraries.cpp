#include "binary/static_libraries.hpp"

#include <algorithm>
#include <iterator>
#include "binary/fatbin_entry.hpp"
#include "gpu/tables/nvidia_libraries.hpp"

namespace gpuprobe::binary {
namespace {

class KernelNameReader {
 public:
  /// It opens no code object that is larger than `largest`.
  KernelNameReader(const Bytes& file, std::uint64_t largest) : file_(file), largest_(largest) {}

  // Whether the smallest code object at `origin` has a kernel of NVIDIA's.
  bool shows_nvidias_kernel(const Origin& origin) {
    constexpr std::size_t longest_name = 200;
    if (!origin.file.empty()) return false;
    const Bytes stored = file_.slice(origin.offset, origin.size);
    if (!stored.starts_with(fatbin_signature)) return false;
    const std::vector<FatbinEntry> entries = fatbin_entries(stored);
    const auto smallest = std::min_element(
        entries.begin(), entries.end(),
        [](const FatbinEntry& a, const FatbinEntry& b) { return a.size < b.size; });
    if (smallest == entries.end() || smallest->payload.plain_size > largest_) return false;
    const Unpacked plain = unpack(smallest->payload, zstd_);
    const string_view marker =
        smallest->object.kind == CodeObject::Kind::ptx ? ".entry " : ".text.";
    for (string_view rest = after(plain.view(), marker); !rest.empty();
         rest = after(rest, marker)) {
      if (is_nvidias_kernel(until(rest.substr(0, longest_name), string_view("\0(", 2))))
        return true;
    }
    return false;
  }

  // The same for any of about `count` fat binaries of a kind, evenly spaced.
  bool shows_nvidias_kernel(const FatBinary& kind, std::size_t count) {
    const std::size_t step = (kind.origins.size() + count - 1) / count;
    std::size_t left = kind.origins.size();
    return std::any_of(kind.origins.begin(), kind.origins.end(), [&](const Origin& origin) {
      return --left % step == 0 && shows_nvidias_kernel(origin);
    });
  }

 private:
  Bytes file_;
  std::uint64_t largest_;
  ZstdContext zstd_;
};

// Few files have NVIDIA's code in them, so only a sample is read.
bool may_have_nvidias_code(const std::vector<FatBinary*>& kinds, const Bytes& file) {
  KernelNameReader names(file, 1U << 20U);
  return std::any_of(kinds.begin(), kinds.end(), [&names](const FatBinary* kind) {
    return names.shows_nvidias_kernel(*kind, 4);
  });
}

// Takes the fat binaries before `end` out of `kind`, as a kind of their own.
FatBinary split_off(FatBinary& kind, const Origin& end) {
  FatBinary first{
      kind.place, kind.objects, 0, {kind.origins.begin(), kind.origins.lower_bound(end)}};
  first.count = static_cast<std::int64_t>(first.origins.size());
  kind.origins.erase(kind.origins.begin(), kind.origins.lower_bound(end));
  kind.count -= first.count;
  return first;
}

}  // namespace

void mark_nvidias_code(std::vector<FatBinary>& fat_binaries, const Bytes& file) {
  std::vector<FatBinary*> kinds;
  for (FatBinary& kind : fat_binaries) {
    if (!kind.origins.empty() && !kind.declared && kind.place != FatBinary::Place::link_result)
      kinds.push_back(&kind);
  }
  // Where all code has one list, it makes no difference whose it is.
  if (kinds.size() < 2 || !may_have_nvidias_code(kinds, file)) return;
  KernelNameReader names(file, 64U << 20U);

  // Many of NVIDIA's kernels have common names, so one that is surely theirs speaks for all with
  // the same list.
  std::set<Origin> suspects;
  for (FatBinary* kind : kinds) {
    kind->is_nvidias = names.shows_nvidias_kernel(*kind, 32);
    if (kind->is_nvidias && is_registered(*kind))
      suspects.insert(kind->origins.begin(), kind->origins.end());
  }

  // A file's own sources may happen to have such a list too, mostly a short one. They are linked
  // before the libraries that they use.
  const auto first_of_nvidias =
      std::find_if(suspects.begin(), suspects.end(),
                   [&names](const Origin& origin) { return names.shows_nvidias_kernel(origin); });
  if (first_of_nvidias == suspects.end()) return;
  std::vector<FatBinary> own;
  for (FatBinary* kind : kinds) {
    if (kind->is_nvidias && is_registered(*kind) &&
        (kind == kinds.front() || breadth_of(*kind) < 2))
      own.push_back(split_off(*kind, *first_of_nvidias));
  }
  fat_binaries.insert(fat_binaries.end(), own.begin(), own.end());
  fat_binaries.erase(std::remove_if(fat_binaries.begin(), fat_binaries.end(),
                                    [](const FatBinary& kind) { return kind.count == 0; }),
                     fat_binaries.end());
}

}  // namespace gpuprobe::binary
