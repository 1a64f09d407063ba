// Whether an interpreter takes a wheel, by the wheel's tags.
#pragma once

#include "base/text.hpp"
#include "packages/module.hpp"

namespace gpuprobe::packages {

struct WheelTaker {
  std::string abi;        ///< "cp312" or "cp313t". Empty when it is unknown, and then any will do.
  std::string system;     ///< "linux" or "win".
  std::string processor;  ///< "x86_64".
};

/// `tag` is as in "cp312-abi3-manylinux_2_28_x86_64". The loader judges the release of glibc.
bool takes_tag(const WheelTaker& taker, string_view tag);

}  // namespace gpuprobe::packages
