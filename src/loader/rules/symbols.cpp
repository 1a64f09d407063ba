#include "loader/rules/symbols.hpp"

#include <algorithm>
#include <map>

#include "gpu/tables/nvidia_libraries.hpp"

namespace gpuprobe::loader {
namespace {

using SymbolNeed = Symbols::Need;

// A library without versions satisfies a need for any, as it does for glibc's loader.
bool defines(const Symbols& library, const SymbolNeed& need) {
  if (need.name.empty())
    return library.versions.empty() || includes(library.versions, need.version);
  const std::size_t hash = std::hash<string_view>()(need.name);
  auto definition = std::lower_bound(library.defined.begin(), library.defined.end(),
                                     std::pair(hash, std::uint64_t{0}));
  for (; definition != library.defined.end() && definition->first == hash; ++definition) {
    const std::string& version = library.version_names.at(definition->second).version;
    if (need.version.empty() || version.empty() || version == need.version) return true;
  }
  return false;
}

bool is_drivers_symbol(string_view name) {
  return starts_with(name, "nvml") ||
         (name.size() > 2 && starts_with(name, "cu") && name[2] >= 'A' && name[2] <= 'Z');
}

bool is_pythons_symbol(string_view name) {
  return starts_with(name, "Py") || starts_with(name, "_Py");
}

// "nccl" for libnccl.so.2, whose symbols start with that.
std::string symbol_prefix_of(const LoadedFile& library) {
  const string_view name = library.names.back();
  return starts_with(name, "lib") ? lower(until(name.substr(3), ".-_")) : std::string();
}

class SymbolResolver {
 public:
  SymbolResolver(const LoadOrder& order, const SymbolSource& symbols_of)
      : order_(order), symbols_of_(symbols_of) {
    for (const LoadedFile& file : order.files) symbols_.push_back(symbols_of(file.found.path));
  }

  std::vector<SymbolFault> run() {
    const auto is_driver = [](const MissingLibrary& missing) {
      return is_driver_library(missing.name);
    };
    if (order_.cut_short || std::count(symbols_.begin(), symbols_.end(), nullptr) > 0 ||
        !std::all_of(order_.missing.begin(), order_.missing.end(), is_driver))
      return {};
    std::vector<SymbolFault> faults;
    for (std::size_t user = 0; user < symbols_.size(); ++user) {
      std::map<std::optional<std::size_t>, std::vector<const SymbolNeed*>> by_library;
      for (const SymbolNeed& need : symbols_[user]->needed) {
        if (!is_met(need)) by_library[library_to_blame(user, need)].push_back(&need);
      }
      for (const auto& [library, needs] : by_library)
        faults.push_back(describe(user, library, needs));
    }
    return faults;
  }

 private:
  [[nodiscard]] std::optional<std::size_t> named(const std::string& name) const {
    for (std::size_t i = 0; i < order_.files.size(); ++i) {
      if (includes(order_.files[i].names, name)) return i;
    }
    return {};
  }

  [[nodiscard]] bool is_met(const SymbolNeed& need) const {
    if (need.name.empty()) {
      const std::optional<std::size_t> library = named(need.library);
      return !library || defines(*symbols_[*library], need);
    }
    if (std::any_of(symbols_.begin(), symbols_.end(),
                    [&need](const Symbols* library) { return defines(*library, need); }))
      return true;
    return (!order_.missing.empty() && is_drivers_symbol(need.name)) ||
           (!order_.is_program && is_pythons_symbol(need.name));
  }

  [[nodiscard]] const FoundLibrary* copy_with(const LoadedFile& library,
                                              const SymbolNeed& need) const {
    for (const FoundLibrary& copy : library.hidden) {
      const Symbols* symbols = symbols_of_(copy.path);
      if (symbols && defines(*symbols, need)) return &copy;
    }
    return nullptr;
  }

  // The one that its version names; else one that hides a copy with it; else one with its prefix.
  [[nodiscard]] std::optional<std::size_t> library_to_blame(std::size_t user,
                                                            const SymbolNeed& need) const {
    if (const std::optional<std::size_t> library = named(need.library)) return library;
    for (std::size_t i = 1; i < order_.files.size(); ++i) {
      if (copy_with(order_.files[i], need)) return i;
    }
    const std::string name =
        lower(need.name.substr(std::min(need.name.find_first_not_of('_'), need.name.size())));
    for (const std::size_t i : order_.files[user].needs) {
      const std::string prefix = symbol_prefix_of(order_.files[i]);
      if (prefix.size() > 2 && starts_with(name, prefix)) return i;
    }
    return {};
  }

  [[nodiscard]] SymbolFault describe(std::size_t user, std::optional<std::size_t> library,
                                     const std::vector<const SymbolNeed*>& needs) const {
    SymbolFault fault;
    fault.needed_by = order_.files[user].found.path;
    fault.certain = library || order_.is_program;
    for (const SymbolNeed* need : needs) {
      if (!need->name.empty())
        fault.symbols.push_back(
            need->version.empty() ? need->name : format("{}@{}", {need->name, need->version}));
    }
    if (fault.symbols.empty()) fault.symbols.push_back("version " + needs[0]->version);
    if (!library) return fault;
    fault.library = order_.files[*library];
    if (const FoundLibrary* better = copy_with(order_.files[*library], *needs.back()))
      fault.better = *better;
    return fault;
  }

  const LoadOrder& order_;
  const SymbolSource& symbols_of_;
  std::vector<const Symbols*> symbols_;  ///< One for each file.
};

}  // namespace

std::vector<SymbolFault> find_symbol_faults(const LoadOrder& order,
                                            const SymbolSource& symbols_of) {
  return SymbolResolver(order, symbols_of).run();
}

std::string describe_missing(const MissingLibrary& missing) {
  return format(missing.damaged_copy.empty() ? "{}, which cannot be found"
                                             : "{}, but the loader stops at its damaged copy {}",
                {missing.name, missing.damaged_copy});
}

Finding explain_symbol_fault(const SymbolFault& fault, string_view other_fix) {
  const std::string need = format("{} needs {}", {fault.needed_by, list_text(fault.symbols, 2)});
  if (!fault.library) {
    return with_severity(
        make_finding(Code::undefined_symbol, format("{}, which none of its libraries has", {need}),
                     fault.certain ? other_fix
                                   : "That is right for a plug-in whose program has them. "
                                     "Otherwise link the library that does."),
        fault.certain ? Severity::error : Severity::warning);
  }
  const FoundLibrary& winner = fault.library->found;
  std::string message = format("{}, which {} does not have. The loader takes that copy through {}",
                               {need, winner.path, winner.through});
  if (fault.better) message += format(", before {}, which would do", {fault.better->path});
  std::string fix(other_fix);
  if (winner.through == "LD_PRELOAD") {
    fix = "Take it out of LD_PRELOAD.";
  } else if (winner.through == "LD_LIBRARY_PATH" && fault.better) {
    fix =
        format("Take {} out of LD_LIBRARY_PATH.", {winner.path.substr(0, winner.path.rfind('/'))});
  } else if (fault.better && !contains(winner.through, "RPATH")) {
    fix = format("Put {} first on LD_LIBRARY_PATH.",
                 {fault.better->path.substr(0, fault.better->path.rfind('/'))});
  }
  return make_finding(Code::undefined_symbol, message, fix);
}

}  // namespace gpuprobe::loader
