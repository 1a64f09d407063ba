#include "gpu/arch.hpp"

#include <algorithm>

namespace gpuprobe::gpu {

void merge(ArchList& list, const Arch& arch) {
  const auto rank = [](const Arch& entry) {
    return std::pair(entry.capability.number(), entry.suffix);
  };
  const auto place = std::find_if(list.begin(), list.end(),
                                  [&](const Arch& present) { return rank(present) >= rank(arch); });
  if (place == list.end() || rank(*place) != rank(arch)) {
    list.insert(place, arch);
    return;
  }
  place->real |= arch.real;
  place->ptx |= arch.ptx;
}

void merge(ArchList& list, const ArchList& more) {
  for (const Arch& arch : more) merge(list, arch);
}

std::string arch_name(const Arch& arch) {
  std::string name = std::to_string(arch.capability.number());
  if (arch.suffix) name += arch.suffix;
  return name;
}

std::string cmake_text(const Arch& arch) {
  return arch_name(arch) + (!arch.ptx ? "-real" : !arch.real ? "-virtual" : "");
}

std::string cmake_text(const ArchList& list) {
  Strings entries;
  for (const Arch& arch : list) entries.push_back(cmake_text(arch));
  return join(entries, ";");
}

std::optional<Arch> parse_cmake_arch(string_view text) {
  string_view name = until(text, "-");
  const string_view kind = text.substr(name.size());
  if (!is_one_of(kind, {"", "-real", "-virtual"})) return {};
  char suffix = 0;
  if (ends_with(name, "a") || ends_with(name, "f")) {
    suffix = name.back();
    name.remove_suffix(1);
  }
  const Number number = parse_number(name);
  if (!number || *number < 10 || *number > 999) return {};
  return Arch{sm(static_cast<int>(*number)), suffix, kind != "-virtual", kind != "-real"};
}

ArchList parse_cmake_list(string_view text) {
  ArchList list;
  for (const std::string& entry : split(text, ";")) {
    const std::optional<Arch> arch = parse_cmake_arch(entry);
    if (!arch) return {};
    merge(list, *arch);
  }
  return list;
}

}  // namespace gpuprobe::gpu
