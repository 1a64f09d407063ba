#include "kernels/file_kernels.hpp"

#include <algorithm>

#include "binary/rules/taken_code.hpp"
#include "kernels/demangle.hpp"

namespace gpuprobe::kernels {
namespace {

// No cubin runs on a GPU of another major version.
bool has_sibling_cubin(const Container& container, const Image& image) {
  const auto is_sibling = [&image](const Image& other) {
    return &other != &image && other.kind == Image::Kind::sass &&
           entry_of(other).capability.major == entry_of(image).capability.major;
  };
  return image.kind == Image::Kind::sass &&
         std::any_of(container.images.begin(), container.images.end(), is_sibling);
}

std::vector<Wanted> wanted_images(const Container& container, const ImageChoice& choice) {
  const Targets* only_for = choice.only_for;
  std::vector<Wanted> wanted(container.images.size(), Wanted{only_for == nullptr});
  for (std::size_t i = 0; only_for && i < only_for->size(); ++i) {
    if (const std::optional<std::size_t> taken = taken_image(container, (*only_for)[i]))
      wanted[*taken].kernels = true;
  }
  for (std::size_t i = 0; choice.digests && i < wanted.size(); ++i)
    wanted[i].digest = has_sibling_cubin(container, container.images[i]);
  return wanted;
}

bool has_readable_image(const Container& container) {
  return std::any_of(container.images.begin(), container.images.end(), [](const Image& image) {
    return image.kind == Image::Kind::sass || image.kind == Image::Kind::ptx;
  });
}

}  // namespace

FileKernelReader::FileKernelReader(const std::string& path, const DeviceCode& code,
                                   const ImageChoice& choice)
    : file_(path) {
  constexpr std::uint64_t highest_ratio = 200;  // Real libraries stay below 20.
  std::uint64_t stored = 0;
  std::uint64_t plain = 0;
  try {
    for (const Container& container : code.containers) {
      const std::vector<Wanted> wanted = wanted_images(container, choice);
      for (const Origin& origin : container.origins) {
        Unit& unit = units_.emplace_back(Unit{&container, &origin, wanted});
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
  if (plain > largest_plain_image + highest_ratio * stored)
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
  use(UnitReader(Bytes(source).slice(unit.origin->offset, unit.origin->size), *unit.container,
                 unit.wanted));
}

UnitKernels FileKernelReader::read_unit(std::size_t index, ZstdContext& zstd) const {
  UnitKernels result;
  result.container = units_[index].container;
  try {
    with_reader(units_[index], [&](const UnitReader& reader) { result = reader.read(zstd); });
  } catch (const Damage& damage) {
    result.problem = damage.what;
  } catch (const Error& error) {
    result.problem = error.what();
  }
  return result;
}

std::vector<KernelReport> report_kernels(const FileCheck& file, const FileKernels& units,
                                         const Targets& targets) {
  std::vector<KernelReport> reports = judge_kernels(file.code, units, targets);
  for (KernelReport& report : reports) {
    report.name = demangle(report.symbol);
    report.file = file.path;
  }
  return reports;
}

std::optional<Finding> explain_unreadable_kernels(const FileCheck& file, const FileKernels& units) {
  for (const UnitKernels& unit : units) {
    if (!unit.problem.empty())
      return make_finding(
          Code::file_damaged,
          format("some kernels of {} cannot be read; in {}", {file.path, unit.problem}),
          "Build, copy or download it again.");
  }
  return {};
}

void UnlistedCode::add(const FileCheck& file) {
  for (const Container& container : file.code.containers) {
    // A device link's result has the kernels of its inputs, and a library compiles embedded LTO
    // code itself.
    if (container.place != Container::Place::loaded || has_readable_image(container)) continue;
    if (only_sizes_ && !container.origins.empty()) continue;
    code_.containers.push_back({container.place, container.images});
    if (files_.empty() || files_.back() != file.path) files_.push_back(file.path);
  }
}

std::optional<Finding> UnlistedCode::explain() const {
  if (files_.empty()) return {};
  return make_finding(
      Code::kernels_unknown,
      format(only_sizes_ ? "the code for {} in {} is not counted"
                         : "the kernels of {} in {} cannot be listed",
             {list_text(image_names(code_), 6), list_text(files_, 2)}),
      "Only NVIDIA's machine code and PTX are read. `gpuprobe check` judges a file as a whole.");
}

}  // namespace gpuprobe::kernels
