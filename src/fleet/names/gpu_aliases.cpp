#include "fleet/names/gpu_aliases.hpp"
#include <algorithm>

namespace gpuprobe::fleet {
namespace {

struct Alias {
  const char* names;  ///< Separated by spaces.
  const char* product;
};

constexpr const char* rtx_pro_6000 = "RTX PRO 6000 Blackwell Server Edition";

constexpr Alias aws_families[] = {
    {"p2", "Tesla K80"},
    {"p3 p3dn", "V100"},
    {"p4d p4de", "A100"},
    {"p5", "H100"},
    {"p5e p5en", "H200"},
    {"p6-b200", "B200"},
    {"p6-b300", "B300"},
    {"p6e-gb200 u-p6e-gb200x36 u-p6e-gb200x72", "GB200"},
    {"p6e-gb300", "GB300"},
    {"g3 g3s", "Tesla M60"},
    {"g4dn", "Tesla T4"},
    {"g4ad", "Radeon PRO V520"},
    {"g5", "A10G"},
    {"g5g", "T4G"},
    {"g6 g6f gr6 gr6f", "L4"},
    {"g6e", "L40S"},
    {"g7e", rtx_pro_6000},
};

constexpr Alias google_series[] = {
    {"a2-highgpu a2-megagpu a2-ultragpu", "A100"},
    {"a3-highgpu a3-megagpu a3-edgegpu", "H100"},
    {"a3-ultragpu", "H200"},
    {"a4-highgpu", "B200"},
    {"a4x-highgpu", "GB200"},
    {"a4x-maxgpu", "GB300"},
    {"g2-standard g2-custom", "L4"},
    {"g4-standard", rtx_pro_6000},
};

// The series and version of the sizes that do not name their GPU.
constexpr Alias azure_series[] = {
    {"nc", "Tesla K80"},       {"ncv2", "Tesla P100"}, {"ncv3 ndv2", "V100"},
    {"nd", "Tesla P40"},       {"ndv4", "A100"},       {"nv nvv2 nvv3", "Tesla M60"},
    {"nvv4", "Instinct MI25"},
};

template <std::size_t size>
std::string product_in(const Alias (&table)[size], string_view name) {
  for (const Alias& alias : table) {
    if (includes(split(alias.names, " "), name)) return alias.product;
  }
  return {};
}

// "g5.xlarge", SageMaker's "ml.g5.xlarge", or the family alone.
std::string aws_product(string_view name) {
  if (starts_with(name, "ml.")) name.remove_prefix(3);
  const string_view size = after(name, ".");
  return size.empty() || ends_with(size, "large") || starts_with(size, "metal")
             ? product_in(aws_families, until(name, "."))
             : "";
}

std::string google_product(string_view name) {
  const Strings words = split(name, "-");
  return words.size() < 2 || contains(name, " ")
             ? ""
             : product_in(google_series, format("{}-{}", {words[0], words[1]}));
}

// "Standard_NC24ads_A100_v4" names its GPU, and "Standard_NC6s_v3" does not.
std::string azure_product(string_view name) {
  Strings words = split(starts_with(name, "standard_") ? name.substr(9) : name, "_");
  const std::string series = words.empty() ? "" : words[0].substr(0, 2);
  if (!is_one_of(series, {"nc", "nd", "nv", "ng"}) || words[0].size() < 3 ||
      !is_digit(words[0][2]) || contains(name, " "))
    return {};
  if (words.back() == "promo") words.pop_back();
  const std::string version =
      words.size() > 1 && words.back().size() == 2 && words.back()[0] == 'v' ? words.back() : "";
  if (words.size() < 3) return product_in(azure_series, series + version);
  const std::string& gpu = words[words.size() - 2];
  return starts_with(gpu, "rtxpro6000") ? rtx_pro_6000 : gpu;
}

// "gpu:a100:4", "gres/gpu:a100=4" or sinfo's "gpu:a100:4(S:0-1)".
std::string slurm_product(string_view name) {
  if (starts_with(name, "gres")) name.remove_prefix(std::min<std::size_t>(name.size(), 5));
  const string_view model = starts_with(name, "gpu:") && !contains(name, " ")
                                ? until(name.substr(4), ":=(")
                                : string_view();
  return parse_number(model) && model.size() < 4 ? std::string() : std::string(model);
}

// The first two had no GPU in their names.
std::string system_product(string_view name) {
  return is_one_of(name, {"dgx-1v", "dgx-2", "dgx 2", "dgx2"}) ? "V100" : "";
}

// "NVIDIA Corporation GA102GL [A10G] [10de:2237] (rev a1)".
std::string lspci_product(string_view name) {
  if (contains(name, "[10de:")) return format("10de:{}", {until(after(name, "[10de:"), "]")});
  const bool ends_as_lspcis =
      ends_with(name, "]") || (contains(name, "] (rev ") && ends_with(name, ")"));
  return ends_as_lspcis && contains(name, " [")
             ? std::string(trim(until(name.substr(name.rfind('[') + 1), "/]")))
             : "";
}

}  // namespace

std::string without_slurms_extras(string_view text) {
  if (!contains(lower(text), "gpu:")) return std::string(text);
  std::string plain;
  for (; contains(text, "("); text = after(after(text, "("), ")")) plain += until(text, "(");
  Strings kept;
  for (const std::string& entry : split(plain + std::string(text), ",")) {
    if (!is_one_of(until(entry, ":"), {"shard", "mps", "nic", "bandwidth", "tmpdisk"}))
      kept.push_back(entry);
  }
  return join(kept, ",");
}

std::string product_behind(string_view name) {
  const std::string lowered = lower(name);
  for (const auto& read :
       {aws_product, google_product, azure_product, slurm_product, system_product, lspci_product}) {
    if (std::string product = read(lowered); !product.empty()) return product;
  }
  return {};
}

const PciRange* nvidia_chip_named(string_view name) {
  const std::string id = join(split(lower(name), "[]"), "");
  const bool is_pair = starts_with(id, "10de:") && id.size() == 9;
  const bool is_number =
      starts_with(id, "0x") && (id.size() == 6 || (id.size() == 10 && ends_with(id, "10de")));
  return is_pair || is_number
             ? nvidia_chip(parse_number(id.substr(is_pair ? 5 : 2, 4), 16).value_or(0))
             : nullptr;
}

}  // namespace gpuprobe::fleet
