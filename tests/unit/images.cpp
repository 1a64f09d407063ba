#include "gpu/rules/image_requirements.hpp"
#include "gpu/tables/releases.hpp"
#include "images/rules/shell_text.hpp"
#include "images/sif.hpp"
#include "support.hpp"

namespace gpuprobe::test {

TEST_CASE("what NVIDIA's runtime makes of an image's requirements") {
  Gpu gpu(sm(86), "NVIDIA GeForce RTX 3090");
  gpu.driver = {"535.183.01", cuda_of_driver("535.183.01"), {}};
  const struct {
    Strings environment;
    bool starts;
  } rows[] = {
      {{"NVIDIA_REQUIRE_CUDA=cuda>=12.2"}, true},
      {{"NVIDIA_REQUIRE_CUDA=cuda>=12.10"}, false},
      {{"NVIDIA_REQUIRE_CUDA=cuda>=13  BRAND=GeForce,driver>=535,,driver<536"}, true},
      {{"NVIDIA_REQUIRE_CUDA=cuda>=13 brand=tesla,driver>=535"}, false},
      {{"NVIDIA_REQUIRE_DRIVER=driver<=535"}, false},
      {{"NVIDIA_REQUIRE_ARCH=arch=8.6.0", "NVIDIA_REQUIRE_BRAND=brand!=tesla"}, true},
      {{"NVIDIA_REQUIRE_A=arch>8", "NVIDIA_REQUIRE_B=arch<8"}, false},
      {{"NVIDIA_REQUIRE_CUDA=cuda>=12 nonsense"}, true},
      {{"NVIDIA_REQUIRE_CUDA=nonsense cuda>=12"}, false},
      {{"NVIDIA_REQUIRE_JETPACK=csv-mounts=all"}, true},
      {{"CUDA_VERSION=12.4.1"}, false},
      {{"CUDA_VERSION=12.4.1", "NVIDIA_REQUIRE_CUDA=cuda>=12"}, true},
      {{"CUDA_VERSION=12.4.1", "NVIDIA_DISABLE_REQUIRE=true"}, true},
      {{"CUDA_VERSION=12.4.1", "NVIDIA_DISABLE_REQUIRES=true"}, false},
  };
  for (const auto& row : rows)
    CHECK_MESSAGE(find_refusal(row.environment, gpu).has_value() != row.starts,
                  row.environment.back());
}

TEST_CASE("the brand in a GPU's name") {
  const auto brand = [](const char* name) { return brand_of(Gpu(sm(89), name)); };
  CHECK(brand("RTX 4090") == "geforce");
  CHECK(brand("NVIDIA RTX 5880 Ada Generation") == "nvidiartx");
  CHECK(brand("NVIDIA TITAN RTX") == "titan");
  CHECK(brand("Tesla T4") == "nvidia");
  CHECK(brand("Tesla V100-SXM2-16GB") == "tesla");
  CHECK(brand("").empty());
}

TEST_CASE("the assignments in Apptainer's scripts") {
  Strings environment;
  images::apply_assignments(environment, R"sh(#!/bin/sh
export A="${A:-"cuda>=13 brand=x"}"
  export B='$A' # a comment
C=/x:$A/${NONE}${NONE:+:$NONE}${B:+!}
export D="$(hostname)"
B="a \"b\" c"
)sh");
  CHECK(join(environment, "|") == "A=cuda>=13 brand=x|C=/x:cuda>=13 brand=x/!|B=a \"b\" c");
}

TEST_CASE("the statements of a script, and which are sure to run") {
  Strings found;
  for (const images::ShellStatement& statement : images::shell_statements(R"sh(#!/bin/sh
A="x; y" B=$(cd "$(dirname "$0")" && pwd) # it's a comment
if [ -f a ]; then . a; else b \
  c; fi
cat << 'END'
don't
END
stop() { kill $#; }
case $1 in a|b) one;; esac
two && three; exec "$@")sh"))
    found.push_back((statement.is_conditional ? "?" : "") + join(statement.words, ","));
  CHECK(join(found, "\n") == R"sh(A="x; y",B=$(cd "$(dirname "$0")" && pwd)
?[,-f,a,]
?.,a
?b,c
cat,<<,'END'
?kill,$#
?$1,in,a
?one
two
?three
exec,"$@")sh");
}

}  // namespace gpuprobe::test
