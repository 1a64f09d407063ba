// The texts in which pip and conda describe a package.
#pragma once

#include "packages/package.hpp"

namespace gpuprobe::packages {

/// A wheel's METADATA. Dependencies for other systems than `system` ("linux" or "windows") are left
/// out.
void read_wheel_metadata(Package& package, string_view text, string_view system);
/// A wheel's WHEEL.
void read_wheel_tags(Package& package, string_view text);
/// The requires.txt of a folder NAME.egg-info, whose PKG-INFO reads as METADATA does.
void read_egg_requirements(Package& package, string_view text);
/// A wheel's RECORD. The package has its root already.
void read_wheel_record(Package& package, string_view text);
/// A file of conda-meta, or a conda archive's index.json. False when it is no JSON.
bool read_conda_record(Package& package, string_view text);

/// The files, below a package's root, in which it says how it was built.
inline constexpr const char* torch_version_file = "torch/version.py";
inline constexpr const char* torch_builds_file = "torch/cuda/__init__.py";
inline constexpr const char* triton_compiler_file = "triton/backends/nvidia/compiler.py";
void read_torch_version(Package& package, string_view text);
/// The table PYTORCH_RELEASES_CODE_CC, for a processor such as "x86_64".
void read_torch_builds(Package& package, string_view text, string_view processor);
void read_triton_compiler(Package& package, string_view text);

}  // namespace gpuprobe::packages
