#include "support.hpp"
#include "toolchain/command_line.hpp"
#include "toolchain/rules/compiler_faults.hpp"

namespace gpuprobe::test {

TEST_CASE("the first error in a compiler's output") {
  CHECK(first_error("In file included from /opt/error/a.h:1:\nb.h:3: error: no such type\nb.h:4: "
                    "error: more") == "b.h:3: error: no such type");
  CHECK(first_error("nvcc warning : old\nnvcc fatal   : Unsupported gpu architecture") ==
        "nvcc fatal   : Unsupported gpu architecture");
  CHECK(first_error("Killed") == "Killed");
  CHECK_HAS(first_error(""), "without a message");
}

TEST_CASE("the trial decides, and a version only explains its failure") {
  CudaToolchain toolchain;
  toolchain.compiler = nvcc("12.4");
  toolchain.host = {"gcc", "/bin/gcc", "GCC", 15, 13, "host_config.h", "x86_64-linux-gnu"};
  toolchain.trial.result = Trial::Result::passed;
  CHECK(judge_cuda_toolchain({}, {}, toolchain).works);
  CHECK(judge_cuda_toolchain({}, {}, toolchain).of_host_compiler.empty());

  toolchain.trial = {Trial::Result::did_not_compile, "nvcc",
                     "x.h:1: error: #error unsupported GNU version"};
  CHECK_FALSE(judge_cuda_toolchain({}, {}, toolchain).works);
  CHECK(codes(judge_cuda_toolchain({}, {}, toolchain).of_host_compiler) ==
        "warning:host-compiler-too-new");

  toolchain.trial.output = "sh: 1: cicc: not found";
  CHECK(codes(judge_cuda_toolchain({}, {}, toolchain).of_toolkit) == "warning:compiler-broken");
}

TEST_CASE("the files in preprocessed text") {
  CHECK(
      join(files_in_line_markers("# 1 \"/a \\\"b\\\".cu\"\n# 1 \"<built-in>\"\nint a;\n# 2 "
                                 "\"/\\303\\251.h\" 1 3\n#pragma x \"y\"\n#line 3 \"C:\\\\101.h\"\n"
                                 "#define A \"z\"\n# 9 \"/\\303\\251.h\" 2\n"),
           "|") == "/\xc3\xa9.h|/a \"b\".cu|C:\\101.h");
}

}  // namespace gpuprobe::test
