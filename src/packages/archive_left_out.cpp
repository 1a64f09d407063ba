// Stands in for archive.cpp in a build without libarchive.
#include "packages/archive.hpp"

namespace gpuprobe::packages {
namespace {

[[noreturn]] void lack_libarchive() { throw Damage{"this gpuprobe was built without libarchive"}; }

}  // namespace

std::unique_ptr<ByteStream> decompressed(PeekedStream& /*source*/) { lack_libarchive(); }

struct ArchiveReader::State {};

ArchiveReader::ArchiveReader(const std::string& /*path*/) { lack_libarchive(); }
ArchiveReader::ArchiveReader(ByteStream& /*tar*/) { lack_libarchive(); }
ArchiveReader::~ArchiveReader() = default;
// NOLINTNEXTLINE(readability-convert-member-functions-to-static): no reader is ever made.
std::optional<ArchiveMember> ArchiveReader::next_member() { return {}; }
string_view ArchiveReader::next() { return {}; }

}  // namespace gpuprobe::packages
