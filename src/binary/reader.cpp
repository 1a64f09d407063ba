#include "binary/reader.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "base/finding.hpp"
#include "base/os/file.hpp"
#include "binary/archive.hpp"
#include "binary/cubin.hpp"
#include "binary/fatbin.hpp"
#include "binary/hip_bundle.hpp"
#include "binary/llvm_offloading.hpp"
#include "binary/registered_code.hpp"
#include "binary/static_libraries.hpp"
#include "gpu/tables/nvidia_libraries.hpp"
#include "loader/elf.hpp"
#include "loader/pe.hpp"
#include "loader/rocblas.hpp"

namespace gpuprobe::binary {
namespace {

// ROCm's split packages keep their code in other files, which this section names.
constexpr string_view split_hip_section = ".rocm_kpack_ref";

class CodeReader {
 public:
  explicit CodeReader(Search search) : search_(search) {
    if (search != Search::headers) found_.bytes_for_dating = largest_plain_object;
  }

  DeviceCode read(const Bytes& file, const std::string& folder) {
    DeviceCode code;
    code.recognised = true;
    try {
      code.recognised = read_file_of_any_kind(file, folder, 0);
      code.device_links = registered_.finish();
    } catch (const Damage& damage) {
      code.damage = damage.what;
    }
    code.fat_binaries = found_.take();
    code.processor = processor_;
    code.linkage = linkage_;
    date_by_linkage(code);
    if (starts_with(linkage_.soname, "librocblas."))
      keep_only(code, rocblas_kernels_beside(folder).processors);
    if (is_nvidias_library(linkage_.soname)) code.maker = Maker::nvidia;
    try {
      if (code.maker != Maker::nvidia && code.damage.empty())
        mark_nvidias_code(code.fat_binaries, file);
    } catch (const Damage& damage) {
      code.damage = damage.what;
    }
    return code;
  }

 private:
  // A file cannot use a driver that is too old for the CUDA libraries that it links, or is one of.
  void date_by_linkage(DeviceCode& code) const {
    Version toolkit = cuda_major_of_library(linkage_.soname);
    for (const std::string& name : linkage_.needed)
      toolkit = std::max(toolkit, cuda_major_of_library(name));
    code.linked_toolkit = toolkit;
    for (FatBinary& fat_binary : code.fat_binaries) {
      for (CodeObject& object : fat_binary.objects)
        object.toolkit = std::max(object.toolkit, toolkit);
    }
  }

  // rocBLAS aborts on a GPU that it has no kernel files for, whatever code it holds itself.
  static void keep_only(DeviceCode& code, const Strings& processors) {
    if (processors.empty()) return;
    for (FatBinary& fat_binary : code.fat_binaries) {
      std::vector<CodeObject> kept;
      for (const CodeObject& object : fat_binary.objects) {
        if (includes(processors, object.gfx.processor()) || contains(object.gfx.name, "generic"))
          kept.push_back(object);
      }
      if (!kept.empty()) fat_binary.objects = kept;
    }
  }

  static void expect_whole(const Bytes& object) {
    if (object.ends_in_zeros()) throw Damage{"its end was overwritten with zeros"};
  }

  bool read_file_of_any_kind(const Bytes& file, const std::string& folder, int depth) {
    if (is_archive(file)) {
      read_archive(file, folder, depth);
    } else if (is_elf(file)) {
      read_elf(file, depth);
    } else if (file.starts_with(fatbin_signature.substr(0, 4))) {
      FatbinReader fatbins(found_);
      for_each_fatbin(file, [&fatbins](const Bytes& fat_binary, std::uint64_t /*offset*/) {
        fatbins.read(fat_binary, FatBinary::Place::loaded);
        expect_whole(fat_binary);
      });
      fatbins.date_compressed();
    } else if (is_hip_bundle(file)) {
      read_hip_bundles({{}, file}, {}, found_);
    } else if (is_pe(file)) {
      if (depth == 0) linkage_ = pe_linkage(file);
      processor_ = pe_processor(file);
      read_sections(pe_sections(file));
    } else if (CodeObject object; read_ptx(file, object)) {
      expect_whole(file);
      found_.add({FatBinary::Place::loaded, {object}}, found_.origin_of(file));
    } else {
      return false;
    }
    return true;
  }

