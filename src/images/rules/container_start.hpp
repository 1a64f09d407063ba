// Whether a container starts on a machine, and which driver it then gets.
#pragma once

#include "binary/rules/software.hpp"
#include "images/module.hpp"

namespace gpuprobe::images {

/// How its containers are taken to get their GPUs.
enum class Starter { docker, apptainer };

/// The user-space half of a driver, which an image may bring as cuda-compat.
struct CompatDriver {
  std::string path;
  std::string through;  ///< What of the image's own puts it before the host's. May be empty.
  Driver driver;
  std::vector<int>
      branches;  ///< Of the kernel drivers that it accepts. Empty when it does not say.
  bool has_ptx_compiler = true;
};

struct StartFacts {
  Strings environment;
  std::string platform;
  Starter starter = Starter::docker;
  std::optional<CompatDriver> compat;
  /// A stub of libcuda.so.1 that the loader finds.
  struct Stub {
    std::string path;
    std::string through;
  } stub;
};

struct ContainerStart {
  Hosts hosts;  ///< As a program in the container finds them.
  std::vector<Fault> faults;
  Findings remarks;
};

ContainerStart start_container(const StartFacts& image, const Hosts& hosts);

/// "docker run --gpus" or "apptainer --nv".
const char* starter_name(Starter starter);

}  // namespace gpuprobe::images
