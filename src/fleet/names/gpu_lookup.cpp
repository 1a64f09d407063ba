#include "fleet/names/gpu_lookup.hpp"

#include <algorithm>

#include "fleet/names/gpu_aliases.hpp"
#include "fleet/names/gpu_names.hpp"
#include "formats/spelling.hpp"
#include "gpu/tables/amd.hpp"
#include "gpu/tables/architectures.hpp"

namespace gpuprobe::fleet {
namespace {

constexpr std::size_t longest_name = 63;

// A product's name as lower-case letters and digits, with the places where its words begin.
struct NameKey {
  char text[longest_name + 1] = {};
  std::size_t size = 0;
  std::uint64_t word_starts = 0;

  explicit NameKey(string_view name) {
    bool in_word = false;
    for (const char c : name) {
      if (size == longest_name) break;
      const bool counts = is_alphanumeric(c);
      if (counts && !in_word) word_starts |= std::uint64_t{1} << size;
      if (counts) text[size++] = is_digit(c) ? c : static_cast<char>(c | 0x20);
      in_word = counts;
    }
    word_starts |= std::uint64_t{1} << size;
  }

  [[nodiscard]] string_view view() const { return {text, size}; }
  [[nodiscard]] bool word_starts_at(std::size_t at) const { return (word_starts >> at & 1U) != 0; }
};

string_view without_prefixes(string_view key, std::initializer_list<const char*> prefixes) {
  for (const string_view prefix : prefixes) {
    if (starts_with(key, prefix) && key != prefix) key.remove_prefix(prefix.size());
  }
  return key;
}

string_view without_vendor(string_view key) { return without_prefixes(key, {"nvidia", "amd"}); }

// "Quadro" is no mere brand: "Quadro RTX 6000" is one of several GPUs called "RTX 6000".
string_view without_brand(string_view key) {
  return without_prefixes(key,
                          {"nvidia", "amd", "geforce", "tesla", "jetson", "instinct", "radeon"});
}

bool is_packaging(string_view word) {
  return (is_digit(word[0]) &&
          (ends_with(word, "gb") || is_one_of(word, {"16g", "32g", "40g", "80g"}))) ||
         starts_with(word, "sxm") || starts_with(word, "hbm") || word == "pcie" || word == "oam";
}

// What a laptop, a server or a cloud adds to the name of a GPU.
bool is_surrounding(string_view word) {
  return is_one_of(word, {"grid",   "dgx",      "hgx",  "mgx",  "station", "superpod", "mobile",
                          "laptop", "notebook", "gpu",  "with", "max",     "q",        "maxq",
                          "design", "lhr",      "mega", "vws",  "shared",  "dc"}) ||
         (starts_with(word, "nvl") && word.size() > 3 && is_digit(word[3]));
}

// What a shop or a board's maker adds.
bool is_sales_word(string_view word) {
  return is_one_of(word,
                   {"super",       "developer", "dev",   "kit", "devkit",  "module",   "industrial",
                    "founders",    "edition",   "fe",    "oc",  "gaming",  "graphics", "card",
                    "accelerator", "tensor",    "core",  "vf",  "hf",      "asus",     "msi",
                    "gigabyte",    "evga",      "zotac", "pny", "sapphire"});
}

// "1g.5gb".
bool is_mig_profile(string_view word) { return is_digit(word[0]) && contains(word, "g."); }

// Takes a virtual GPU's size off its name: "-24q", "-1b4", "-3-40c", "-1-10cme" or "-12".
bool take_vgpu_profile(std::string& name) {
  bool found = false;
  for (std::size_t dash = 0; (dash = name.rfind('-')) != std::string::npos;
       name.resize(dash), found = true) {
    const string_view word = string_view(name).substr(dash + 1);
    const string_view kind =
        word.substr(std::min(word.find_first_not_of("0123456789"), word.size()));
    const std::size_t digits = word.size() - kind.size();
    if (digits == 0 || digits > (kind.empty() ? 2U : 3U) ||
        !is_one_of(kind, {"", "a", "b", "b4", "c", "cme", "q", "qgfx", "bgfx", "agfx", "cgfx"}))
      break;
  }
  return found;
}

// "A100-SXM4-96GB" is an A100, and so are "DGX A100" and the slice "A100 MIG 1g.5gb".
std::string without_packaging(string_view name) {
  std::string kept;
  for (const std::string& word : split(name, " -_\t")) {
    if (word == "mig" || is_mig_profile(word)) break;
    if (!is_packaging(word) && !is_surrounding(word) && !is_sales_word(word)) kept += word;
  }
  return kept;
}

enum class Likeness { none, some_words, but_for_brand, whole };

Likeness likeness(string_view wanted, const NameKey& known) {
  if (known.view() == wanted) return Likeness::whole;
  if (without_brand(known.view()) == without_brand(wanted)) return Likeness::but_for_brand;
  wanted = without_brand(wanted);
  const std::size_t at = known.view().find(wanted);
  if (at == string_view::npos || !known.word_starts_at(at) ||
      !known.word_starts_at(at + wanted.size()))
    return Likeness::none;
  // A model number or a name's start means a GPU. "Laptop" or "80GB" alone does not.
  const bool has_model = until(wanted, "0123456789") != wanted && !is_packaging(wanted);
  // A series is often left out too, and "TITAN X" may then be either of two cards.
  const string_view before = known.view().substr(0, at);
  const bool is_start =
      at == known.size - without_brand(known.view()).size() || ends_with(before, "gtx");
  return has_model || is_start ? Likeness::some_words : Likeness::none;
}

struct Product {
  Target target;
  NameKey key;
};

// Made once, because a fleet's CSV files ask again and again.
const std::vector<Product>& known_products() {
  static const std::vector<Product> products = [] {
    std::vector<Product> all;
    const auto add_row = [&all](const GpuArch& arch, const char* names) {
      for (const std::string& name : split(names, "|"))
        all.push_back({Target(arch, name), NameKey(name)});
    };
    for (const GpuNames& row : gpu_names) add_row(sm(row.capability), row.names);
    for (const AmdGpus& row : amd_gpus) add_row(Gfx{row.gfx}, row.names);
    return all;
  }();
  return products;
}

Targets best_matches(string_view wanted) {
  if (wanted.empty()) return {};
  Targets matches;
  Likeness best = Likeness::some_words;
  const string_view model = without_brand(wanted);
  for (const auto& [target, key] : known_products()) {
    const Likeness found = contains(key.view(), model) ? likeness(wanted, key) : Likeness::none;
    if (found < best) continue;
    if (found > best) matches.clear();
    best = found;
    matches.push_back(target);
  }
  return distinct(matches);
}

// A virtual GPU is named after its card, with letters for the variant: "GRID A100DX", "H100XM".
Targets host_of_vgpu(string_view name) {
  std::string key(without_brand(NameKey(without_packaging(name)).view()));
  if (starts_with(key, "rtxt")) key.erase(0, 3);
  if (starts_with(name, "grid") && starts_with(key, "rtx")) key.insert(0, "quadro");
  for (;; key.pop_back()) {
    Targets matches = best_matches(key);
    if (!matches.empty() || key.empty() ||
        !contains("cdlmpsx", string_view(key).substr(key.size() - 1)))
      return matches;
  }
}

}  // namespace

Targets lookup_gpu(string_view name) {
  if (name.size() > 2 * longest_name) return {};

  const std::string behind = product_behind(name);
  std::string whole = behind.empty() ? lower(name) : lower(behind);
  if (const PciRange* chip = nvidia_chip_named(whole))
    return {Target(sm(chip->capability), chip->chip)};
  const auto find = [](string_view text) {
    return best_matches(without_vendor(NameKey(text).view()));
  };
  if (Targets matches = find(whole); !matches.empty()) return matches;
  // Clusters add such letters too: "gpu:v100l:4".
  const bool is_virtual = take_vgpu_profile(whole) || !behind.empty();
  return is_virtual ? host_of_vgpu(whole) : find(without_packaging(whole));
}

Targets lookup_gpu_by_start(string_view start) {
  const NameKey key(start);
  const string_view wanted = without_vendor(key.view());
  Targets matches;
  for (const Product& known : known_products()) {
    if (!wanted.empty() && starts_with(known.key.view(), wanted)) matches.push_back(known.target);
  }
  return distinct(matches);
}

Targets lookup_gpus_with_slashes(string_view name) {
  if (starts_with(lower(name), "gres/") || contains(name, " [")) return lookup_gpu(name);
  const Strings parts = split(name, "/");
  if (parts.size() < 2 || !is_alphanumeric(name.front()) || !is_alphanumeric(name.back()))
    return {};
  // In "Radeon RX 6800/6900 XT" the later parts lack the first one's leading words.
  const string_view leading = string_view(parts[0]).substr(0, parts[0].rfind(' ') + 1);
  Targets all;
  for (const std::string& part : parts) {
    Targets found = lookup_gpu(format("{}{}", {leading, part}));
    if (found.empty()) found = lookup_gpu(part);
    if (found.size() != 1) return {};
    all.push_back(found[0]);
  }
  return distinct(all);
}

Targets lookup_generation(string_view name) {
  const std::string behind = product_behind(name);
  const NameKey key(behind.empty() ? name : behind);
  string_view wanted = without_vendor(key.view());
  // PyTorch's names for a generation's Jetson, and for the K80.
  const bool tegra = ends_with(wanted, "tegra");
  if (wanted == "keplertesla") wanted = "kepler";
  if (tegra) wanted.remove_suffix(5);
  if (wanted == "adalovelace" || wanted == "lovelace") wanted = "ada";
  Targets members;
  Target member;
  member.optional = true;
  for (const Architecture& known : architectures) {
    if (wanted.empty() || wanted != lower(known.generation) || known.tegra != tegra) continue;
    member.name = known.generation;
    member.arch = known.capability;
    members.push_back(member);
  }
  for (const AmdGpus& known : amd_gpus) {
    if (wanted.empty() || wanted != lower(known.generation)) continue;
    member.name = known.generation;
    member.arch = Gfx{known.gfx};
    members.push_back(member);
  }
  return members;
}

Strings similar_names(string_view name) {
  const NameKey wanted(name);
  Strings nearest;
  std::size_t best = wanted.size < 5 ? 2 : 4;
  const auto consider = [&](string_view known) {
    const std::size_t distance =
        edit_distance(without_brand(wanted.view()), without_brand(NameKey(known).view()));
    if (distance > best || known.empty()) return;
    if (distance < best) nearest.clear();
    best = distance;
    if (nearest.size() < 5) append_once(nearest, known);
  };
  for (const char* word : {"native", "portable"}) consider(word);
  for (const Architecture& known : architectures) consider(known.generation);
  for (const Product& known : known_products()) {
    // Without a model's number, a short word is near to anything: "cpu" to "GeForce GPU".
    if (wanted.size >= 5 || until(known.target.name, "0123456789") != known.target.name)
      consider(known.target.name);
  }
  return nearest;
}

}  // namespace gpuprobe::fleet
