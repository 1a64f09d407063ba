#include "kernels/file_kernels.hpp"

#include <algorithm>

#include "base/os/environment.hpp"
#include "binary/rules/taken_code.hpp"
#include "kernels/demangle.hpp"

namespace gpuprobe::kernels {
namespace {

// No cubin runs on a GPU of another major version.
bool has_sibling_cubin(const FatBinary& fat_binary, const CodeObject& object) {
  const auto is_sibling = [&object](const CodeObject& other) {
    return &other != &object && other.kind == CodeObject::Kind::sass &&
           entry_of(other).capability.major == entry_of(object).capability.major;
  };
  return object.kind == CodeObject::Kind::sass &&
         std::any_of(fat_binary.objects.begin(), fat_binary.objects.end(), is_sibling);
}

std::vector<Wanted> wanted_objects(const FatBinary& fat_binary, const ObjectChoice& choice) {
  const Hosts* only_for = choice.only_for;
  std::vector<Wanted> wanted(fat_binary.objects.size(), Wanted{only_for == nullptr});
  for (std::size_t i = 0; only_for && i < only_for->size(); ++i) {
    if (const std::optional<std::size_t> taken = taken_object(fat_binary, (*only_for)[i]))
      wanted[*taken].kernels = true;
  }
  for (std::size_t i = 0; choice.digests && i < wanted.size(); ++i)
    wanted[i].digest = has_sibling_cubin(fat_binary, fat_binary.objects[i]);
  return wanted;
}

bool has_readable_object(const FatBinary& fat_binary) {
  return std::any_of(
      fat_binary.objects.begin(), fat_binary.objects.end(), [](const CodeObject& object) {
        return object.kind == CodeObject::Kind::sass || object.kind == CodeObject::Kind::ptx;
      });
}

}  // namespace

FileKernelReader::FileKernelReader(const std::string& path, const DeviceCode& code,
                                   const ObjectChoice& choice)
    : file_(path) {
  constexpr std::uint64_t highest_ratio = 200;  // Real libraries stay below 20.
  std::uint64_t stored = 0;
  std::uint64_t plain = 0;
  try {
    for (const FatBinary& fat_binary : code.fat_binaries) {
      if (choice.takes && !choice.takes(fat_binary)) continue;
      const std::vector<Wanted> wanted = wanted_objects(fat_binary, choice);
      for (const Origin& origin : fat_binary.origins) {
        Unit& unit = units_.emplace_back(Unit{&fat_binary, &origin, wanted});
        with_reader(unit, [&](const UnitReader& reader) {
          unit.peak_size = reader.peak_size();
          plain += reader.total_size();
        });
        stored += origin.size;
      }
    }
  } catch (const Damage& damage) {
    reject(Code::file_damaged, format("{} cannot be read: {}", {path, damage.what}),
           "Build, copy or download it again.");
  }
  if (plain > largest_plain_object + highest_ratio * stored)
    reject(Code::file_damaged,
           format("the GPU code of {} would decompress to {}, which is beyond the limit of 1 GiB "
                  "and {} times its size",
                  {path, size_text(static_cast<std::int64_t>(plain)), highest_ratio}),
           "No compiler writes such a file. Build, copy or download it again.");
}

void FileKernelReader::with_reader(const Unit& unit,
                                   const std::function<void(const UnitReader&)>& use) const {
  std::optional<RandomAccessFile> member;
  ByteSource source(unit.origin->file.empty() ? file_ : member.emplace(unit.origin->file));
  use(UnitReader(Bytes(source).slice(unit.origin->offset, unit.origin->size), *unit.fat_binary,
                 unit.wanted));
}

UnitKernels FileKernelReader::read_unit(std::size_t index, ZstdContext& zstd) const {
  UnitKernels result;
  result.fat_binary = units_[index].fat_binary;
  try {
    with_reader(units_[index], [&](const UnitReader& reader) { result = reader.read(zstd); });
  } catch (const Damage& damage) {
    result.problem = damage.what;
  } catch (const Error& error) {
    result.problem = error.what();
  }
  return result;
}

FileKernels FileKernelReader::read_all() const {
  FileKernels units;
  ZstdContext zstd;
  for (std::size_t i = 0; i < units_.size(); ++i) units.push_back(read_unit(i, zstd));
  return units;
}

PtxSource FileKernelReader::read_ptx(std::size_t unit, std::size_t object,
                                     ZstdContext& zstd) const {
  PtxSource source;
  with_reader(units_[unit], [&](const UnitReader& reader) { source = reader.ptx(object, zstd); });
  return source;
}

std::vector<KernelReport> report_kernels(const CodeFile& file, const FileKernels& units,
                                         const Hosts& targets) {
  std::vector<KernelReport> reports = judge_kernels(file.code, units, targets);
  for (KernelReport& report : reports) {
    report.name = demangle(report.symbol);
    report.file = file.path;
  }
  return reports;
}

std::optional<Finding> explain_unreadable_kernels(const CodeFile& file, const FileKernels& units) {
  for (const UnitKernels& unit : units) {
    if (unit.lacks_zstd)
      return with_severity(make_finding(Code::file_unreadable,
                                        format("the kernels of {} are compressed with zstd, and "
                                               "this machine has no library for that",
                                               {file.path}),
                                        on_windows ? "Put zstd.dll or libzstd.dll on PATH. conda, "
                                                     "vcpkg and Git for Windows have one."
                                                   : "Install libzstd."),
                           Severity::warning);
    if (!unit.problem.empty())
      return make_finding(
          Code::file_damaged,
          format("some kernels of {} cannot be read; in {}", {file.path, unit.problem}),
          "Build, copy or download it again.");
  }
  return {};
}

void UnlistedCode::add(const CodeFile& file) {
  for (const FatBinary& fat_binary : file.code.fat_binaries) {
    // A device link's result has the kernels of its inputs, and a library compiles embedded LTO
    // code itself.
    if (fat_binary.place != FatBinary::Place::loaded || has_readable_object(fat_binary)) continue;
    if (only_sizes_ && !fat_binary.origins.empty()) continue;
    code_.fat_binaries.push_back({fat_binary.place, fat_binary.objects});
    if (files_.empty() || files_.back() != file.path) files_.push_back(file.path);
  }
}

std::optional<Finding> UnlistedCode::explain() const {
  if (files_.empty()) return {};
  return make_finding(
      Code::kernels_unknown,
      format(only_sizes_ ? "the code for {} in {} is not counted"
                         : "the kernels of {} in {} cannot be listed",
             {list_text(object_names(code_), 6), list_text(files_, 2)}),
      "Only NVIDIA's machine code and PTX are read. `gpuprobe check` judges a file as a whole.");
}

}  // namespace gpuprobe::kernels
