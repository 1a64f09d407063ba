#include "gpu/rules/image_requirements.hpp"

#include <algorithm>

#include "gpu/tables/releases.hpp"

namespace gpuprobe::gpu {
namespace {

enum class Truth { no, unknown, yes, malformed };

bool compares(int order, string_view sign) {
  return sign == "!=" ? order != 0 : contains(sign, order < 0 ? "<" : order > 0 ? ">" : "=");
}

Truth truth_of(string_view term, const Gpu& gpu) {
  const std::string key = lower(until(term, "=!<>"));
  const string_view rest = term.substr(key.size());
  const string_view sign = rest.substr(0, rest.find_first_not_of("=!<>"));
  const std::string value = lower(rest.substr(sign.size()));
  const auto truth = [](bool holds) { return holds ? Truth::yes : Truth::no; };
  if (key == "brand" && is_one_of(sign, {"=", "!="})) {
    const std::string brand = brand_of(gpu);
    return brand.empty() ? Truth::unknown : truth((brand == value) == (sign == "="));
  }
  const Version bound = Version::parse(value);
  if (!bound || !is_one_of(key, {"cuda", "driver", "arch"}) ||
      !is_one_of(sign, {"=", "!=", "<", "<=", ">", ">="}))
    return Truth::malformed;
  const Version own = key == "arch"   ? gpu.arch.capability().version()
                      : key == "cuda" ? gpu.driver.cuda
                                      : Version::parse(gpu.driver.version);
  if (!own) return gpu.driver.cuda ? Truth::unknown : Truth::yes;
  // A real driver has more numbers after its branch's.
  if (key == "driver" && own.minor < 0 && own.major == bound.major)
    return bound.minor > 0 ? Truth::unknown : truth(compares(1, sign));
  return truth(compares(own.compare(bound), sign));
}

// A space means or, and a comma means and. The runtime stops as soon as it knows.
std::optional<Refusal> evaluate(const std::string& variable, string_view text, const Gpu& gpu) {
  const Strings alternatives = split(text, " ");
  Truth best = alternatives.empty() ? Truth::yes : Truth::no;
  for (const std::string& alternative : alternatives) {
    Truth all = Truth::yes;
    for (const std::string& term : split(alternative, ",")) {
      const Truth truth = all == Truth::no ? all : truth_of(term, gpu);
      if (truth == Truth::malformed)
        return Refusal{all == Truth::yes && best == Truth::no, variable, term, true};
      all = std::min(all, truth);
    }
    best = std::max(best, all);
    if (best == Truth::yes) break;
  }
  if (best == Truth::yes) return {};
  return Refusal{best == Truth::no, variable, alternatives[0]};
}

}  // namespace

std::string brand_of(const Gpu& gpu) {
  const std::string name = lower(gpu.name);
  for (const char* brand : {"geforce", "titan", "grid"}) {
    if (contains(name, brand)) return brand;
  }
  if (contains(name, "quadro")) return contains(name, "rtx") ? "quadrortx" : "quadro";
  // The numbers of GeForce's models are as in 2060 and 5090, and the others' as in 4000 and 5880.
  const string_view model = trim(after(name, "rtx"));
  const bool is_for_games =
      model.size() >= 4 && is_digit(model[0]) && model[1] == '0' && model[2] >= '5';
  if (is_for_games || contains(name, "gtx")) return "geforce";
  if (contains(name, "rtx")) return "nvidiartx";
  const int number = gpu.arch.capability().number();
  const bool is_only_in_servers = number == 80 || number == 90 || number / 10 == 10;
  if (is_only_in_servers) return "nvidia";
  for (const std::string& word : split(name, " -_")) {
    if (is_one_of(word, {"k80", "m60", "p4", "p40", "p100", "v100", "v100s"})) return "tesla";
    if (is_one_of(word, {"t4", "t4g", "a2", "a10", "a10g", "a16", "a40", "l2", "l4", "l20", "l40",
                         "l40s"}))
      return "nvidia";
  }
  return contains(name, "tesla") ? "tesla" : "";
}

std::optional<Refusal> find_refusal(const Strings& environment, const Gpu& gpu) {
  Strings requirements;
  std::string implied;
  for (const std::string& entry : environment) {
    const std::string value = lower(after(entry, "="));
    if (starts_with(entry, "NVIDIA_DISABLE_REQUIRE=") && is_one_of(value, {"1", "t", "true"}))
      return {};
    if (starts_with(entry, "NVIDIA_REQUIRE_") && !starts_with(entry, "NVIDIA_REQUIRE_JETPACK"))
      requirements.push_back(entry);
    if (const Version cuda = first_version(value); cuda && starts_with(entry, "CUDA_VERSION="))
      implied = format("CUDA_VERSION=cuda>={}.{}", {cuda.major, std::max(cuda.minor, 0)});
  }
  if (std::none_of(requirements.begin(), requirements.end(), [](const std::string& entry) {
        return starts_with(entry, "NVIDIA_REQUIRE_CUDA=") && !after(entry, "=").empty();
      }))
    requirements.push_back(implied);
  std::optional<Refusal> found;
  for (const std::string& entry : requirements) {
    std::optional<Refusal> refusal =
        evaluate(std::string(until(entry, "=")), after(entry, "="), gpu);
    if (refusal && (!found || !found->is_certain)) found = std::move(refusal);
  }
  return found;
}

std::string describe_refusal(const Refusal& refusal, const Gpu& gpu) {
  if (refusal.is_malformed)
    return format("its {} has the term \"{}\", which the runtime cannot read",
                  {refusal.variable, refusal.demand});
  const std::string brand = brand_of(gpu);
  return format(
      "its {} asks for {}, which {} with {} {}",
      {refusal.variable, refusal.demand,
       brand.empty() ? "a GPU of unknown brand" : "the brand " + brand, driver_label(gpu.driver),
       refusal.is_certain ? "does not meet, nor any alternative" : "may not meet"});
}

std::string advice_for_refusal(const Refusal& refusal) {
  if (refusal.is_malformed) return "Mend that variable in the image.";
  if (!refusal.is_certain) return "Name the GPU's model, and the driver's full version.";
  const Version cuda =
      starts_with(refusal.demand, "cuda>=") ? first_version(refusal.demand) : Version();
  return format(
      "{}ake a base image for an older CUDA. With NVIDIA_DISABLE_REQUIRE=1, or through CDI or "
      "Apptainer, it starts anyway, and its code then has to fit the driver.",
      {cuda ? format("Install {}, or t", {driver_needed_for(cuda)}) : "T"});
}

Findings check_image_requirements(const Strings& environment, const Gpus& gpus) {
  Gpus refusing;
  std::optional<Refusal> first;
  for (const Gpu& gpu : gpus) {
    if (!gpu.driver.cuda || gpu.machine.empty() || gpu.machine == this_machine) continue;
    const std::optional<Refusal> refusal = find_refusal(environment, gpu);
    if (!refusal || !refusal->is_certain) continue;
    if (!first) first = refusal;
    refusing.push_back(gpu);
  }
  if (!first) return {};
  return {with_severity(
      make_finding(
          Code::image_refused,
          format("`docker run --gpus` will refuse the image that this is built in on {}: {}",
                 {gpu_labels(distinct(refusing)), describe_refusal(*first, refusing[0])}),
          advice_for_refusal(*first)),
      Severity::warning)};
}

}  // namespace gpuprobe::gpu
