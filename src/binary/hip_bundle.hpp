// Clang's offload bundles, which hold HIP's code objects.
#pragma once

#include "binary/fat_binary_set.hpp"
#include "binary/wrappers.hpp"
#include "loader/bytes.hpp"

namespace gpuprobe::binary {

inline constexpr string_view bundle_signature = "__CLANG_OFFLOAD_BUNDLE__";

bool is_hip_bundle(const Bytes& bytes);
/// Reads a range that holds nothing but bundles and padding.
void read_hip_bundles(const Section& section, const Wrappers& wrappers, FatBinarySet& found);
/// Adds the code object for an id such as "hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-", unless it is
/// the host's.
void add_hip_object(FatBinary& fat_binary, string_view id);
/// Code whose targets cannot be read. `name` stands in their place in a listing.
FatBinary opaque_hip_fat_binary(const char* name);
/// A code object on its own.
FatBinary read_hip_code_object(const Bytes& file);

}  // namespace gpuprobe::binary
