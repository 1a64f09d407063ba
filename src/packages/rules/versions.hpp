// Versions and specifiers of packages, by PEP 440. conda's mostly have the same form.
#pragma once

#include "base/text.hpp"
#include "packages/module.hpp"

namespace gpuprobe::packages {

/// Whether an installed `version` meets a `specifier` such as ">=9.3,<10". It may be a pre-release.
bool satisfies(string_view version, string_view specifier);

/// The oldest version that `specifier` allows. Unknown when it has no lower bound.
Version lowest_allowed(string_view specifier);

}  // namespace gpuprobe::packages
