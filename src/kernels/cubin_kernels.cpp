#include <set>
#include <unordered_map>
#include <utility>

#include "kernels/cubin_records.hpp"
#include "kernels/object_kernels.hpp"
#include "kernels/sass.hpp"

namespace gpuprobe::kernels {
namespace {

using Words = std::vector<std::uint64_t>;

void append_words(Words& words, const Bytes& payload) {
  for (std::uint64_t at = 0; at + 4 <= payload.size(); at += 4)
    words.push_back(payload.number(at, 4));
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
        is_linked_(is_linked_elf(cubin)),
        sass_(capability, [this](std::uint64_t symbol) -> const SassFunction& {
          return function_at(symbol).sass;
        }) {
    for (std::uint64_t i = 1; i < sections_.count(); ++i) note_section(sections_.at(i));
    if (symbols_.size() == 0) throw Damage{"the cubin has no table of symbols"};
  }

  ObjectKernels read() {
    constexpr std::uint64_t entry_point = 0x10;
    ObjectKernels result;
    for (std::uint64_t index = 1; index < symbols_.size() / symbol_size; ++index) {
      // The first 8 bytes are its name, its kind and its section.
      if (symbols_.number(index * symbol_size, 8) == 0) reject_zeroed_table();
      if (!is_function(index) || (symbol_flags(index) & entry_point) == 0) continue;
      const string_view name = symbol_name(index);
      if (name.empty()) reject_zeroed_table();
      // Relocatable code also names the kernels of other files that it launches.
      if (has_code(name) && !std::exchange(by_name_[name].is_listed, true))
        result.emplace_back(name, describe(index));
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
    int barriers = 0;
    /// For code that was assembled by hand, and has no record of them.
    std::int64_t registers = 0;
    bool is_listed = false;
  };

  struct Function {
    SassFunction sass;
    KernelCode code;            ///< By its own records alone.
    bool uses_outside = false;  ///< A function or shared memory that a device link has yet to add.
  };

  [[nodiscard]] string_view symbol_name(std::uint64_t index) const {
    return symbol_names_.view_to_nul(symbols_.number(index * symbol_size, 4));
  }
  [[nodiscard]] bool is_function(std::uint64_t index) const {
    return (symbols_.number(index * symbol_size + 4, 1) & 0xfU) == 2;
  }
  [[nodiscard]] std::uint64_t symbol_flags(std::uint64_t index) const {
    return symbols_.number(index * symbol_size + 5, 1);
  }
  [[nodiscard]] bool has_code(string_view name) const {
    const auto found = by_name_.find(name);
    return found != by_name_.end() && !found->second.code.empty();
  }

  void note_section(const ElfSection& section) {
    const string_view name = sections_.name(section);
    if (name.empty()) reject_zeroed_table();
    if (section.type == elf_section_type::symbols) {
      symbols_ = sections_.content(section);
      symbol_names_ = sections_.content(sections_.at(section.link));
    } else if (starts_with(name, ".text.")) {
      FunctionSections& own = by_name_[after(name, ".text.")];
      own.code = section_bytes(sections_, section);
      own.barriers = static_cast<int>(section.flags >> 20U & 0x7fU);  // Newer cubins have a record.
      own.registers = static_cast<std::int64_t>(section.info >> 24U);
    } else if (starts_with(name, ".rel.text.") || starts_with(name, ".rela.text.")) {
      by_name_[after(name, ".text.")].relocations.push_back(section);
    } else if (starts_with(name, ".nv.info.")) {
      by_name_[after(name, ".nv.info.")].records = sections_.content(section);
    } else if (starts_with(name, ".nv.shared.")) {
      by_name_[after(name, ".nv.shared.")].shared_memory = section.size;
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
    for_each_record(records, [this](std::uint64_t attribute, const Bytes& payload) {
      if (attribute != nv_info::registers && attribute != nv_info::least_stack &&
          attribute != nv_info::most_stack)
        return;
      Resources& kernel = by_symbol_[payload.number(0, 4)];
      const auto value = static_cast<std::int64_t>(payload.number(4, 4));
      if (attribute == nv_info::registers) {
        kernel.registers = value;
      } else if (attribute == nv_info::least_stack || !kernel.stack) {
        kernel.stack = value == unknown_size ? Number() : value;
      }
    });
  }

  void read_records(Function& function, const Bytes& records) const {
    constexpr std::uint64_t spill_mark = 1;
    constexpr std::uint64_t first_toolkit_that_marks_spills = 128;
    Resources& resources = function.code.resources;
    Words externs;
    Words system_calls;
    Words annotations;
    for_each_record(records, [&](std::uint64_t attribute, const Bytes& value) {
      switch (attribute) {
        case nv_info::parameters: function.code.has_parameters = true; break;
        case nv_info::exits: append_words(function.sass.exits, value); break;
        case nv_info::system_calls: append_words(system_calls, value); break;
        case nv_info::externs: append_words(externs, value); break;
        case nv_info::annotations: append_words(annotations, value); break;
        case nv_info::barriers: resources.barriers = static_cast<int>(value.number(0, 1)); break;
        case nv_info::toolkit:
          if (value.number(0, 2) >= first_toolkit_that_marks_spills) resources.spills.emplace();
          break;
        case nv_info::required_threads: resources.needs_exact_block = true; [[fallthrough]];
        case nv_info::most_threads:
          resources.launch_bound = static_cast<std::int64_t>(
              value.number(0, 2) * value.number(4, 2) * value.number(8, 2));
          break;
        default: break;
      }
    });
    for (std::size_t i = 0; i + 1 < annotations.size() && annotations[i] == spill_mark; i += 2) {
      if (!resources.spills) resources.spills.emplace();
      add_spill(*resources.spills, function.sass.code, annotations[i + 1], capability_);
    }
    // The records do not say which call is to which function.
    std::set<Step::Kind> kinds;
    for (const std::uint64_t index : externs)
      kinds.insert(kind_of_outside_call(symbol_name(index)));
    const bool prints_and_traps =
        kinds.count(Step::Kind::print) + kinds.count(Step::Kind::trap) == 2;
    const Step::Kind kind = kinds.size() == 1                   ? *kinds.begin()
                            : kinds.count(Step::Kind::work) > 0 ? Step::Kind::work
                            : prints_and_traps                  ? Step::Kind::print_or_trap
                                                                : Step::Kind::unclear;
    for (const std::uint64_t offset : system_calls) function.sass.calls[offset] = {kind};
  }

  // In relocatable code, and in what a device link makes of it, each function has its own section.
  void read_relocations(Function& function, std::uint64_t symbol, const ElfSection& section) const {
    constexpr std::uint64_t in_shared_memory = 0x40;
    const Bytes table = sections_.content(section);
    const std::uint64_t size = section.type == elf_section_type::relocations ? 16 : 24;
    for (std::uint64_t at = 0; at + size <= table.size(); at += size) {
      const std::uint64_t used = table.number(at + 12, 4);
      function.uses_outside |= (symbol_flags(used) & in_shared_memory) != 0;
      if (used == symbol || !is_function(used)) continue;
      const string_view name = symbol_name(used);
      const Step::Kind kind = has_code(name) ? Step::Kind::call : kind_of_outside_call(name);
      function.sass.calls[table.number(at, 8)] = {kind, false, used};
      function.uses_outside |= kind != Step::Kind::trap && kind != Step::Kind::print;
    }
  }

  const Function& function_at(std::uint64_t symbol) {
    const auto [place, is_new] = functions_.try_emplace(symbol);
    Function& function = place->second;
    if (!is_new) return function;
    const FunctionSections& own = by_name_[symbol_name(symbol)];
    function.sass.code = own.code;
    function.code.resources = by_symbol_[symbol];
    function.code.resources.barriers = own.barriers;
    if (Number& registers = function.code.resources.registers; !registers && own.registers > 0)
      registers = own.registers;
    if (own.records) read_records(function, *own.records);
    for (const ElfSection& section : own.relocations) read_relocations(function, symbol, section);
    return function;
  }

  std::optional<Spills> spills_with_callees(std::uint64_t kernel) {
    Spills sum;
    std::set<std::uint64_t> seen{kernel};
    for (Words waiting{kernel}; !waiting.empty();) {
      const Function& function = function_at(waiting.back());
      waiting.pop_back();
      const std::optional<Spills>& own = function.code.resources.spills;
      if (!own) return {};
      sum.stored += own->stored;
      sum.loaded += own->loaded;
      for (const auto& [offset, call] : function.sass.calls) {
        if (call.kind == Step::Kind::call && seen.insert(call.target).second)
          waiting.push_back(call.target);
      }
    }
    return sum;
  }

  KernelCode describe(std::uint64_t symbol) {
    constexpr std::uint64_t reserved = 1024;
    const string_view name = symbol_name(symbol);
    const Function& function = function_at(symbol);
    KernelCode kernel = function.code;
    Resources& resources = kernel.resources;
    const std::uint64_t shared = by_name_[name].shared_memory;
    const bool holds_reserved = capability_.major >= 9 && is_linked_ && shared >= reserved;
    resources.shared_memory = static_cast<std::int64_t>(shared - (holds_reserved ? reserved : 0));
    resources.awaits_link = !is_linked_ && function.uses_outside;
    resources.spills = spills_with_callees(symbol);
    if (!resources.spills && resources.stack == 0 && !resources.awaits_link)
      resources.spills.emplace();
    // A cubin does not say which kernel prints which text.
    const bool may_be_guard = has_error_text_ && may_have_lost_its_work(name);
    if (for_debugging_ && capability_.major < 7) return kernel;  // Its paths are not followed.
    kernel.body = sass_.classify(symbol, resources.stack != 0, may_be_guard);
    if (for_debugging_ && (resources.stack != 0 || resources.shared_memory != 0))
      kernel.body = certain_without_optimisation(kernel.body);
    return kernel;
  }

  ElfSectionTable sections_;
  Bytes symbols_;
  Bytes symbol_names_;
  Capability capability_;
  bool is_linked_;
  SassReader sass_;
  bool for_debugging_ = false;
  bool has_error_text_ = false;
  std::unordered_map<string_view, FunctionSections> by_name_;
  std::unordered_map<std::uint64_t, Resources> by_symbol_;
  std::unordered_map<std::uint64_t, Function> functions_;
};

}  // namespace

ObjectKernels read_cubin_kernels(string_view cubin, Capability capability) {
  ByteSource source(cubin);
  const Bytes bytes(source);
  if (!is_elf(bytes) || elf_word(bytes) != 8) throw Damage{"the cubin is not a 64-bit ELF file"};
  return CubinReader(bytes, capability).read();
}

}  // namespace gpuprobe::kernels