  void read_elf(const Bytes& file, int depth) {
    const Sections sections = elf_sections(file);
    if (elf_machine(file) == elf_machine_cuda) {
      if (elf_size(file) > file.size()) throw Damage{"it is cut short"};
      found_.add({FatBinary::Place::loaded, {read_cubin(file)}}, found_.origin_of(file));
    } else if (elf_machine(file) == elf_machine_amdgpu) {
      found_.add(read_hip_code_object(file));
    } else {
      if (depth == 0) linkage_ = elf_linkage(file);
      processor_ = elf_processor(file);
      read_sections(sections);
    }
  }

  void read_sections(const Sections& sections) {
    FatBinary unlinked_hip;  // With -fgpu-rdc, an object has a section for each GPU.
    bool has_fatbin = false;
    bool awaits_lto = false;
    registered_.read(sections);
    const bool registers_code = found_.has_registered(Vendor::nvidia);
    // NVIDIA's libraries choose among what they embed for each GPU, and compile its PTX themselves.
    const bool searches_data =
        search_ == Search::exhaustive ||
        (search_ == Search::everywhere && !(registers_code && is_nvidias_library(linkage_.soname)));
    for (const Section& section : sections.list) {
      awaits_lto |= starts_with(section.name, ".gnu.lto_.symtab") &&
                    section.bytes.find("__cudaRegisterFatBinary") != Bytes::npos;
      if (holds_registered_code(section)) {
        has_fatbin = true;
      } else if (is_section(section, ".hip_fatbin")) {
        read_hip_section(section, sections);
      } else if (starts_with(section.name, bundle_signature)) {
        if (unlinked_hip.objects.size() == max_objects)
          throw Damage{"it has more HIP sections than there are GPUs"};
        add_hip_object(unlinked_hip, section.name);
      } else if (section.name == offloading_section) {
        read_offloading_section(section.bytes, found_);
      } else if (section.name == split_hip_section) {
        found_.add(opaque_hip_fat_binary("split-hip"));
      } else if (section.data && searches_data) {
        search_fatbins(section.bytes, !registers_code || search_ == Search::exhaustive, found_);
      }
    }
    found_.add(unlinked_hip);
    // With -flto, GCC keeps the fat binary in its own format until the link.
    if (awaits_lto && !has_fatbin) found_.add(opaque_fat_binary(CodeObject::Kind::opaque_nvidia));
  }

  void read_hip_section(const Section& section, const Sections& sections) {
    if (find_section(sections, split_hip_section)) return;
    if (section.bytes.skip_zeros(0) == section.bytes.size())
      throw Damage{"its HIP code was overwritten with zeros"};
    read_hip_bundles(section, Wrappers(sections, Vendor::amd), found_);
  }

  void read_archive(const Bytes& file, const std::string& folder, int depth) {
    constexpr int deepest = 8;
    if (depth > deepest) throw Damage{"its archives are nested without end"};
    for (ArchiveMembers members(file); members.next();) {
      try {
        if (members.thin()) {
          read_thin_member(members.name(), folder, depth);
        } else if (const Bytes& content = members.content();
                   !read_file_of_any_kind(content, {}, depth + 1) &&
                   content.skip_zeros(0) == content.size()) {
          expect_whole(content);
        }
      } catch (const Damage& damage) {
        if (depth > 0) throw;
        throw Damage{format("member {}: {}", {members.name(), damage.what})};
      }
    }
  }

  void read_thin_member(const std::string& name, const std::string& folder, int depth) {
    if (folder.empty()) throw Damage{"a thin archive is of no use inside another file"};
    const std::string path = real_path(is_absolute(name) ? name : join_path(folder, name));
    if (!visited_.insert(path).second) return;
    try {
      const RandomAccessFile file(path);
      ByteSource source(file);
      const std::string archive = std::exchange(found_.member_file, path);
      read_file_of_any_kind(Bytes(source), parent_path(path), depth + 1);
      found_.member_file = archive;
    } catch (const Error& error) {
      throw Damage{error.what()};
    }
  }

  Search search_;
  Linkage linkage_;
  std::string processor_;
  FatBinarySet found_;
  RegisteredCode registered_{found_};
  std::set<std::string> visited_;
};

}  // namespace

DeviceCode read_device_code(const Bytes& file, const std::string& folder, Search search) {
  return CodeReader(search).read(file, folder);
}

DeviceCode read_device_code(const std::string& path, Search search) {
  const RandomAccessFile file(path);
  ByteSource source(file);
  return read_device_code(Bytes(source), parent_path(path), search);
}

}  // namespace gpuprobe::binary
