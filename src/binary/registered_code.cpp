#include "binary/registered_code.hpp"

#include <algorithm>

#include "binary/fatbin.hpp"
#include "binary/wrappers.hpp"

namespace gpuprobe::binary {
namespace {

void limit_modules(std::size_t count) {
  if (count > most_modules) throw Damage{"it registers more GPU code than any real file"};
}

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
  const Wrappers wrappers(sections, Vendor::nvidia);
  std::set<std::uint64_t> expected;
  std::size_t links = 0;
  for (const Wrapper& wrapper : wrappers.list()) {
    if (wrapper.address != 0) expected.insert(wrapper.address);
    links += wrapper.of_device_link ? 1 : 0;
  }
  const bool link_object = !sections.linked && links > 0 && links == wrappers.list().size();
  const std::size_t first_input = inputs_.size();
  std::size_t index = 0;
  FatbinReader fatbins(found_);
  for (const Section& section : sections.list) {
    if (!holds_registered_code(section)) continue;
    for_each_fatbin(section.bytes, [&](const Bytes& fat_binary, std::uint64_t offset) {
      const Wrapper wrapper = wrappers.find(section.address + offset, index++);
      expected.erase(section.address + offset);
      if (is_section(section, "__nv_relfatbin")) {
        const FatbinRead input =
            fatbins.read(fat_binary, FatBinary::Place::link_input, wrapper.declared);
        inputs_.push_back({{}, input.counted, sections.linked});
      } else if (link_object || (sections.linked && wrapper.of_device_link)) {
        const FatbinRead result = fatbins.read(fat_binary, FatBinary::Place::link_result);
        results_have_content_ |= result.has_content;
        if (result.counted) results_.push_back(*result.counted);
      } else {
        fatbins.read(fat_binary, FatBinary::Place::loaded, wrapper.declared);
      }
      limit_modules(inputs_.size() + results_.size());
    });
    const auto next = expected.lower_bound(section.address);
    if (next != expected.end() && *next - section.address < section.bytes.size())
      throw Damage{"a fat binary that it registers is missing"};
  }
  fatbins.date_compressed();
  links_ += static_cast<std::int64_t>(links);
  if (links > 0 || inputs_.size() > first_input) name_inputs(sections, first_input);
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
