// The JSON documents of an OCI layout, and of `docker save`.
#pragma once

#include <functional>

#include "base/text.hpp"
#include "images/module.hpp"

namespace gpuprobe::images {

inline constexpr std::size_t most_layers = 1024;

/// How a container of the image is started.
struct ImageSettings {
  std::string platform;  ///< "linux/amd64". Empty when nothing says.
  Strings environment;   ///< NAME=value.
  Strings command;
  std::string working_folder;
};

struct LayerName {
  std::string path;    ///< In the layout or archive.
  std::string digest;  ///< Of that file. Empty when nothing says.
  std::string digest_unpacked;
};

struct ImagePlan {
  std::string name;  ///< Its tag, if it has one.
  ImageSettings settings;
  std::vector<LayerName> layers;  ///< Lowest first.
};

struct PlatformChoice {
  std::string named;    ///< By --platform.
  std::string suiting;  ///< That of the machines which are asked about, if they agree.
};

/// The text of a file of the layout. Empty when it is not there.
using LayoutText = std::function<std::optional<std::string>(const std::string& path)>;

/// Throws Damage, and Error when the layout has no image for the platform, or several.
ImagePlan choose_image(const LayoutText& text_of, const PlatformChoice& platform);

/// The config.json beside a root that umoci has unpacked. Throws Damage.
ImageSettings read_bundle_settings(string_view text);

/// "sha256:..." for a file that is named by its digest, and else nothing.
std::string digest_in_name(string_view path);

/// "x86_64" for "linux/amd64".
const char* processor_of_platform(string_view platform);
/// The reverse. Empty for a processor that is not known.
std::string platform_of_processor(string_view processor);

}  // namespace gpuprobe::images
