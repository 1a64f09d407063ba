// --html: one page that needs no network. It holds what --json prints, and a script of cli/page
// shows it.
#pragma once

#include "base/text.hpp"
#include "cli/module.hpp"

namespace gpuprobe::cli {

/// Throws Error where `path` is a file of another kind, as when the name was forgotten before an
/// input.
void expect_room_for_page(const std::string& path);

/// `command` is check, kernels or fleet. Throws Error.
void write_page(const std::string& path, string_view command, const Strings& inputs,
                string_view report_json);

}  // namespace gpuprobe::cli
