#include "gpu/tables/releases.hpp"
#include "support.hpp"

namespace gpuprobe::test {

TEST_CASE("versions keep their parts and sort by number") {
  CHECK(Version::parse("12.10") > Version::parse("12.9"));
  CHECK(Version::parse("9") == Version::parse("9.0.0"));
  CHECK(format("<{}>", {Version::parse("535.54.03")}) == "<535.54.3>");
  for (const char* text : {"", "1.", ".1", "1..2", "1.2.3.4", "v1", "-1", "99999999999"})
    CHECK_FALSE(Version::parse(text));
  CHECK(Version() < Version{0, 0});
}

TEST_CASE("libraries' and drivers' numbers become versions") {
  CHECK(library_version_from_number(8907).str() == "8.9.7");
  CHECK(library_version_from_number(90100).str() == "9.1.0");
  CHECK(library_version_from_number(22809).str() == "2.28.9");
  CHECK(cuda_of_driver("535.54.03").str() == "12.2");
  CHECK(cuda_of_driver("591.86").str() == "13.1");
  CHECK_FALSE(cuda_of_driver("390.157"));
}

TEST_CASE("sizes") {
  CHECK(parse_size("16GiB") == Number(16LL << 30));
  CHECK(parse_size("1.5 g") == Number(3LL << 29));
  CHECK(parse_size("24 GB") == Number(24000000000));
  for (const char* text : {"", "GiB", "-1G", "1X", "99999999999999999999", "9999999999T"})
    CHECK_FALSE(parse_size(text));
}

TEST_CASE("foreign text cannot steer a terminal") {
  CHECK(printable("a\033[2Jb\n\xff\xc2\x9b é") == "a?[2Jb??? é");
}

}  // namespace gpuprobe::test
