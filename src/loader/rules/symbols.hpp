// Whether the files that the loader would take have the symbols and versions that they need.
#pragma once

#include <functional>

#include "base/finding.hpp"
#include "loader/loading.hpp"

namespace gpuprobe::loader {

/// Null for a file whose symbols are unknown.
using SymbolSource = std::function<const Symbols*(const std::string& path)>;

/// Symbols that one file needs, and that one library should have had.
struct SymbolFault {
  std::string needed_by;
  Strings symbols;                     ///< With their versions, as in "f@V2"; or "version V2".
  std::optional<LoadedFile> library;   ///< Empty when nothing says which it is.
  std::optional<FoundLibrary> better;  ///< A copy of it that has them, and that it hides.
  /// False for a plug-in's symbols, which the program that loads it may have.
  bool certain = true;
};

/// Nothing while a library is missing, since that may have any symbol. The driver's are not needed.
std::vector<SymbolFault> find_symbol_faults(const LoadOrder& order, const SymbolSource& symbols_of);

/// "libx.so.1, which cannot be found", or what is wrong with the copy that is.
std::string describe_missing(const MissingLibrary& missing);

/// `other_fix` is for a library that no variable has put first, and that hides no better copy.
Finding explain_symbol_fault(const SymbolFault& fault, string_view other_fix);

}  // namespace gpuprobe::loader
