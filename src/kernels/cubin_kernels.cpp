#include <algorithm>
#include <unordered_map>

#include "kernels/kernel_flow.hpp"
#include "kernels/object_kernels.hpp"
#include "kernels/sass.hpp"
#include "loader/elf.hpp"

namespace gpuprobe::kernels {
namespace {

// The attributes of the records in .nv.info.
namespace nv_info {
enum : std::uint64_t {
  most_threads = 0x05,
  parameters = 0x0a,
  externs = 0x0f,
  required_threads = 0x10,
  least_stack = 0x12,
  exits = 0x1c,
  most_stack = 0x23,
  registers = 0x2f,
  workaround = 0x35,
  workarounds = 0x36,
  system_calls = 0x46,
};
}

using Words = std::vector<std::uint64_t>;

constexpr std::uint64_t record_header_size = 4;

// Calls `visit` with each record and its attribute.
void for_each_record(const Bytes& records,
                     const std::function<void(std::uint64_t, const Bytes&)>& visit) {
  constexpr std::uint64_t with_payload = 4;
  for (std::uint64_t at = 0; at < records.size();) {
    const std::uint64_t header = records.number(at, 4);
    const std::uint64_t size =
        record_header_size + ((header & 0xffU) == with_payload ? header >> 16U : 0);
    visit(header >> 8U & 0xffU, records.slice(at, size));
    at += size;
  }
}

void for_each_payload(const Bytes& records,
                      const std::function<void(std::uint64_t, const Bytes&)>& visit) {
  for_each_record(records, [&visit](std::uint64_t attribute, const Bytes& record) {
    if (record.size() > record_header_size) visit(attribute, record.from(record_header_size));
  });
}

void append_words(Words& words, const Bytes& payload) {
  for (std::uint64_t at = 0; at + 4 <= payload.size(); at += 4)
    words.push_back(payload.number(at, 4));
}

string_view section_bytes(const ElfSectionTable& sections, const ElfSection& section) {
  return section.type == elf_section_type::no_bits
             ? ""
             : sections.content(section).view(0, section.size);
}

[[noreturn]] void reject_zeroed_table() {
  throw Damage{"a table in the cubin was overwritten with zeros"};
}

class CubinReader {
 public:
  CubinReader(const Bytes& cubin, Capability capability)
      : sections_(cubin),
        symbols_(cubin.slice(0, 0)),
        symbol_names_(symbols_),
        capability_(capability),
        reserves_shared_memory_(capability.major >= 9 && is_linked_elf(cubin)) {
    for (std::uint64_t i = 1; i < sections_.count(); ++i) note_section(sections_.at(i));
    if (symbols_.size() == 0) throw Damage{"the cubin has no table of symbols"};
  }

  ObjectKernels read() {
    constexpr std::uint64_t function = 2;
    constexpr std::uint64_t entry_point = 0x10;
    ObjectKernels result;
    for (std::uint64_t index = 1; index < symbols_.size() / symbol_size; ++index) {
      // The first 8 bytes are its name, its kind and its section.
      if (symbols_.number(index * symbol_size, 8) == 0) reject_zeroed_table();
      const std::uint64_t kind = symbols_.number(index * symbol_size + 4, 2);
      if ((kind & 0xfU) != function || (kind >> 8U & entry_point) == 0) continue;
      const string_view name = symbol_name(index);
      if (name.empty()) reject_zeroed_table();
      const auto own = functions_.find(name);
      // Relocatable code also names the kernels of other files that it launches.
      if (own == functions_.end() || own->second.code.empty()) continue;
      result.emplace_back(name, describe(index, own->second));
      functions_.erase(own);
    }
    return result;
  }

 private:
  static constexpr std::uint64_t symbol_size = 24;

  struct FunctionSections {
    string_view code;
    std::optional<Bytes> records;
    std::vector<ElfSection> relocations;
    std::uint64_t shared_memory = 0;
  };

  [[nodiscard]] string_view symbol_name(std::uint64_t index) const {
    return symbol_names_.view_to_nul(symbols_.number(index * symbol_size, 4));
  }

  void note_section(const ElfSection& section) {
    const string_view name = sections_.name(section);
    if (name.empty()) reject_zeroed_table();
    if (section.type == elf_section_type::symbols) {
      symbols_ = sections_.content(section);
      symbol_names_ = sections_.content(sections_.at(section.link));
    } else if (starts_with(name, ".text.")) {
      functions_[after(name, ".text.")].code = section_bytes(sections_, section);
    } else if (starts_with(name, ".rel.text.") || starts_with(name, ".rela.text.")) {
      functions_[after(name, ".text.")].relocations.push_back(section);
    } else if (starts_with(name, ".nv.info.")) {
      functions_[after(name, ".nv.info.")].records = sections_.content(section);
    } else if (starts_with(name, ".nv.shared.")) {
      functions_[after(name, ".nv.shared.")].shared_memory = section.size;
    } else if (name == ".nv.info") {
      note_common_records(sections_.content(section));
    } else if (name == ".nv.global.init") {
      has_error_text_ = reads_like_an_error(section_bytes(sections_, section));
    } else if (name == ".debug_info") {
      for_debugging_ = true;
    }
  }

