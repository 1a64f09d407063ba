// Assessments as findings: one for each cause, with the files and GPUs that share it.
#pragma once

#include "binary/rules/occasion.hpp"

namespace gpuprobe::binary {

/// There is an assessment for each of `hosts`. Gaps that are meant get no finding.
Findings explain(const std::vector<Assessment>& assessments, const Hosts& hosts,
                 const Occasion& occasion);

/// The code of the finding that a cause gets, as in "no-kernel-image".
std::string code_of(const Cause& cause, const Host& host);

/// `hollow-kernel`, for files and their kernels on one GPU each.
Finding explain_hollow_kernels(const Strings& files, const std::vector<KernelsOnGpu>& on_gpus);

}  // namespace gpuprobe::binary
