#include "images/manifests.hpp"

#include <algorithm>
#include <set>

#include "base/finding.hpp"
#include "base/path.hpp"
#include "formats/json.hpp"
#include "loader/bytes.hpp"
#include "packages/archive.hpp"

namespace gpuprobe::images {
namespace {

using ImagePlans = std::vector<ImagePlan>;

constexpr std::pair<const char*, const char*> processors[] = {
    {"linux/amd64", "x86_64"}, {"linux/arm64", "aarch64"}, {"linux/ppc64le", "ppc64le"}};

Json parse_document(string_view text, const std::string& path) {
  try {
    return Json::take(text);
  } catch (const SyntaxError& error) {
    throw Damage{format("its {} is no JSON: {}", {path, error.cause})};
  }
}

Strings texts_in(const Json& array) {
  Strings texts;
  for (JsonItems items(array); items.next();) texts.push_back(items.value.text());
  return texts;
}

std::string blob_path(const Json& descriptor) {
  const std::string digest = descriptor["digest"].text();
  std::string path = format("blobs/sha256/{}", {after(digest, "sha256:")});
  if (digest_in_name(path) != digest || digest.empty())
    throw Damage{format("it has the digest \"{}\", which is no SHA-256", {digest})};
  return path;
}

class PlanReader {
 public:
  explicit PlanReader(const LayoutText& text_of) : text_of_(text_of) {}

  ImagePlans read() {
    if (const std::optional<std::string> index = text_of_("index.json"))
      read_index(parse_document(*index, "index.json"), "", 0);
    if (const std::optional<std::string> list =
            plans_.empty() ? text_of_("manifest.json") : std::nullopt) {
      for (JsonItems images(parse_document(*list, "manifest.json")); images.next();)
        read_dockers_entry(images.value);
    }
    if (plans_.empty())
      throw Damage{missing_.empty() ? "it lists no image" : format("it lacks its {}", {missing_})};
    return std::move(plans_);
  }

 private:
  // `docker save` keeps the index of all platforms, and the files of one.
  std::optional<std::string> text_if_there(const std::string& path) {
    std::optional<std::string> text = text_of_(path);
    if (!text) missing_ = path;
    return text;
  }

  void read_index(const Json& index, const std::string& name, int depth) {
    constexpr int deepest = 8;
    constexpr std::size_t most_manifests = 1024;
    for (JsonItems items(index["manifests"]); items.next();) {
      const std::string path = blob_path(items.value);
      if (depth > deepest || seen_.size() > most_manifests)
        throw BeyondLimit{"its index has no end"};
      const std::optional<std::string> text =
          seen_.insert(path).second ? text_if_there(path) : std::nullopt;
      if (!text || items.value["platform"]["os"].text() == "unknown") continue;
      const std::string own =
          items.value["annotations"]["org.opencontainers.image.ref.name"].text();
      const Json document = parse_document(*text, path);
      if (document["manifests"].type() == Json::Type::array) {
        read_index(document, own.empty() ? name : own, depth + 1);
        continue;
      }
      Strings layers;
      for (JsonItems layer(document["layers"]); layer.next();)
        layers.push_back(blob_path(layer.value));
      add_plan(own.empty() ? name : own, blob_path(document["config"]), layers);
    }
  }

  void read_dockers_entry(const Json& image) {
    add_plan(image["repotags"]["0"].text(), image["config"].text(), texts_in(image["layers"]));
  }

