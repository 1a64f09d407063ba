// Single code objects: NVIDIA's machine code and PTX.
#pragma once

#include "binary/device_code.hpp"
#include "loader/bytes.hpp"

namespace gpuprobe::binary {

/// Describes a cubin that is not compressed.
CodeObject read_cubin(const Bytes& cubin);
/// Whether a code object has a function or a device variable, or is nothing that we know.
bool cubin_has_content(string_view cubin);
bool ptx_has_content(string_view ptx);

/// PTX text from its next word on.
string_view without_leading_comments(string_view text);
/// False when the file is not PTX.
bool read_ptx(const Bytes& file, CodeObject& object);

}  // namespace gpuprobe::binary
