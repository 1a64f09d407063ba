// What a library's file says about itself, without being loaded.
#pragma once

#include "base/text.hpp"
#include "toolchain/module.hpp"

namespace gpuprobe::toolchain {

struct LibraryFile {
  std::string processor;  ///< "x86_64". Empty when it does not say.
  Version toolkit;        ///< That it was built with, from its banner or from what it links.
};

LibraryFile describe_library_file(const std::string& path);

}  // namespace gpuprobe::toolchain
