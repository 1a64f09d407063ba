// What follows the options in each command's --help. A test runs each example, and looks for each
// line in the man page.
#pragma once

#include "base/text.hpp"
#include "cli/module.hpp"

namespace gpuprobe::cli {

struct HelpText {
  string_view command;
  const char* text;
};

inline constexpr HelpText help_texts[] = {
    {"", R"(
Examples:
    gpuprobe
    gpuprobe --json > node.json
    gpuprobe doctor
    gpuprobe --query-gpu=name,memory.used --format=csv

Exit status: 0 for yes or a finished report, 1 for no, 2 for bad input,
3 for cannot tell.
Each command has its own --help.
)"},
    {"arch", R"(
Examples:
    gpuprobe arch --targets "A100;RTX 4090"
    gpuprobe arch --format torch
    gpuprobe arch --targets ./fleet --explain
)"},
    {"header", R"(
Examples:
    gpuprobe header --targets portable --require FEATURES=bf16 -o gpu_config.h
)"},
    {"check", R"(
Verdicts:
    runs         Each part has machine code for the GPU, or is meant for others.
    jit          The same, once the driver has compiled some PTX.
    no-gpu-code  There is nothing to run.
    partial      Some code cannot work, and that is not meant. Status 3.
    unknown      Something that decides could not be read or asked. Status 3.
    fails        It does not run. Status 1.

Examples:
    gpuprobe check build/app
    gpuprobe check .venv --targets "V100;H100" --driver 535
    gpuprobe check dist --require-gpu-code
)"},
    {"kernels", R"(
States:
    runs         The GPU has machine code for the kernel.
    jit          The driver compiles it from PTX.
    absent       The code that this GPU takes does not have the kernel.
    empty        It has no effect.
    trap         It always ends in a trap or a failed assertion.
    unknown      It cannot be judged, as when it was compiled with -G.

With --targets it ends with the answer and the status of `gpuprobe check`.

Examples:
    gpuprobe kernels build/app --targets "A100;H100"
    gpuprobe kernels build/app --size
    gpuprobe kernels build/app --json > baseline.json
    gpuprobe kernels build/app --baseline baseline.json
)"},
    {"doctor", R"(
Examples:
    gpuprobe doctor
    gpuprobe doctor torch --env .venv --import
)"},
    {"count", R"(
Examples:
    gpuprobe count --api cuda
)"},
    {"features", R"(
Examples:
    gpuprobe features cudnn bf16
)"},
    {"fleet", R"(
Examples:
    gpuprobe fleet ./fleet
)"},
    {"test", R"(
Examples:
    gpuprobe test
)"},
    {"select", R"(
Examples:
    gpuprobe select --order load --min-free 8GiB
    gpuprobe select --require FEATURES=bf16 --runs build/app --format env
)"},
    {"ps", R"(
Examples:
    gpuprobe ps
)"},
    {"run", R"(
Examples:
    gpuprobe run --require-gpu -- python3 train.py
)"},
    {"watch", R"(
Examples:
    gpuprobe watch --interval 0.5 --count 2
)"},
};

}  // namespace gpuprobe::cli
