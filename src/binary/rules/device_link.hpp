// Separable compilation: what a device link keeps, and what the driver makes of its result.
#pragma once

#include "binary/device_code.hpp"
#include "gpu/rules/coverage.hpp"

namespace gpuprobe::binary {

struct DeviceLink {
  const CodeObject* taken = nullptr;  ///< From its result. Without one, the inputs are linked anew.
  Coverage coverage;                  ///< Of that code object.
};

/// The file's links on one GPU; only those that differ in what they keep, and at least one.
std::vector<DeviceLink> links_on(const DeviceCode& code, const Host& host);

/// A link drops, with a mere warning, each input that has no code for its result's architecture.
bool link_keeps(const FatBinary& input, const CodeObject& result);

}  // namespace gpuprobe::binary
