// Where the public API meets the code behind it.
#pragma once

#include <gpuprobe/gpuprobe.hpp>

#include "base/finding.hpp"
#include "base/os/cancellation.hpp"
#include "base/timeout.hpp"
#include "startup/module.hpp"

namespace gpuprobe::startup {

/// A warning for a GPUPROBE_TIMEOUT that is no time. A slip there must not cost a program its GPU.
std::optional<Finding> explain_bad_timeout();
/// Throws Error for a bad timeout in `options`.
Isolation isolation_of(const Options& options);

/// Has `fill` make a result, and turns an Error into its finding.
template <class Value, class Fill>
Value make_result(Fill fill) {
  const DeferredCancellation deferred;
  Value result;
  try {
    fill(result);
    add(result.findings, explain_bad_timeout());
  } catch (const Error& error) {
    result = Value();
    add(result.findings, error.finding());
  }
  return result;
}

}  // namespace gpuprobe::startup
