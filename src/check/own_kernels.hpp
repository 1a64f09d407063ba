#pragma once

#include <functional>
#include "binary/rules/software.hpp"
#include "check/module.hpp"

namespace gpuprobe::check {

/// Notes which kernels are hollow on `hosts`, if the file is the user's own. It is read at `path`.
/// Says why, if not all kernels can be read. `keep_alive` is called meanwhile.
std::optional<Finding> look_at_own_kernels(CodeFile& file, const std::string& path,
                                           const Hosts& hosts,
                                           const std::function<void()>& keep_alive);

}  // namespace gpuprobe::check
