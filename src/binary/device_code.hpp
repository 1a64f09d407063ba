// The GPU code in a file, as far as its headers tell.
#pragma once

#include <set>

#include "binary/module.hpp"
#include "gpu/arch.hpp"
#include "gpu/rules/coverage.hpp"
#include "loader/linkage.hpp"

namespace gpuprobe::binary {

struct CodeObject {
  enum class Kind { sass, ptx, tile, lto, amd, opaque_nvidia, opaque_amd } kind = Kind::sass;
  std::optional<Capability> capability;  ///< Of NVIDIA's code, where its header names one.
  char suffix = 0;
  Version version;  ///< For PTX its ISA, for machine code its format.
  Version toolkit;  ///< The oldest that can have made it. Unknown when nothing says.
  Packing packing = Packing::plain_or_lz4;
  Gfx gfx;  ///< Of AMD's code. For an opaque code object, a word for why it is.
};

/// Where a fat binary is stored.
struct Origin {
  std::string
      file;  ///< Empty for the file itself. A thin archive's members are files of their own.
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
};

bool operator<(const Origin& a, const Origin& b);

/// A build's word that a source file is for some of its GPUs only.
struct Declaration {
  bool is_group = false;  ///< Its file does without it. Otherwise its file's users do.
  std::string build;      ///< The architectures of all those GPUs, as CMake lists them.
};

/// The code objects of one source file. The driver loads the best that fits, or fails.
struct FatBinary {
  enum class Place {
    loaded,       ///< Where the runtime registers it.
    embedded,     ///< In another section, for the program to load by itself.
    bare,         ///< The same, but a single cubin, for which the program may have a substitute.
    link_result,  ///< What a device link made, with or without kernels.
    link_input,   ///< What it was made from. The driver links these anew when no result fits.
    unlinked,     ///< Relocatable code in a linked file that has no device link for it.
  } place = Place::loaded;
  std::vector<CodeObject> objects;
  std::int64_t count = 1;         ///< How many such fat binaries the file has.
  std::set<Origin> origins = {};  ///< Of each, for NVIDIA's code.
  std::optional<Declaration> declared = {};
  bool is_nvidias = false;  ///< It came from one of NVIDIA's static libraries.
};

/// Who built a file. Someone else's has gaps by design, and its user cannot rebuild it.
enum class Maker { user, package, nvidia };

struct DeviceCode {
  bool recognised = false;              ///< The file is of a kind that can hold GPU code.
  std::vector<FatBinary> fat_binaries;  ///< Only those with kernels or device variables.
  std::int64_t device_links = 0;        ///< With those that made no fat binary.
  std::string damage;                   ///< What is wrong with the file, if anything.
  Maker maker = Maker::user;
  Version linked_toolkit = {};  ///< Of the CUDA libraries that it links, or is one of.
  std::string processor = {};   ///< That its host code is for: "x86_64". Empty when it has none.
  Linkage linkage = {};
};

Vendor vendor_of(const CodeObject& object);
bool has_code_for(const DeviceCode& code, Vendor vendor);
bool has_gpu_code(const DeviceCode& code);
bool is_for_other_processor(const DeviceCode& code, const Gpu& gpu);
/// Whether a file bears on a verdict: it has GPU code, needs a driver, or is damaged.
bool matters_to_gpus(const DeviceCode& code);
/// Whether the CUDA or HIP runtime loads it, and not the program by itself.
bool is_registered(const FatBinary& fat_binary);
/// Whether it is registered, and not from one of NVIDIA's static libraries.
inline bool is_own_source(const FatBinary& fat_binary) {
  return is_registered(fat_binary) && !fat_binary.is_nvidias;
}
bool has_registered_code(const std::vector<FatBinary>& fat_binaries, Vendor vendor);
/// How many major versions its machine code reaches, or how many of AMD's architectures.
std::size_t breadth_of(const FatBinary& fat_binary);

/// The value of CUDA_ARCHITECTURES that builds it.
ArchList list_of(const FatBinary& fat_binary);

/// Whether the driver compiles it: PTX and Tile IR.
bool is_compiled_by_driver(const CodeObject& object);
/// A fat binary of one code object whose architecture cannot be read.
FatBinary opaque_fat_binary(CodeObject::Kind kind,
                            FatBinary::Place place = FatBinary::Place::loaded);
/// A code object of NVIDIA's with a capability, as the entry of a list that would build it.
Arch entry_of(const CodeObject& object);
/// "sm_90a", "compute_90", "tile_80", "lto_90" or "gfx90a".
std::string object_name(const CodeObject& object);
/// Each name once, ascending, machine code first. NVIDIA's static code is left out beside the
/// file's own, since it would show GPUs on which the file fails.
Strings object_names(const DeviceCode& code);

}  // namespace gpuprobe::binary
