#include "images/mounted_image.hpp"

#include <algorithm>

#include "base/os/environment.hpp"
#include "formats/json.hpp"
#include "gpu/tables/nvidia_libraries.hpp"
#include "gpu/tables/releases.hpp"
#include "images/rules/shell_text.hpp"
#include "loader/locator.hpp"
#include "packages/embedded_texts.hpp"
#include "packages/search_path.hpp"

namespace gpuprobe::images {
namespace {

class EmptyContent : public FileContent {
 public:
  [[nodiscard]] std::uint64_t size() const override { return 0; }
  bool read(std::uint64_t /*offset*/, char* /*out*/, std::size_t count) const override {
    return count == 0;
  }
};

void read_compat_note(CompatDriver& compat) {
  const Strings notes = embedded_texts(compat.path, EmbeddedText::compat_note);
  string_view text = notes.empty() ? string_view("{}") : notes[0];
  try {
    const Json note = Json::take(text);
    if (const Version cuda = Version::parse(note["cuda version"].text())) compat.driver.cuda = cuda;
    for (JsonItems branch(note["driver"]); branch.next();)
      compat.branches.push_back(Version::parse(branch.value.text()).major);
  } catch (const SyntaxError&) {
    compat.branches.clear();
  }
}

std::optional<CompatDriver> compat_driver_at(const std::string& library,
                                             const std::string& through) {
  const std::string version(after(file_name(real_path(library)), "libcuda.so."));
  if (Version::parse(version).minor < 0) return {};
  CompatDriver compat{real_path(library), through, {version, cuda_of_driver(version), {}}, {}};
  compat.driver.library = compat.path;
  compat.has_ptx_compiler =
      is_file(format("{}/libnvidia-ptxjitcompiler.so.{}", {parent_path(compat.path), version}));
  read_compat_note(compat);
  return compat.driver.cuda ? std::optional(compat) : std::nullopt;
}

Strings folders_in_loader_settings() {
  Strings files;
  add_matches(files, "/etc/ld.so.conf.d", "*.conf");
  files.emplace_back("/etc/ld.so.conf");
  Strings folders;
  for (const std::string& file : files) {
    for (const std::string& line : split(read_text(file), "\r\n")) {
      if (is_absolute(line)) append_once(folders, real_path(std::string(trim(until(line, "#")))));
    }
  }
  return folders;
}

}  // namespace

MountedImage::MountedImage(const Image& image) : image_(image), settings_(image.settings) {
  mounted_system = this;
  if (settings_.environment.empty()) read_environment_scripts();
  if (!variable("PATH"))
    settings_.environment.emplace_back(
        "PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin");
  command_ = follow_command(settings_.command, settings_.environment);
  if (command_.library_path != variable("LD_LIBRARY_PATH").value_or(""))
    settings_.environment.push_back("LD_LIBRARY_PATH=" + command_.library_path);
  Strings programs = command_.programs;
  append_all(programs, {"/bin/sh", loader()});
  for (const std::string& path : programs) {
    if (settings_.platform.empty() && is_file(path))
      settings_.platform = platform_of_processor(read_code(path, Search::headers).processor);
  }
  processor_ = processor_of_platform(settings_.platform);
  // NVIDIA's runtime runs ldconfig.
  if (starter_ == Starter::docker) loader_folders_ = folders_in_loader_settings();
}

MountedImage::~MountedImage() { mounted_system = nullptr; }

// The other scripts there are Apptainer's own.
void MountedImage::read_environment_scripts() {
  Strings scripts;
  for (const char* pattern : {"10-docker*", "90-*", "91-*"})
    add_matches(scripts, "/.singularity.d/env", pattern);
  if (is_directory("/.singularity.d")) starter_ = Starter::apptainer;
  if (starter_ == Starter::docker) scripts.emplace_back("/etc/environment");  // enroot's.
  for (const std::string& script : scripts)
    apply_assignments(settings_.environment, read_text(script));
}

FileTree::Found MountedImage::find_node(const std::string& path, bool follows_last) const {
  return image_.tree.find(
      is_absolute(path) || path.empty() ? path : format("/{}/{}", {settings_.working_folder, path}),
      follows_last);
}

MountedSystem::Entry MountedImage::find(const std::string& path) const {
  using Type = ArchiveMember::Type;
  static const EmptyContent not_kept;
  const auto [node, real] = find_node(path);
  if (!node) return {};
  return {node->type == Type::file     ? FileType::file
          : node->type == Type::folder ? FileType::directory
                                       : FileType::other,
          real,
          node->size,
          node->is_executable,
          node->kept            ? node->kept->content.get()
          : node->place.empty() ? &not_kept
                                : nullptr,
          node->place};
}

std::string MountedImage::link_target(const std::string& path) const {
  const FileTree::Node* node = find_node(path, false).node;
  return node && node->type == ArchiveMember::Type::link ? node->place : "";
}

Strings MountedImage::names_in(const std::string& folder, string_view prefix) const {
  Strings names;
  const FileTree::Node* node = find_node(folder).node;
  if (!node) return names;
  for (auto child = node->children.lower_bound(prefix);
       child != node->children.end() && starts_with(child->first, prefix); ++child)
    names.push_back(child->first);
  return names;
}

std::optional<std::string> MountedImage::variable(const std::string& name) const {
  const Strings& all = settings_.environment;
  const auto found = std::find_if(all.rbegin(), all.rend(), [&name](const std::string& entry) {
    return until(entry, "=") == name;
  });
  return found == all.rend() ? std::nullopt : std::optional(std::string(after(*found, "=")));
}

std::string MountedImage::loader() const {
  for (const char* folder : {"/lib64", "/lib"}) {
    if (const Strings names = names_in(folder, "ld-"); !names.empty())
      return join_path(folder, names[0]);
  }
  return {};
}

std::optional<PythonEnvironment> MountedImage::python_environment() const {
  for (const char* name : {"python", "python3"}) {
    const std::string python = find_program(name);
    if (python.empty()) continue;
    const std::string prefix = prefix_of_program(python);
    std::optional<PythonEnvironment> environment = environment_of_this_user(
        is_file(join_path(prefix, "pyvenv.cfg")) ? prefix : prefix_of_program(real_path(python)));
    if (!environment) continue;
    environment->origin = "the image's python";
    Strings folders;
    for (const std::string& folder : split_paths(variable("PYTHONPATH").value_or("")))
      folders.push_back(real_path(folder));
    environment->folders.insert(environment->folders.begin(), folders.begin(), folders.end());
    return environment;
  }
  return {};
}

StartFacts MountedImage::start_facts() const {
  StartFacts facts{settings_.environment, settings_.platform, starter_, {}, {}};
  const std::vector<FoundLibrary> copies =
      LibraryLocator().copies("libcuda.so.1", LoadingFile("", nullptr));
  if (!copies.empty()) {
    const FoundLibrary& first = copies[0];
    const std::string through =
        first.through == "LD_LIBRARY_PATH" ? first.through
        : includes(folders_in_loader_settings(), real_path(parent_path(first.path)))
            ? "/etc/ld.so.conf"
            : "";
    if (!through.empty()) facts.compat = compat_driver_at(first.path, through);
    if (!through.empty() && contains(real_path(first.path), "/stubs/"))
      facts.stub = {first.path, through};
  }
  Strings offered;
  add_matches(offered, "/usr/local/cuda/compat", "libcuda.so.*");
  for (const std::string& library : offered) {
    if (!facts.compat) facts.compat = compat_driver_at(library, "");
  }
  return facts;
}

DeviceCode MountedImage::read_code(const std::string& path, Search search) {
  const auto* image = static_cast<const MountedImage*>(mounted_system);
  const FileTree::Node* node = image ? image->find_node(path).node : nullptr;
  const bool was_read =
      node && node->kept && node->kept->code && library_stem(file_name(path)) != "rocblas";
  return was_read ? *node->kept->code : read_device_code(path, search);
}

}  // namespace gpuprobe::images
