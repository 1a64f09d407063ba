#include "binary/reader.hpp"

#include <set>

#include "binary/archive.hpp"
#include "binary/cubin.hpp"
#include "binary/elf.hpp"
#include "binary/fatbin.hpp"
#include "binary/hip_bundle.hpp"
#include "binary/pe.hpp"
#include "binary/registered_code.hpp"
#include "model/finding.hpp"
#include "os/file.hpp"

namespace gpuprobe::detail {
namespace {

class CodeReader {
 public:
  explicit CodeReader(Search search) : search_(search) {}

  DeviceCode read(const Bytes& file, const std::string& folder) {
    DeviceCode code;
    code.recognised = true;
    try {
      code.recognised = read_file_of_any_kind(file, folder, 0);
      code.device_links = registered_.finish();
    } catch (const Damage& damage) {
      code.damage = damage.what;
    }
    code.containers = found_.take();
    return code;
  }

 private:
  bool read_file_of_any_kind(const Bytes& file, const std::string& folder, int depth) {
    if (is_archive(file)) {
      read_archive(file, folder, depth);
    } else if (is_elf(file)) {
      read_elf(file);
    } else if (file.starts_with(fatbin_signature.substr(0, 4))) {
      for_each_fatbin(file, [this](const Bytes& container, std::uint64_t /*offset*/) {
        read_fatbin(container, Container::Place::loaded, found_);
      });
    } else if (is_hip_bundle(file)) {
      read_hip_bundles(file, found_);
    } else if (is_pe(file)) {
      read_sections(pe_sections(file));
    } else if (Image image; read_ptx(file, image)) {
      found_.add({Container::Place::loaded, {image}});
    } else {
      return false;
    }
    return true;
  }

  void read_elf(const Bytes& file) {
    const Sections sections = elf_sections(file);
    if (elf_machine(file) == elf_machine_cuda) {
      found_.add({Container::Place::loaded, {read_cubin(file)}});
    } else if (elf_machine(file) == elf_machine_amdgpu) {
      found_.add(read_hip_code_object(file));
    } else {
      read_sections(sections);
    }
  }

  void read_sections(const Sections& sections) {
    Container unlinked_hip;  // With -fgpu-rdc, an object has a section for each GPU.
    bool has_fatbin = false;
    bool awaits_lto = false;
    registered_.read(sections);
    for (const Section& section : sections.list) {
      awaits_lto |= starts_with(section.name, ".gnu.lto_.symtab") &&
                    section.bytes.find("__cudaRegisterFatBinary") != Bytes::npos;
      if (holds_registered_code(section)) {
        has_fatbin = true;
      } else if (is_section(section, ".hip_fatbin")) {
        read_hip_bundles(section.bytes, found_);
      } else if (starts_with(section.name, bundle_signature)) {
        if (unlinked_hip.images.size() < max_images) add_hip_image(unlinked_hip, section.name);
      } else if (section.data && search_ == Search::everywhere) {
        search_fatbins(section.bytes, found_);
      }
    }
    found_.add(unlinked_hip);
    // With -flto, GCC keeps the fat binary in its own format until the link.
    if (awaits_lto && !has_fatbin)
      found_.add(
          {Container::Place::loaded, {{Image::Kind::opaque_nvidia, {}, 0, {}, {}, false, {}}}});
  }

  void read_archive(const Bytes& file, const std::string& folder, int depth) {
    constexpr int deepest = 8;
    if (depth > deepest) throw Damage{"its archives are nested without end"};
    for (ArchiveMembers members(file); members.next();) {
      try {
        if (members.thin()) {
          read_thin_member(members.name(), folder, depth);
        } else {
          read_file_of_any_kind(members.content(), {}, depth + 1);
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
      read_file_of_any_kind(Bytes(source), parent_path(path), depth + 1);
    } catch (const Error& error) {
      throw Damage{error.what()};
    }
  }

  Search search_;
  ContainerSet found_;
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

}  // namespace gpuprobe::detail
