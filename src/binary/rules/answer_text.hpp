// An assessment in one line.
#pragma once

#include "binary/rules/assessment.hpp"

namespace gpuprobe::binary {

/// "build/app", "torch 2.16.0" for a package's core, or "_fa2.so of vllm 0.36.0".
std::string subject_of(const Cause& cause);

/// The file or package that a cause lies in. Empty when it lies in the host.
std::string part_name(const Cause& cause);

/// A cause in a few words: "torch 2.16.0 needs 7.5 or newer".
std::string brief_reason(const Cause& cause, const Host& host);

/// The same for the causes that decide the verdict. Empty for a yes.
std::string brief_reason(const Assessment& assessment, const Host& host);

/// The files in which a gap is meant, each once. None for a no.
Strings left_out_parts(const Assessment& assessment);

/// What a yes leaves out: "_fa3.so and some kernels of _C.so". Empty when that is nothing.
std::string left_out_text(const Assessment& assessment);

/// "yes", "yes, without ...", "partly: ...", "no, ..." or "cannot tell, ...".
std::string answer_text(const Assessment& assessment, const Host& host);

}  // namespace gpuprobe::binary
