// What a configure decides.
#pragma once

#include "base/finding.hpp"
#include "build/module.hpp"
#include "gpu/target.hpp"

namespace gpuprobe::build {

/// The architectures of one language.
struct Choice {
  std::string value;  ///< For CMAKE_<LANG>_ARCHITECTURES; empty when there is nothing to set.
  /// What decided. Named targets may be joined by detected ones.
  enum class Source { none, own_list, named_targets, detection, fallback } source = Source::none;
  std::string origin;  ///< The same for people: "from GPUPROBE_TARGETS".
  Targets targets;     ///< What it is meant to serve.
  bool expands_word =
      false;  ///< The user's list is a word, such as `native`, that `value` spells out.
};

struct CudaChoice : Choice {
  ArchList list;          ///< `value`, with `all` and `all-major` spelled out.
  Strings reasons;        ///< One for each entry, unless the list is the user's own.
  ArchList compiled;      ///< `list`, with what the compiler's flags add.
  bool portable = false;  ///< It is meant for every GPU, later ones too.
  std::vector<Capability> portable_gpus;  ///< Those of today's that this means.
  bool replaces_cmakes_default = false;
  /// The user has these GPUs in mind. Neither the fallback nor an image's TORCH_CUDA_ARCH_LIST says
  /// that.
  bool is_users_choice = false;
};

struct HipChoice : Choice {
  GfxList list;
  bool wanted = false;  ///< The project uses HIP; ROCm does not just happen to be installed.
};

struct Answer {
  bool cuda_works = false;
  bool hip_works = false;
  bool software_suffices = true;  ///< The toolkit and the libraries meet the requirements.
  TargetSet named;                ///< The targets that the user named.
  /// The usable GPUs here, or in the smallest profile. Beside NVIDIA's, AMD's count only for HIP.
  int device_count = 0;
  CudaChoice cuda;
  HipChoice hip;
  Strings paths;  ///< The profiles and folders that it rests on.
  Findings findings;
};

}  // namespace gpuprobe::build