  void note_common_records(const Bytes& records) {
    constexpr std::int64_t unknown_size = 0xffffffff;  // Of the stack of a kernel with recursion.
    for_each_payload(records, [this](std::uint64_t attribute, const Bytes& payload) {
      if (attribute != nv_info::registers && attribute != nv_info::least_stack &&
          attribute != nv_info::most_stack)
        return;
      KernelCode& kernel = by_symbol_[payload.number(0, 4)];
      const auto value = static_cast<std::int64_t>(payload.number(4, 4));
      if (attribute == nv_info::registers) {
        kernel.registers = value;
      } else if (attribute == nv_info::least_stack || !kernel.stack) {
        kernel.stack = value == unknown_size ? Number() : value;
      }
    });
  }

  // Relocatable code has no record of these calls, but a relocation for each.
  [[nodiscard]] Words relocated_system_calls(const FunctionSections& own) const {
    Words calls;
    for (const ElfSection& section : own.relocations) {
      const Bytes table = sections_.content(section);
      const std::uint64_t size = section.type == elf_section_type::relocations ? 16 : 24;
      for (std::uint64_t at = 0; at + size <= table.size(); at += size) {
        if (is_one_of(symbol_name(table.number(at + 12, 4)), {"__assertfail", "vprintf"}))
          calls.push_back(table.number(at, 8));
      }
    }
    return calls;
  }

  KernelCode describe(std::uint64_t symbol, const FunctionSections& own) {
    constexpr std::uint64_t reserved = 1024;
    KernelCode kernel = by_symbol_[symbol];
    kernel.shared_memory = static_cast<std::int64_t>(
        own.shared_memory -
        (reserves_shared_memory_ && own.shared_memory >= reserved ? reserved : 0));
    SassKernel sass{own.code, {}, {}, {}};
    Words externs;
    const auto note_record = [&](std::uint64_t attribute, const Bytes& payload) {
      kernel.has_parameters |= attribute == nv_info::parameters;
      if (attribute == nv_info::exits) append_words(sass.exits, payload);
      if (attribute == nv_info::system_calls) append_words(sass.system_calls, payload);
      if (attribute == nv_info::externs) append_words(externs, payload);
      if (attribute == nv_info::most_threads || attribute == nv_info::required_threads)
        kernel.launch_bound = static_cast<std::int64_t>(
            payload.number(0, 2) * payload.number(4, 2) * payload.number(8, 2));
    };
    if (own.records) for_each_payload(*own.records, note_record);
    if (!externs.empty() && sass.system_calls.empty())
      sass.system_calls = relocated_system_calls(own);
    std::sort(sass.system_calls.begin(), sass.system_calls.end());
    for (const std::uint64_t index : externs) sass.called.emplace_back(symbol_name(index));
    sass.has_stack = kernel.stack != 0;
    // Which kernel a text belongs to cannot be read.
    const bool may_be_guard = has_error_text_ && may_have_lost_its_work(symbol_name(symbol));
    if (!for_debugging_) kernel.body = classify_sass(sass, capability_, may_be_guard);
    return kernel;
  }

  ElfSectionTable sections_;
  Bytes symbols_;
  Bytes symbol_names_;
  Capability capability_;
  bool reserves_shared_memory_;
  bool for_debugging_ = false;
  bool has_error_text_ = false;
  std::unordered_map<string_view, FunctionSections> functions_;
  std::unordered_map<std::uint64_t, KernelCode> by_symbol_;
};

// Such a section names the architecture or repeats another one, or holds the relocations of one
// that does.
bool only_describes_code(const ElfSection& section, string_view name) {
  if (starts_with(name, ".rel")) name.remove_prefix(1 + until(name.substr(1), ".").size());
  return section.type == elf_section_type::note || name == ".nv.compat" ||
         starts_with(name, ".debug_") || starts_with(name, ".nv_debug_") ||
         starts_with(name, ".nv.merc.") || starts_with(name, ".nv.capmerc.");
}

std::size_t section_digest(const ElfSectionTable& sections, const ElfSection& section,
                           string_view name) {
  const std::hash<string_view> hash;
  if (section.type == elf_section_type::no_bits) return hash(std::to_string(section.size));
  if (!starts_with(name, ".nv.info")) return hash(section_bytes(sections, section));
  std::string kept;
  for_each_record(sections.content(section), [&kept](std::uint64_t attribute, const Bytes& record) {
    // Code is fit for the later GPUs of its major version without their workarounds.
    if (attribute != nv_info::workaround && attribute != nv_info::workarounds)
      kept += record.view(0, record.size());
  });
  return hash(kept);
}

}  // namespace

ObjectKernels read_cubin_kernels(string_view cubin, Capability capability) {
  ByteSource source(cubin);
  const Bytes bytes(source);
  if (!is_elf(bytes) || elf_word(bytes) != 8) throw Damage{"the cubin is not a 64-bit ELF file"};
  return CubinReader(bytes, capability).read();
}

std::size_t cubin_code_digest(string_view cubin) {
  ByteSource source(cubin);
  const ElfSectionTable sections{Bytes(source)};
  const std::hash<string_view> hash;
  std::size_t digest = 0;  // A sum, because the sections' order does not matter.
  for (std::uint64_t i = 0; i < sections.count(); ++i) {
    const ElfSection section = sections.at(i);
    const string_view name = sections.name(section);
    if (!only_describes_code(section, name))
      digest += (hash(name) | 1U) * section_digest(sections, section, name);
  }
  return digest;
}

}  // namespace gpuprobe::kernels
