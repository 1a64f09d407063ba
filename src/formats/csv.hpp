#pragma once

#include "base/text.hpp"
#include "formats/module.hpp"

namespace gpuprobe::formats {

/// The cells of one line, by RFC 4180: quotes keep a delimiter within a cell, and two quotes stand
/// for one. Spaces around a cell are dropped. Empty when a quote is not closed.
std::optional<Strings> split_csv_row(string_view line, char delimiter);

}  // namespace gpuprobe::formats
