#include "loader/elf_symbols.hpp"

#include <algorithm>
#include <map>

#include "loader/elf.hpp"

namespace gpuprobe::loader {
namespace {

namespace symbol_tag {
enum : std::uint64_t {
  hash = 4,
  symbols = 6,
  strings_size = 10,
  gnu_hash = 0x6ffffef5,
  symbol_versions = 0x6ffffff0,
  versions_defined = 0x6ffffffc,
  versions_needed = 0x6ffffffe,
};
}

constexpr std::uint64_t largest_table = 256U << 20U;

// A table that is read piece by piece is faster in memory.
class LoadedTable {
 public:
  LoadedTable(const Bytes& table, std::uint64_t size)
      : content_(read(table, size)), source_(content_) {}
  [[nodiscard]] Bytes bytes() { return Bytes(source_); }

 private:
  static std::string read(const Bytes& table, std::uint64_t size) {
    if (size > largest_table) throw Damage{"its symbols take more than 256 MiB"};
    return table.slice(0, size).text(0, size);
  }

  std::string content_;
  ByteSource source_;
};

// Only the hash tables tell the loader how many there are. GNU's leaves out the undefined ones, so
// where it is empty, the section has to say.
std::uint64_t count_symbols(const Bytes& file, const ElfDynamic& dynamic) {
  constexpr std::uint64_t dynamic_symbols = 11;
  const std::size_t word = elf_word(file);
  const ElfSectionTable sections(file);
  for (std::uint64_t i = 0; i < sections.count(); ++i) {
    if (sections.at(i).type == dynamic_symbols) return sections.at(i).size / (8 + 2 * word);
  }
  if (const Bytes hash = dynamic.table(symbol_tag::hash); hash.size() > 0) return hash.number(4, 4);
  const Bytes hash = dynamic.table(symbol_tag::gnu_hash);
  if (hash.size() == 0) return 0;
  const std::uint64_t first_hashed = hash.number(4, 4);
  const Bytes buckets = hash.slice(16 + hash.number(8, 4) * word, 4 * hash.number(0, 4));
  const Bytes chains = hash.from(buckets.start() - hash.start() + buckets.size());
  std::uint64_t last = 0;
  for (std::uint64_t at = 0; at < buckets.size(); at += 4)
    last = std::max(last, buckets.number(at, 4));
  if (last < first_hashed) return first_hashed;
  while (chains.number(4 * (last - first_hashed), 4) % 2 == 0) ++last;
  return last + 1;
}

using VersionNames = std::map<std::uint64_t, Symbols::Need>;

// Calls `visit` with each record of a list in which each has the distance to the next at `link`.
template <class Visit>
void for_each_linked(Bytes record, std::uint64_t link, Visit visit) {
  while (record.size() > 0) {
    visit(record);
    const std::uint64_t distance = record.number(link, 4);
    record = record.from(distance == 0 ? record.size() : distance);
  }
}

VersionNames read_versions(const ElfDynamic& dynamic, const Bytes& strings, Symbols& symbols) {
  constexpr std::uint64_t names_the_file = 1;
  constexpr std::uint64_t weak = 2;
  VersionNames names;
  const auto text = [&strings](std::uint64_t offset) {
    return std::string(strings.view_to_nul(offset));
  };
  for_each_linked(dynamic.table(symbol_tag::versions_defined), 16, [&](const Bytes& record) {
    symbols.versions.push_back(text(record.number(record.number(12, 4), 4)));
    if ((record.number(2, 2) & names_the_file) == 0)
      names[record.number(4, 2)].version = symbols.versions.back();
  });
  for_each_linked(dynamic.table(symbol_tag::versions_needed), 12, [&](const Bytes& library) {
    for_each_linked(library.from(library.number(8, 4)), 12, [&](const Bytes& version) {
      const Symbols::Need& need = names[version.number(6, 2)] = {"", text(version.number(8, 4)),
                                                                 text(library.number(4, 4))};
      if ((version.number(4, 2) & weak) == 0) symbols.needed.push_back(need);
    });
  });
  return names;
}

}  // namespace

Symbols elf_symbols(const Bytes& file) {
  constexpr std::uint64_t local = 0;
  constexpr std::uint64_t global = 1;
  constexpr std::uint64_t version_index = 0x7fff;
  const ElfDynamic dynamic(file);
  const std::vector<std::uint64_t> strings_size = dynamic.values(symbol_tag::strings_size);
  if (strings_size.empty()) return {};
  const std::size_t word = elf_word(file);
  const std::uint64_t size = 8 + 2 * word;
  const std::uint64_t kind_field = word == 8 ? 4 : 12;
  const std::uint64_t count = std::min(count_symbols(file, dynamic), largest_table);
  const Bytes stored_versions = dynamic.table(symbol_tag::symbol_versions);
  LoadedTable strings(dynamic.strings(), strings_size[0]);
  LoadedTable table(dynamic.table(symbol_tag::symbols), count * size);
  LoadedTable versions(stored_versions, stored_versions.size() > 0 ? count * 2 : 0);

  Symbols symbols;
  symbols.version_names = read_versions(dynamic, strings.bytes(), symbols);
  for (std::uint64_t i = 1; i < count; ++i) {
    const Bytes symbol = table.bytes().slice(i * size, size);
    const std::uint64_t binding = symbol.number(kind_field, 1) >> 4U;
    const bool is_defined = symbol.number(kind_field + 2, 2) != 0;
    if (is_defined ? binding == local : binding != global) continue;
    const string_view name = strings.bytes().view_to_nul(symbol.number(0, 4));
    const std::uint64_t key =
        stored_versions.size() > 0 ? versions.bytes().number(i * 2, 2) & version_index : 0;
    const Symbols::Need& version = symbols.version_names[key];
    if (is_defined) {
      symbols.defined.emplace_back(std::hash<string_view>()(name), key);
    } else if (!name.empty()) {
      symbols.needed.push_back({std::string(name), version.version, version.library});
    }
  }
  std::sort(symbols.defined.begin(), symbols.defined.end());
  return symbols;
}

}  // namespace gpuprobe::loader
