// The whole machine, from every source that the runtime library has.
#pragma once

#include "machine/sources.hpp"
#include "setup/module.hpp"
#include "toolchain/compiler.hpp"
#include "toolchain/request.hpp"

namespace gpuprobe::setup {

/// DirectX is slow, and exists on Windows and WSL only.
enum class DirectX {
  skip,
  as_last_resort,  ///< Only when there is neither an NVIDIA card nor a usable GPU.
  ask,
};

/// For a question about `api`. An empty one means the machine's own, which may be DirectML.
DirectX directx_for(string_view api, bool wanted = false);

/// The GPUs, the driver, and why any GPU cannot be used. At Depth::thorough, every vendor's cards.
Machine survey_devices(Depth depth, DirectX directx, const Isolation& isolation);

/// Adds the host name, the toolkit, the libraries and the CPU. Returns the findings about the
/// libraries.
Findings describe_software(Machine& machine, const Compiler& compiler,
                           const LibraryRequest& request, const Isolation& isolation);
/// The same for a listing: it starts no compiler if it can help it, and loads no library.
void describe_software_from_files(Machine& machine);

}  // namespace gpuprobe::setup
