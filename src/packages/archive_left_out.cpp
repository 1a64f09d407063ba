// Stands in for archive.cpp in a build without libarchive.
#include "loader/bytes.hpp"
#include "packages/archive.hpp"

namespace gpuprobe::packages {

struct ArchiveReader::State {};

ArchiveReader::ArchiveReader(const std::string& /*path*/) {
  throw Damage{"this gpuprobe was built without libarchive"};
}
ArchiveReader::~ArchiveReader() = default;
// NOLINTBEGIN(readability-convert-member-functions-to-static): no reader is ever made.
std::optional<std::string> ArchiveReader::next() { return {}; }
std::string ArchiveReader::read(std::size_t /*limit*/) { return {}; }
// NOLINTEND(readability-convert-member-functions-to-static)

}  // namespace gpuprobe::packages
