#include "base/records.hpp"
#include "build/fact_records.hpp"
#include "support.hpp"

namespace gpuprobe::test {

TEST_CASE("records carry any bytes, and a cut one is not taken") {
  const std::string value("a\n3 \0b", 6);
  const std::string encoded = encode_record("key", value);
  string_view rest = encoded;
  Record record;
  REQUIRE(take_record(rest, record));
  CHECK(record.value == value);
  for (std::size_t size = 0; size < encoded.size(); ++size) {
    rest = string_view(encoded).substr(0, size);
    CHECK_FALSE(take_record(rest, record));
  }
}

TEST_CASE("facts come back as they were written, and no cut text passes for them") {
  CudaToolchain toolchain;
  toolchain.compiler = nvcc("12.9");
  toolchain.compiler.default_capability = sm(52);
  toolchain.trial = {Trial::Result::did_not_link, "nvcc a.cu", "line 1\nline 2"};
  const std::string text = encode(toolchain);
  const CudaToolchain read = decode<CudaToolchain>(text).value();
  CHECK(cmake_text(read.compiler.supported) == cmake_text(toolchain.compiler.supported));
  CHECK(read.compiler.default_capability == sm(52));
  CHECK(read.trial.output == toolchain.trial.output);
  CHECK(encode(read) == text);
  for (std::size_t size = 0; size < text.size(); ++size)
    CHECK_FALSE(decode<CudaToolchain>(text.substr(0, size)));
}

}  // namespace gpuprobe::test
