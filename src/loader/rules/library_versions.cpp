#include "loader/rules/library_versions.hpp"

#include <algorithm>

#include <utility>
#include "gpu/tables/architectures.hpp"
#include "gpu/tables/releases.hpp"

namespace gpuprobe::loader {

Findings check_cudnn_support(const Version& cudnn, const Gpus& gpus) {
  const Version release{cudnn.major, cudnn.minor};
  Strings dropped;
  Strings too_new;
  Version last;
  Version first;
  for (const Gpu& gpu : distinct(gpus)) {
    if (!cudnn || !gpu.arch.is_nvidia()) continue;
    const Version own_last = last_cudnn_for(gpu.arch.capability());
    const Version own_first = first_cudnn_for(gpu.arch.capability());
    if (own_last && release > own_last) {
      append_once(dropped, gpu_label(gpu));
      last = last ? std::min(last, own_last) : own_last;
    } else if (release < own_first) {
      append_once(too_new, gpu_label(gpu));
      first = std::max(first, own_first);
    }
  }
  Findings findings;
  if (!dropped.empty()) {
    add(findings, Severity::error, Code::cudnn_unsupported_gpu,
        format("cuDNN {} does not run on {}", {cudnn, list_text(dropped, 4)}),
        format("Use cuDNN {}, the last that does.", {last}));
  }
  if (!too_new.empty()) {
    add(findings, Code::cudnn_unsupported_gpu,
        format("cuDNN {} is older than {}, so its kernels may be slow there, or fail",
               {cudnn, list_text(too_new, 4)}),
        format("Use cuDNN {} or newer.", {first}));
  }
  return findings;
}

Findings check_tensorrt_support(const Version& tensorrt, const Gpus& gpus) {
  // From TensorRT's release notes.
  const auto range_for = [](Capability gpu) -> std::pair<Version, Version> {
    if (gpu < sm(50)) return {{}, {8, 5}};
    if (gpu < sm(70)) return {{}, {8, 6}};
    if (gpu < sm(75)) return {{}, {10, 4}};
    return {gpu >= sm(100) ? Version{10, 8} : gpu >= sm(89) ? Version{8, 5} : Version(), {}};
  };
  const Version release{tensorrt.major, tensorrt.minor};
  Findings findings;
  for (const Gpu& gpu : tensorrt ? distinct(nvidia_only(gpus)) : Gpus()) {
    const auto [first, last] = range_for(gpu.arch.capability());
    if (release >= first && (!last || release <= last)) continue;
    add(findings, Severity::warning, Code::library_mismatch,
        format("TensorRT {} cannot build engines for {}", {tensorrt, gpu_label(gpu)}),
        last ? format("Use TensorRT {}, the last that can.", {last})
             : format("Use TensorRT {} or newer.", {first}));
  }
  return findings;
}

Findings check_nccl_support(const Version& toolkit, const Gpus& gpus) {
  Findings findings;
  for (const Gpu& gpu : toolkit.minor >= 0 ? distinct(nvidia_only(gpus)) : Gpus()) {
    // Machine code serves the whole of its major version.
    const Architecture* known = find_architecture({gpu.arch.capability().major, 0});
    if (known && toolkit < known->first_toolkit)
      add(findings, Severity::warning, Code::library_mismatch,
          format("NCCL was built with CUDA {}, which has no machine code for {}",
                 {toolkit, gpu_label(gpu)}),
          format("Use an NCCL that was built with CUDA {} or newer.", {known->first_toolkit}));
  }
  return findings;
}

Findings check_loaded_library(const LibraryKind& kind, const LoadedLibrary& loaded,
                              const Version& built_with) {
  Findings findings;
  const Version& found = loaded.library.version;
  if (found && (found.major != built_with.major || found.minor < built_with.minor)) {
    add(findings, is_cudnn(kind) ? Code::cudnn_mismatch : Code::library_mismatch,
        format("the headers are {} {}, but the loader finds {} in {}",
               {kind.title, built_with, found, loaded.library.path}),
        format("Put {} {}.{} or a later {}.x first on the library path, or build against {}.",
               {kind.title, built_with.major, built_with.minor, built_with.major, found}));
  }
  add_all(findings, loaded.faults);
  return findings;
}

}  // namespace gpuprobe::loader
