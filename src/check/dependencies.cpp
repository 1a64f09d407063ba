#include "check/dependencies.hpp"

#include <map>
#include "base/os/file.hpp"
#include "loader/loaded.hpp"
#include "loader/rules/symbols.hpp"

namespace gpuprobe::check {
namespace {

void add_symbol_faults(Dependencies& dependencies, const LoadOrder& order,
                       LoadOrderReader& reader) {
  for (const SymbolFault& fault : find_symbol_faults(
           order, [&reader](const std::string& library) { return reader.symbols(library); })) {
    const Finding finding = explain_symbol_fault(
        fault, "Install the release of the library that it was built against.");
    if (fault.certain) {
      dependencies.faults.push_back({Effect::fails, finding, fault.needed_by,
                                     format("{} lacks {}", {fault.needed_by, fault.symbols[0]})});
    } else {
      add(dependencies.remarks, finding);
    }
  }
}

// A program that was linked with the toolkit's stub may have kept its folder.
void add_stub_fault(Dependencies& dependencies, const std::string& program,
                    const LoadOrder& order) {
  for (const LoadedFile& file : order.files) {
    const FoundLibrary& found = file.found;
    if (file_name(found.path) != "libcuda.so.1" || !contains(real_path(found.path), "/stubs/") ||
        !contains_any(found.through, {"RPATH", "RUNPATH"}))
      continue;
    dependencies.faults.push_back(
        {Effect::fails,
         make_finding(
             Code::stub_driver,
             format("{} leads to the stub {}, which hides the driver", {found.through, found.path}),
             "Link it without that folder in its run path."),
         program, "a stub hides the driver"});
  }
}

}  // namespace

Dependencies find_dependencies(const Strings& paths, const Strings& neighbours, Reach reach) {
  std::map<std::string, FoundLibrary> checked_together;
  for (const std::string& path : neighbours) {
    for (const std::string& name : {std::string(file_name(path)), read_linkage(path).soname})
      checked_together.try_emplace(name, FoundLibrary{path, "the files that are checked with it"});
  }
  // A plug-in's program may have loaded its neighbours. Where it is installed as it is here, a
  // program has only the loader.
  LoadOrderReader with_neighbours;
  with_neighbours.perhaps_loaded = checked_together;
  LoadOrderReader alone;

  Dependencies dependencies;
  std::vector<MissingLibrary> missing;
  for (const std::string& path : paths) {
    const Linkage linkage = read_linkage(path);
    if (linkage.needed.empty()) continue;
    LoadOrderReader& reader =
        linkage.interpreter.empty() || reach == Reach::own_libraries ? with_neighbours : alone;
    const LinkedLibraries linked = find_linked_libraries(path, reader, reach);
    dependencies.libraries.insert(dependencies.libraries.end(), linked.found.begin(),
                                  linked.found.end());
    missing.insert(missing.end(), linked.missing.begin(), linked.missing.end());
    if (linked.order.cut_short)
      dependencies.faults.push_back(
          {Effect::unread,
           make_finding(
               Code::file_damaged,
               format("{} names more libraries than any real file, so they were not all checked",
                      {path}),
               "Build, copy or download it again."),
           path, format("{} is damaged", {path})});
    if (reach == Reach::whole_loader) add_stub_fault(dependencies, path, linked.order);
    for (const LinkedLibrary& library : linked.found) {
      if (starts_with(file_name(library.path), "libcudnn.so."))
        dependencies.cudnns[path] = version_in_file_name(library.path);
    }
    if (linked.is_whole) add_symbol_faults(dependencies, linked.order, reader);
  }
  for (Fault& fault : faults_of(missing)) dependencies.faults.push_back(std::move(fault));
  return dependencies;
}

}  // namespace gpuprobe::check
