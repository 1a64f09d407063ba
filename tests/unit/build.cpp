#include "gpu/build.hpp"
#include "base/timeout.hpp"
#include "support.hpp"

namespace gpuprobe::test {

TEST_CASE("the text of a build reads back as it was written") {
  const char* text =
      "architectures=80-real;90 hip=gfx90a cuda=13.0 cudnn=9.1.0 has=avx2 COMPUTE_CAPABILITY=8.0 "
      "DRIVER=550 MEMORY=1024 DEVICE_COUNT=2 FEATURES=bf16,tma";
  const Build build = Build::parse(format("{} from_the_future=1", {text}));
  CHECK(build_text(build) == text);
  CHECK(build.requirements.device_count == Number(2));
}

TEST_CASE("timeouts") {
  CHECK(parse_timeout("") == 30);
  CHECK(parse_timeout("2.5") == 2.5);
  for (const char* text : {"0", "-1", "soon", "1e9", "86401", "1.2345x"})
    CHECK_HAS(refusal([text] { parse_timeout(text); }), "bad-input");
}

}  // namespace gpuprobe::test
