#include "fleet/names/name_facts.hpp"

#include "fleet/names/gpu_aliases.hpp"

namespace gpuprobe::fleet {
namespace {

struct NamesWithNumber {
  int number;
  const char* names;  ///< Separated by spaces.
};

// clang-format off
constexpr NamesWithNumber gibibytes[] = {
    {8, "p4 m60 rtx2080 rtx3070 rtx3070ti rtx4060 gtx1070 gtx1080"},
    {11, "gtx1080ti rtx2080ti"},
    {12, "k80 rtx3060 rtx3080ti rtx4070 rtx4070ti rtx5070"},
    {16, "p100 t4 t4g a2 a16 rtxa4000 rtx3080 rtx4080 rtx5080 rtx5070ti"},
    {24, "p40 a10 a10g a30 l4 rtxa5000 rtx3090 rtx3090ti rtx4090"},
    {32, "v100 v100s rtx5090"},
    {48, "a40 l20 l40 l40s rtxa6000"},
    {80, "a100 a800"},
    {96, "h100 h800"},
    {144, "h200"},
    {192, "b200"},
};

constexpr NamesWithNumber instance_gpus[] = {
    {1, "p2.xlarge p3.2xlarge p5.4xlarge g3s.xlarge g3.4xlarge g5g.xlarge g5g.2xlarge g5g.4xlarge g5g.8xlarge "
        "g2-standard-4 g2-standard-8 g2-standard-12 g2-standard-16 g2-standard-32 "
        "nc4as_t4_v3 nc8as_t4_v3 nc16as_t4_v3 nc6s_v3 nc24ads_a100_v4 nc40ads_h100_v5"},
    {2, "g3.8xlarge g5g.16xlarge g5g.metal g2-standard-24 nc12s_v3 nc48ads_a100_v4 nc80adis_h100_v5"},
    {4, "p3.8xlarge g3.16xlarge g2-standard-48 nc24s_v3 nc64as_t4_v3 nc96ads_a100_v4"},
    {8, "p2.8xlarge p3.16xlarge p3dn.24xlarge p4d.24xlarge p4de.24xlarge p5.48xlarge p5e.48xlarge p5en.48xlarge "
        "p6-b200.48xlarge p6-b300.48xlarge g2-standard-96 nd96asr_v4 nd96amsr_a100_v4 nd96isr_h100_v5"},
    {16, "p2.16xlarge"},
};

// The sizes of AWS's g4dn, g5, g6 and g6e.
constexpr NamesWithNumber g_family_gpus[] = {
    {1, "xlarge 2xlarge 4xlarge 8xlarge 16xlarge"},
    {4, "12xlarge 24xlarge"},
    {8, "48xlarge metal"},
};
// clang-format on

template <std::size_t size>
Number number_for(const NamesWithNumber (&table)[size], string_view name) {
  for (const NamesWithNumber& row : table) {
    if (includes(split(row.names, " "), name)) return row.number;
  }
  return {};
}

Number number_before(string_view unit, string_view word) {
  return ends_with(word, unit) ? parse_number(word.substr(0, word.size() - unit.size())) : Number();
}

}  // namespace

Number stated_memory(string_view name) {
  Number stated;
  for (const std::string& word : split(lower(name), " -_.+")) {
    if (const Number size = number_before("gb", word)) stated = size;  // A slice's comes last.
  }
  return stated && *stated < 10000 ? Number(*stated << 30U) : Number();
}

Number labelled_memory(string_view name) {
  const std::string behind = product_behind(name);
  const std::string own = lower(behind.empty() ? name : behind);
  if (const Number stated = stated_memory(own)) return stated;
  std::string product;
  for (const std::string& word : split(own, " -_.")) {
    if (!is_one_of(word, {"nvidia", "geforce", "tesla", "pcie", "nvl"}) &&
        !starts_with(word, "sxm"))
      product += word;
  }
  const Number size = number_for(gibibytes, product);
  return size ? Number(*size << 30U) : Number();
}

Number gpus_in_name(string_view name) {
  if (product_behind(name).empty()) return {};
  std::string word = lower(name);
  for (const string_view prefix : {"ml.", "standard_"}) {
    if (starts_with(word, prefix)) word.erase(0, prefix.size());
  }
  if (contains(word, "gpu:")) {
    const Strings fields = split(until(after(word, "gpu:"), "("), ":=");
    return fields.size() > 1 ? parse_number(fields.back()) : Number();
  }
  if (is_one_of(until(word, "."), {"g4dn", "g5", "g6", "g6e"}))
    return number_for(g_family_gpus, after(word, "."));
  if (contains(word, "gpu-"))
    return number_before("g", until(after(word, "gpu-"), "-"));  // a2-highgpu-8g
  return number_for(instance_gpus, word);
}

}  // namespace gpuprobe::fleet
