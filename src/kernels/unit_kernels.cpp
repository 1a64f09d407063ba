#include "kernels/unit_kernels.hpp"

#include <algorithm>

#include "kernels/object_kernels.hpp"

namespace gpuprobe::kernels {
namespace {

// Images that share a payload share its bytes in proportion.
std::int64_t stored_share(const FatbinEntry& entry) {
  const auto stored = static_cast<double>(entry.payload.stored.size());
  const auto plain = static_cast<double>(entry.payload.plain_size);
  return static_cast<std::int64_t>(entry.size == entry.payload.plain_size
                                       ? stored
                                       : stored * static_cast<double>(entry.size) / plain);
}

void add_object_kernels(UnitKernels& unit, std::size_t index, const CodeObject& object,
                        string_view content) {
  ObjectKernels found = object.kind == CodeObject::Kind::ptx
                            ? read_ptx_kernels(content)
                            : read_cubin_kernels(content, entry_of(object).capability);
  for (auto& [symbol, kernel] : found)
    unit.kernels.try_emplace(std::move(symbol), unit.objects.size()).first->second[index] = kernel;
  unit.objects[index].state = ObjectContents::State::read;
}

}  // namespace

UnitReader::UnitReader(const Bytes& stored, const FatBinary& fat_binary, std::vector<Wanted> wanted)
    : fat_binary_(fat_binary), wanted_(std::move(wanted)) {
  if (stored.starts_with(fatbin_signature)) {
    entries_ = fatbin_entries(stored);
  } else {  // A cubin or PTX by itself.
    entries_.push_back(
        {fat_binary.objects[0], {stored, Payload::Method::none, stored.size()}, 0, stored.size()});
  }
  if (entries_.size() != fat_binary.objects.size()) throw Damage{"it changed while it was read"};
}

bool UnitReader::opens(std::size_t index) const {
  const CodeObject::Kind kind = entries_[index].object.kind;
  return (wanted_[index].kernels || wanted_[index].digest) &&
         (kind == CodeObject::Kind::sass || kind == CodeObject::Kind::ptx);
}

std::uint64_t UnitReader::total_size() const {
  std::uint64_t size = 0;
  std::uint64_t counted = Bytes::npos;
  for (std::size_t i = 0; i < entries_.size(); ++i) {
    const Payload& payload = entries_[i].payload;
    if (!opens(i) || payload.plain_size > largest_plain_object || payload.stored.start() == counted)
      continue;
    counted = payload.stored.start();
    size += payload.plain_size;
  }
  return size;
}

std::uint64_t UnitReader::peak_size() const {
  std::uint64_t size = 0;
  for (std::size_t i = 0; i < entries_.size(); ++i) {
    if (opens(i)) size = std::max(size, entries_[i].payload.plain_size);
  }
  return size;
}

UnitKernels UnitReader::read(ZstdContext& zstd) const {
  UnitKernels unit;
  unit.fat_binary = &fat_binary_;
  unit.objects.resize(entries_.size());
  Unpacked plain;
  std::uint64_t unpacked = Bytes::npos;  // Where the payload in `plain` is stored.
  for (std::size_t i = 0; i < entries_.size(); ++i) {
    const FatbinEntry& entry = entries_[i];
    unit.objects[i].stored_size = stored_share(entry);
    unit.objects[i].plain_size =
        static_cast<std::int64_t>(std::min(entry.size, std::uint64_t{1} << 40U));
    if (!opens(i)) continue;
    try {
      if (entry.payload.plain_size > largest_plain_object)
        throw Damage{
            format("it would decompress to more than {}", {size_text(largest_plain_object)})};
      if (entry.payload.stored.start() != unpacked) {
        plain = {};  // Frees it before the next one is made.
        plain = unpack(entry.payload, zstd);
        unpacked = entry.payload.stored.start();
      }
      unit.lacks_zstd |= entry.payload.method == Payload::Method::zstd && !zstd.get();
      if (plain.view().empty()) throw Damage{"it does not decompress"};
      const string_view content = plain.view().substr(entry.offset, entry.size);
      if (wanted_[i].kernels) add_object_kernels(unit, i, entry.object, content);
      if (wanted_[i].digest && entry.object.kind == CodeObject::Kind::sass)
        unit.objects[i].code_digest = cubin_code_digest(content);
    } catch (const Damage& damage) {
      unit.objects[i].state = ObjectContents::State::unreadable;
      unit.problem = format("its code for {}: {}", {object_name(entry.object), damage.what});
    }
  }
  return unit;
}

PtxSource UnitReader::ptx(std::size_t index, ZstdContext& zstd) const {
  const FatbinEntry& entry = entries_[index];
  const Unpacked plain = unpack(entry.payload, zstd);
  if (plain.view().empty()) throw Damage{"it does not decompress"};
  const string_view text = plain.view().substr(entry.offset, entry.size);
  return {std::string(text.substr(0, text.find('\0'))), ptxas_options(entry)};
}

}  // namespace gpuprobe::kernels
