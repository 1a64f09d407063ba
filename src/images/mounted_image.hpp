// While one of these lives, files and variables are the image's.
#pragma once

#include "binary/reader.hpp"
#include "images/image.hpp"
#include "images/rules/container_start.hpp"
#include "images/start_command.hpp"
#include "packages/environment.hpp"

namespace gpuprobe::images {

class MountedImage final : public MountedSystem {
 public:
  explicit MountedImage(const Image& image);
  ~MountedImage();
  MountedImage(const MountedImage&) = delete;
  MountedImage& operator=(const MountedImage&) = delete;

  [[nodiscard]] Entry find(const std::string& path) const override;
  [[nodiscard]] std::string link_target(const std::string& path) const override;
  [[nodiscard]] Strings names_in(const std::string& folder, string_view prefix) const override;
  [[nodiscard]] std::optional<std::string> variable(const std::string& name) const override;
  [[nodiscard]] const char* processor() const override { return processor_; }
  [[nodiscard]] const Strings& loader_folders() const override { return loader_folders_; }

  [[nodiscard]] const ImageSettings& settings() const { return settings_; }
  [[nodiscard]] const StartCommand& command() const { return command_; }
  [[nodiscard]] const Findings& unread() const { return image_.unread; }
  /// Empty for a root that has none, which can start no dynamic program and is only a set of files.
  [[nodiscard]] std::string loader() const;
  /// The one that `python` starts in it.
  [[nodiscard]] std::optional<PythonEnvironment> python_environment() const;
  [[nodiscard]] StartFacts start_facts() const;

  /// read_device_code(), for a file that may be a mounted image's.
  static DeviceCode read_code(const std::string& path, Search search);

 private:
  [[nodiscard]] FileTree::Found find_node(const std::string& path, bool follows_last = true) const;
  void read_environment_scripts();

  const Image& image_;
  ImageSettings settings_;
  StartCommand command_;
  Starter starter_ = Starter::docker;
  const char* processor_ = "";
  Strings loader_folders_;
};

}  // namespace gpuprobe::images