  void add_plan(const std::string& name, const std::string& config_path, const Strings& layers) {
    const std::optional<std::string> text = text_if_there(config_path);
    if (!text) return;
    const Json config = parse_document(*text, config_path);
    // Signatures and attestations are listed as images are.
    if (is_one_of(config["architecture"].text(), {"", "unknown"})) return;
    if (layers.size() > most_layers)
      throw BeyondLimit{format("it has more than {} layers", {most_layers})};
    const Strings unpacked = texts_in(config["rootfs"]["diff_ids"]);
    if (unpacked.size() != layers.size())
      throw Damage{format("its manifest has {} layers, and its configuration {}",
                          {layers.size(), unpacked.size()})};
    const Json settings = config["config"];
    ImagePlan plan{name,
                   {format("{}/{}", {config["os"].text(), config["architecture"].text()}),
                    texts_in(settings["env"]), texts_in(settings["entrypoint"]),
                    settings["workingdir"].text()},
                   {}};
    append_all(plan.settings.command, texts_in(settings["cmd"]));
    // The engine sets it, unless the image does.
    const std::string user(until(settings["user"].text(), ":"));
    plan.settings.environment.insert(
        plan.settings.environment.begin(),
        is_one_of(user, {"", "0", "root"}) ? "HOME=/root" : "HOME=/home/" + user);
    for (std::size_t i = 0; i < layers.size(); ++i)
      plan.layers.push_back({layers[i], digest_in_name(layers[i]), unpacked[i]});
    if (configs_.insert(*text).second) plans_.push_back(std::move(plan));
  }

  const LayoutText& text_of_;
  std::set<std::string> seen_;
  std::set<std::string> configs_;
  std::string missing_;
  ImagePlans plans_;
};

// "arm64", "aarch64" and "linux/arm64/v8" all mean linux/arm64.
std::string normal_platform(const std::string& text) {
  const Strings parts = split(lower(text), "/");
  const std::string processor = parts.empty() ? "" : parts[parts.size() > 1 ? 1 : 0];
  const std::string known = platform_of_processor(processor);
  return known.empty() ? format("{}/{}", {parts.size() > 1 ? parts[0] : "linux", processor})
                       : known;
}

}  // namespace

ImagePlan choose_image(const LayoutText& text_of, const PlatformChoice& platform) {
  const ImagePlans plans = PlanReader(text_of).read();
  Strings platforms;
  for (const ImagePlan& plan : plans) append_once(platforms, plan.settings.platform);
  const std::string wanted = !platform.named.empty() ? normal_platform(platform.named)
                             : includes(platforms, platform.suiting) ? platform.suiting
                             : platforms.size() == 1                 ? platforms[0]
                                                                     : "linux/amd64";
  const auto is_wanted = [&wanted](const ImagePlan& plan) {
    return plan.settings.platform == wanted;
  };
  Strings names;
  for (const ImagePlan& plan : plans) {
    if (is_wanted(plan)) names.push_back(plan.name.empty() ? "one without a name" : plan.name);
  }
  if (names.empty())
    reject(Code::bad_input,
           format("the image is for {}, and not for {}", {list_text(platforms, 8), wanted}),
           "Name one of its platforms with --platform, or save the image for the other.");
  if (names.size() > 1)
    reject(Code::bad_input, format("it holds {} images: {}", {names.size(), list_text(names, 4)}),
           "Save each by itself, or copy one out with `skopeo copy oci:FOLDER:TAG "
           "oci-archive:image.tar`.");
  if (!starts_with(wanted, "linux/"))
    reject(Code::bad_input, format("the image is for {}", {wanted}),
           "Only images for Linux can be checked.");
  return *std::find_if(plans.begin(), plans.end(), is_wanted);
}

ImageSettings read_bundle_settings(string_view text) {
  const Json process = parse_document(text, "config.json")["process"];
  Strings command = texts_in(process["args"]);
  if (command == Strings{"sh"}) command.clear();  // umoci writes that for an image without one.
  return {"", texts_in(process["env"]), command, process["cwd"].text()};
}

std::string digest_in_name(string_view path) {
  const string_view name = file_name(path);
  const string_view digits = until(starts_with(name, "sha256:") ? after(name, ":") : name, ".");
  const bool is_digest =
      digits.size() == 64 && digits.find_first_not_of("0123456789abcdef") == string_view::npos;
  return is_digest ? format("sha256:{}", {digits}) : "";
}

const char* processor_of_platform(string_view platform) {
  for (const auto& [own, processor] : processors) {
    if (platform == own) return processor;
  }
  return "";
}

std::string platform_of_processor(string_view processor) {
  for (const auto& [platform, own] : processors) {
    if (processor == own) return platform;
  }
  return {};
}

}  // namespace gpuprobe::images
