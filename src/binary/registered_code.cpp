#include "binary/registered_code.hpp"

#include <algorithm>

#include "binary/fatbin.hpp"

namespace gpuprobe::binary {
namespace {

using Addresses = std::set<std::uint64_t>;

constexpr std::size_t most_modules = 1U << 18U;

void limit_modules(std::size_t count) {
  if (count > most_modules) throw Damage{"it registers more GPU code than any real file"};
}

const Section* find_section(const Sections& sections, string_view name) {
  for (const Section& section : sections.list) {
    if (is_section(section, name)) return &section;
  }
  return nullptr;
}

// Some linkers, such as lld, leave a pointer zero and keep its value in the relocation alone.
void add_relocated(Addresses& values, const Addresses& pointers, const Sections& sections) {
  constexpr std::uint64_t stride = 24;
  const Section* relocations = pointers.empty() ? nullptr : find_section(sections, ".rela.dyn");
  for (std::uint64_t at = 0; relocations && at + stride <= relocations->bytes.size();
       at += stride) {
    if (pointers.count(relocations->bytes.number(at, 8)) != 0)
      values.insert(relocations->bytes.number(at + 16, 8));
  }
}

// Each fat binary is registered through a wrapper, whose version is 2 for the result of a link.
struct Wrappers {
  std::size_t count = 0;
  std::size_t links = 0;
  Addresses fat_binaries;  ///< Where they point. An object's do not say yet.
  Addresses results;

  explicit Wrappers(const Sections& sections) {
    constexpr std::uint64_t magic = 0x466243b1;
    const Section* section = find_section(sections, ".nvFatBinSegment");
    Addresses unfilled;
    for (std::uint64_t at = 0; section && at + 16 <= section->bytes.size(); at += 8) {
      if (section->bytes.number(at, 4) != magic) continue;
      limit_modules(++count);
      const bool link = section->bytes.number(at + 4, 4) == 2;
      const std::uint64_t address = section->bytes.number(at + 8, 8);
      links += link ? 1 : 0;
      if (!sections.linked) continue;
      if (address != 0) fat_binaries.insert(address);
      if (link && address != 0) results.insert(address);
      if (link && address == 0) unfilled.insert(section->address + at + 8);
    }
    add_relocated(results, unfilled, sections);
  }

  void expect_none_in(const Section& section) const {
    const auto next = fat_binaries.lower_bound(section.address);
    if (next != fat_binaries.end() && *next - section.address < section.bytes.size())
      throw Damage{"a fat binary that it registers is missing"};
  }
};

// It has code for every GPU, and so would make a program that fails look partial.
bool is_device_runtime(const std::string& module) {
  return contains(module, "_22_cuda_device_runtime_cu_");
}

}  // namespace

bool holds_registered_code(const Section& section) {
  return is_section(section, ".nv_fatbin") || is_section(section, "__nv_relfatbin");
}

void RegisteredCode::read(const Sections& sections) {
  if (std::none_of(sections.list.begin(), sections.list.end(), holds_registered_code)) return;
  Wrappers wrappers(sections);
  const bool link_object =
      !sections.linked && wrappers.links > 0 && wrappers.links == wrappers.count;
  const std::size_t first_input = inputs_.size();
  FatbinReader fatbins(found_);
  for (const Section& section : sections.list) {
    if (!holds_registered_code(section)) continue;
    for_each_fatbin(section.bytes, [&](const Bytes& fat_binary, std::uint64_t offset) {
      wrappers.fat_binaries.erase(section.address + offset);
      if (is_section(section, "__nv_relfatbin")) {
        const FatbinRead input = fatbins.read(fat_binary, FatBinary::Place::link_input);
        inputs_.push_back({{}, input.counted, sections.linked});
      } else if (link_object || wrappers.results.count(section.address + offset) != 0) {
        const FatbinRead result = fatbins.read(fat_binary, FatBinary::Place::link_result);
        results_have_content_ |= result.has_content;
        if (result.counted) results_.push_back(*result.counted);
      } else {
        fatbins.read(fat_binary, FatBinary::Place::loaded);
      }
      limit_modules(inputs_.size() + results_.size());
    });
    wrappers.expect_none_in(section);
  }
  fatbins.date_compressed();
  links_ += static_cast<std::int64_t>(wrappers.links);
  if (wrappers.links > 0 || inputs_.size() > first_input) name_inputs(sections, first_input);
}

// Each input has its name there, in their order, and a link has "def NAME" for each that it took.
void RegisteredCode::name_inputs(const Sections& sections, std::size_t first) {
  constexpr std::size_t longest = 8U << 20U;
  const Section* section = find_section(sections, "__nv_module_id");
  if (!section || section->bytes.size() > longest) return;
  Strings names;
  for (const std::string& name : split(section->bytes.text(0, longest), string_view("\0", 1))) {
    if (starts_with(name, "def ")) {
      linked_modules_.emplace(after(name, " "));
    } else if (name != "__NV_MODULE_ID") {
      names.push_back(name);
    }
    limit_modules(names.size() + linked_modules_.size());
  }
  if (names.size() != inputs_.size() - first) return;
  for (std::size_t i = 0; i < names.size(); ++i) inputs_[first + i].module = names[i];
}

bool RegisteredCode::inputs_lie_elsewhere() const {
  std::set<std::string> missing = linked_modules_;
  for (const Input& input : inputs_) {
    if (input.module.empty()) return false;
    missing.erase(input.module);
  }
  return inputs_.empty() || !std::all_of(missing.begin(), missing.end(), is_device_runtime);
}

std::int64_t RegisteredCode::finish() {
  using Place = FatBinary::Place;
  bool linked_code = results_have_content_ && inputs_lie_elsewhere();
  if (linked_code)
    found_.add(opaque_fat_binary(CodeObject::Kind::opaque_nvidia, Place::link_input));
  for (const Input& input : inputs_) {
    if (!input.counted) continue;
    const bool linked =
        input.module.empty() ? input.in_linked_file : linked_modules_.count(input.module) != 0;
    if (!linked) {
      found_.move(*input.counted, input.in_linked_file ? Place::unlinked : Place::loaded);
    } else if (is_device_runtime(input.module)) {
      found_.move(*input.counted, std::nullopt);
    } else {
      linked_code = true;
    }
  }
  if (linked_code) return links_;
  // nvcc makes a device link for every program. Mostly it has nothing to link.
  for (const FatBinarySet::Handle& result : results_)
    found_.move(result, results_have_content_ ? std::optional(Place::loaded) : std::nullopt);
  return 0;
}

}  // namespace gpuprobe::binary
