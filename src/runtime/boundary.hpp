// Where the public API meets the code behind it.
#pragma once

#include <gpuprobe/gpuprobe.hpp>

#include "model/finding.hpp"
#include "model/timeout.hpp"

namespace gpuprobe::detail {

/// Throws Error for a bad timeout.
Isolation isolation_of(const Options& options);

/// Has `fill` make a result, and turns an Error into its finding.
template <class Value, class Fill>
Value make_result(Fill fill) {
  Value result;
  try {
    fill(result);
  } catch (const Error& error) {
    result = Value();
    add(result.findings, error.finding());
  }
  return result;
}

}  // namespace gpuprobe::detail
