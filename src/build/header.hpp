#pragma once

#include "build/configure.hpp"

namespace gpuprobe::build {

/// Fills in templates/gpu_config.h.in. Every value is a number or made of checked words, so no
/// foreign text reaches the header.
std::string config_header(string_view header_template, const Configuration& configuration);

}  // namespace gpuprobe::build
