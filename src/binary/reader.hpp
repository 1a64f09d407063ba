#pragma once

#include "binary/device_code.hpp"
#include "loader/bytes.hpp"

namespace gpuprobe::binary {

enum class Search {
  headers,     ///< Only the sections that compilers put GPU code in. Reads little.
  everywhere,  ///< Data too, for code that a program loads by itself, where a verdict may need it.
  exhaustive,  ///< Also the data of NVIDIA's libraries, to list all that they hold.
};

/// Reads an executable, library, object, archive, fat binary, bundle or single code object, without
/// loading it. A thin archive's members are looked for in `folder`, unless that is empty.
DeviceCode read_device_code(const Bytes& file, const std::string& folder, Search search);
/// Throws Error when the file does not open.
DeviceCode read_device_code(const std::string& path, Search search);

}  // namespace gpuprobe::binary
