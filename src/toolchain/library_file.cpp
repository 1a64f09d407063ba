#include "toolchain/library_file.hpp"

#include <algorithm>
#include "base/finding.hpp"
#include "base/os/file.hpp"
#include "gpu/tables/nvidia_libraries.hpp"
#include "loader/elf.hpp"

namespace gpuprobe::toolchain {
namespace {

// "NCCL version 2.28.9+cuda13.0".
Version toolkit_in_nccls_banner(const Bytes& file) {
  const Sections sections = elf_sections(file);
  const Section* texts = find_section(sections, ".rodata");
  const std::uint64_t at = texts ? texts->bytes.find("+cuda") : Bytes::npos;
  return at == Bytes::npos ? Version() : first_version(texts->bytes.c_string(at, 32));
}

}  // namespace

LibraryFile describe_library_file(const std::string& path) {
  LibraryFile described;
  try {
    const RandomAccessFile file(path);
    ByteSource source(file);
    const Bytes bytes(source);
    if (!is_elf(bytes)) return described;
    described.processor = elf_processor(bytes);
    if (starts_with(file_name(path), "libnccl."))
      described.toolkit = toolkit_in_nccls_banner(bytes);
    for (const std::string& name : elf_linkage(bytes).needed)
      described.toolkit = std::max(described.toolkit, cuda_major_of_library(name));
    return described;
  } catch (const Damage&) {
    return described;  // The linker will say what is wrong with it.
  } catch (const Error&) {
    return described;
  }
}

}  // namespace gpuprobe::toolchain
