#pragma once

#include "machine/reports.hpp"

namespace gpuprobe::machine {

/// Reads files and variables only. Device nodes are tried when `cuda` shows a fault.
Evidence gather_evidence(const SourceReport& cuda);

}  // namespace gpuprobe::machine
