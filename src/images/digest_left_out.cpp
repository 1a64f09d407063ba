// Stands in for digest.cpp in a build without OpenSSL.
#include "images/digest.hpp"

namespace gpuprobe::images {

struct DigestStream::State {};

DigestStream::DigestStream(ByteStream& /*source*/) {
  throw Damage{"this gpuprobe was built without OpenSSL, which verifies an image's digests"};
}
DigestStream::~DigestStream() = default;
string_view DigestStream::next() { return {}; }
// NOLINTNEXTLINE(readability-convert-member-functions-to-static): no stream is ever made.
std::string DigestStream::finish() { return {}; }

}  // namespace gpuprobe::images
