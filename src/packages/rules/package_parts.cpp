#include "packages/rules/package_parts.hpp"

#include <algorithm>
#include <map>
#include <tuple>
#include "base/path.hpp"
#include "binary/rules/code_fit.hpp"
#include "gpu/tables/nvidia_libraries.hpp"

namespace gpuprobe::packages {
namespace {

// Files with one key are alternatives: libx_cuda124.so and libx_rocm70.so, one name in several
// folders, or single code objects.
std::string module_key(const CodeFile& file) {
  const string_view name = file_name(file.path);
  if (has_gpu_code_name(name)) return {};
  for (const string_view marker : {"_cuda", "_rocm"}) {
    if (parse_number(until(after(name, marker), "._")).value_or(1000) < 1000)
      return std::string(name.substr(0, name.find(marker)));
  }
  return std::string(name);
}

// Of its framework's major version, it is the newest that is not newer than the framework's, or
// else the oldest.
void keep_variant_for(CodeFiles& variants, const Package& torch) {
  const CodeFile* fitting = nullptr;
  for (const CodeFile* file : variants) {
    const Version own = toolkit_in_name(*file);
    if (!own || own.major != torch.cuda.major) continue;
    fitting = file;
    if (own <= torch.cuda) break;
  }
  if (fitting) variants = {fitting};
  if (torch.says_rocm)
    std::stable_partition(variants.begin(), variants.end(), [](const CodeFile* file) {
      return has_code_for(file->code, Vendor::amd);
    });
}

std::vector<Part> group_modules(const CodeFiles& files, const Package* torch) {
  std::vector<Part> modules;
  std::map<std::string, std::size_t> places;
  for (const CodeFile* file : files) {
    if (!is_loaded_at_run_time(*file) || !has_gpu_code(file->code) || !file->code.damage.empty())
      continue;
    const auto [place, is_new] = places.try_emplace(module_key(*file), modules.size());
    (is_new ? modules.emplace_back() : modules[place->second]).files.push_back(file);
  }
  for (Part& module : modules) {
    module.role = Part::Role::optional;
    std::stable_sort(module.files.begin(), module.files.end(),
                     [](const CodeFile* a, const CodeFile* b) {
                       return toolkit_in_name(*a) > toolkit_in_name(*b);
                     });
    if (torch) keep_variant_for(module.files, *torch);
  }
  return modules;
}

// The file of `module` that has code for `vendor`, or null.
const CodeFile* file_for(const Part& module, Vendor vendor) {
  const auto found =
      std::find_if(module.files.begin(), module.files.end(),
                   [vendor](const CodeFile* file) { return has_code_for(file->code, vendor); });
  return found == module.files.end() ? nullptr : *found;
}

class CoreFinder {
 public:
  CoreFinder(std::vector<Part>& modules, Vendor vendor) : vendor_(vendor) {
    // A package may carry copies of NVIDIA's libraries, and single code objects beside its
    // libraries.
    const auto rank = [](const Part& module) {
      return std::pair(!has_gpu_code_name(module.files[0]->path),
                       module.files[0]->code.maker != Maker::nvidia);
    };
    std::pair best(false, false);
    for (const Part& module : modules) best = std::max(best, rank(module));
    for (Part& module : modules) {
      if (rank(module) == best && file_for(module, vendor)) candidates_.push_back(&module);
    }
  }

  // Gives the core its role, and returns its main module. Null for a package of modules for single
  // generations.
  Part* run() {
    if (candidates_.empty()) return nullptr;
    Part* main = *std::max_element(
        candidates_.begin(), candidates_.end(),
        [this](const Part* a, const Part* b) { return general_sources(*a) < general_sources(*b); });
    if (general_sources(*main) == 0) main = module_for_every_gpu();
    if (main) take_with_what_it_links(*main);
    return main;
  }

 private:
  [[nodiscard]] std::int64_t general_sources(const Part& module) const {
    return count_general_sources(file_for(module, vendor_)->code, vendor_);
  }

  [[nodiscard]] Part* module_for_every_gpu() const {
    if (candidates_.size() == 1) return candidates_[0];
    Hosts held;
    for (const Part* module : candidates_) {
      for (const FatBinary& source : file_for(*module, vendor_)->code.fat_binaries) {
        for (const CodeObject& object : source.objects)
          held.emplace_back(object.capability ? GpuArch(*object.capability) : GpuArch(object.gfx));
      }
    }
    held = distinct(held);
    for (Part* module : candidates_) {
      const DeviceCode& code = file_for(*module, vendor_)->code;
      if (std::all_of(held.begin(), held.end(), [&code](const Host& host) {
            return fit_code(code, host).verdict != Verdict::fails;
          }))
        return module;
    }
    return nullptr;
  }

  void take_with_what_it_links(Part& module) {
    module.role = Part::Role::core;
    const Strings& needed = file_for(module, vendor_)->code.linkage.needed;
    for (Part* other : candidates_) {
      const CodeFile& file = *file_for(*other, vendor_);
      const bool is_linked =
          includes(needed, file.code.linkage.soname) || includes(needed, file_name(file.path));
      if (is_linked && other->role != Part::Role::core && general_sources(*other) > 0)
        take_with_what_it_links(*other);
    }
  }

  Vendor vendor_;
  std::vector<Part*> candidates_;
};

}  // namespace

bool is_loaded_at_run_time(const CodeFile& file) {
  const string_view name = file_name(file.path);
  return !ends_with(name, ".a") && !ends_with(name, ".lib") && !ends_with(name, ".o") &&
         !is_profilers_file(name) && !(has_gpu_code_name(name) && contains(file.path, "/tests/"));
}

Version toolkit_in_name(const CodeFile& file) {
  const std::int64_t number =
      parse_number(until(after(file_name(file.path), "_cuda"), "._")).value_or(1000);
  return number < 1000 ? sm(static_cast<int>(number)).version() : Version();
}

std::vector<Part> package_parts(const Package& package, const CodeFiles& files,
                                const Package* torch) {
  std::vector<Part> parts = group_modules(files, torch);
  const Part* for_nvidia = CoreFinder(parts, Vendor::nvidia).run();
  const Part* for_amd = CoreFinder(parts, Vendor::amd).run();
  const Part* main = for_amd && (!for_nvidia || (torch && torch->says_rocm)) ? for_amd : for_nvidia;
  if (main)
    std::rotate(parts.begin(), parts.begin() + (main - parts.data()),
                parts.begin() + (main - parts.data()) + 1);
  for (Part& part : parts) {
    if (part.role == Part::Role::core) continue;
    const CodeFile& file = *part.files[0];
    // Nothing shows that the gaps of a package which was built here are meant.
    const bool is_needed = file.code.maker == Maker::nvidia
                               ? parts[0].files[0]->code.maker != Maker::nvidia &&
                                     is_essential_library(library_in_file(file_name(file.path)))
                               : package.built_here && !has_gpu_code_name(file.path);
    if (is_needed) part.role = Part::Role::library;
  }
  for (const CodeFile* file : files) {
    if (!file->code.damage.empty() && is_loaded_at_run_time(*file)) parts.push_back({{file}});
  }
  return parts;
}

}  // namespace gpuprobe::packages
