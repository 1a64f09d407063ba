#include "check/dependencies.hpp"

#include "base/os/file.hpp"
#include "gpu/tables/nvidia_libraries.hpp"
#include "loader/load_order.hpp"
#include "loader/rules/symbols.hpp"

namespace gpuprobe::check {

void check_dependencies(const Strings& paths, bool for_this_machine, BinaryFileFinder& finder,
                        CheckReport& report) {
  LoadOrderReader reader;
  std::map<std::string, FoundLibrary> checked_together;
  for (const std::string& path : paths)
    checked_together.try_emplace(std::string(file_name(path)),
                                 FoundLibrary{path, "the files that are checked with it"});

  std::map<std::string, Strings> users_by_missing;
  for (const std::string& path : paths) {
    // A plug-in's program may have loaded its neighbours. A program has only the loader.
    reader.perhaps_loaded = read_linkage(path).interpreter.empty()
                                ? checked_together
                                : std::map<std::string, FoundLibrary>();
    const LoadOrder order = reader.read(path);
    for (const LoadedFile& file : order.files) {
      if (!is_driver_library(file_name(file.found.path))) finder.read_library(file.found.path);
    }
    for (const MissingLibrary& missing : order.missing) {
      if (!is_driver_library(missing.name))
        append_once(users_by_missing[describe_missing(missing)], missing.needed_by);
    }
    if (order.cut_short) {
      add(report.findings, Code::file_damaged,
          format("{} names more libraries than any real file, so they were not all checked",
                 {path}),
          "Build, copy or download it again.");
      report.obstacles.push_back({Verdict::unknown, format("{} is damaged", {path})});
    }
    for (const SymbolFault& fault : find_symbol_faults(
             order, [&reader](const std::string& library) { return reader.symbols(library); })) {
      add(report.findings,
          explain_symbol_fault(fault,
                               "Install the release of the library that it was built against."));
      if (fault.certain)
        report.obstacles.push_back(
            {Verdict::fails, format("{} lacks {}", {fault.needed_by, fault.symbols[0]})});
    }
  }
  for (const auto& [lack, users] : users_by_missing) {
    const std::string reason =
        format("{} {} {}", {list_text(users, 3), users.size() == 1 ? "needs" : "need", lack});
    add(report.findings, for_this_machine ? Severity::error : Severity::warning,
        Code::library_not_found, "on this machine, " + reason,
        "Install it, or put its folder on the library path.");
    report.obstacles.push_back({for_this_machine ? Verdict::fails : Verdict::unknown, reason});
  }
}

}  // namespace gpuprobe::check
