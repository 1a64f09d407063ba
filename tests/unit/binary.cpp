// Malformed input, built by hand. Real compilers' output is in tests/cli.
#include "binary/compression.hpp"
#include "binary/fatbin.hpp"
#include "binary/reader.hpp"
#include "support.hpp"

namespace gpuprobe::test {
namespace {

void put(std::string& bytes, std::size_t offset, std::uint64_t value, std::size_t width) {
  for (std::size_t i = 0; i < width; ++i) bytes[offset + i] = static_cast<char>(value >> 8 * i);
}

std::string fatbin(unsigned kind, unsigned capability, std::uint64_t flags = 0) {
  std::string bytes(fatbin_signature);
  bytes.resize(16 + 64 + 256, 'x');
  bytes.replace(8, 72, 72, '\0');
  put(bytes, 8, 64 + 256, 8);
  put(bytes, 16, 0x01010000U | kind, 4);
  put(bytes, 16 + 4, 64, 4);
  put(bytes, 16 + 8, 256, 8);
  put(bytes, 16 + 0x1c, capability, 4);
  put(bytes, 16 + 0x28, flags, 8);
  return bytes;
}

DeviceCode code_in(const std::string& bytes) {
  ByteSource source(bytes);
  return read_device_code(Bytes(source), "", Search::everywhere);
}

}  // namespace

TEST_CASE("fat binaries follow one another, with or without padding") {
  const DeviceCode code = code_in(fatbin(2, 90, 0x100000) + std::string(56, '\0') +
                                  fatbin(1, 100, 0x200000) + fatbin(1, 100, 0x200000));
  CHECK(code.damage.empty());
  CHECK(join(object_names(code), " ") == "sm_90a compute_100f");
  CHECK(code.fat_binaries.at(1).count == 2);
}

TEST_CASE("a fat binary that is cut anywhere is damaged") {
  const std::string whole = fatbin(2, 90);
  for (std::size_t size = 4; size < whole.size(); ++size)
    CHECK_FALSE(code_in(whole.substr(0, size)).damage.empty());
}

TEST_CASE("sizes that wrap around or stand still are damage") {
  for (const std::size_t offset : {8U, 16U + 4, 16U + 8}) {
    std::string bytes = fatbin(2, 90);
    put(bytes, offset, UINT64_MAX - 15, offset == 20 ? 4 : 8);
    CHECK_FALSE(code_in(bytes).damage.empty());
  }
  std::string still = fatbin(2, 90);
  put(still, 16 + 4, 0, 4);
  put(still, 16 + 8, 0, 8);
  CHECK_FALSE(code_in(still).damage.empty());
}

TEST_CASE("an entry of an unknown kind is kept as such") {
  CHECK(join(object_names(code_in(fatbin(64, 90))), " ") == "unknown_90");
}

TEST_CASE("LZ4 blocks") {
  const std::string block(
      "\x2f"
      "ab"
      "\x02\x00\x01"
      "\x10"
      "c",
      8);
  CHECK(decompress_lz4_block(block, 23).view() ==
        "ababababababababababab"
        "c");
  for (std::size_t size = 0; size < block.size(); ++size)
    CHECK(decompress_lz4_block(block.substr(0, size), 23).view().empty());
}

TEST_CASE("foreign files are not recognised") {
  for (const char* text :
       {"", "MZ is how this text starts, and it goes on for more than sixty-four bytes.",
        "#!/bin/sh\n"})
    CHECK_FALSE(code_in(text).recognised);
}

}  // namespace gpuprobe::test
