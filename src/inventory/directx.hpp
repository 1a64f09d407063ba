// DirectML's adapters, through DXGI and DXCore on Windows and through DXCore on WSL.
#pragma once

#include "base/isolation.hpp"
#include "gpu/device.hpp"
#include "inventory/module.hpp"

namespace gpuprobe::inventory {

/// Tries to make a D3D12 and a DirectML device on each adapter, which takes a while. Empty on
/// systems without DirectX.
Devices read_directx_adapters(const Isolation& isolation, Findings& findings);

}  // namespace gpuprobe::inventory
