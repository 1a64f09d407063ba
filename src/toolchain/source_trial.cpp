#include "toolchain/source_trial.hpp"

#include "base/os/command.hpp"
#include "base/os/environment.hpp"
#include "base/os/file.hpp"
#include "base/records.hpp"
#include "toolchain/command_line.hpp"
#include "toolchain/flags.hpp"

namespace gpuprobe::toolchain {
namespace {

constexpr std::size_t longest_log = 100000;

// Whether the failure may be the machine's, and gone next time.
bool may_be_passing(string_view output) {
  const std::string lowered = lower(output);
  for (const char* sign :
       {"killed", "due to signal", "no space left", "out of memory", "cannot allocate"}) {
    if (contains(lowered, sign)) return true;
  }
  return !contains(lowered, "error");
}

// The headers that were not found, or that the source asks about.
Strings wanted_headers(string_view output, string_view source) {
  Strings names;
  if (contains(output, "fatal error: "))
    names = split(until(after(output, "fatal error: "), ": \n"), "'");
  while (!(source = after(source, "__has_include")).empty())
    append_all(names, split(until(source, ")"), "(<>\""));
  return names;
}

// A header that appears in another of the include folders may be found first from then on.
Strings places_that_would_hide(const Strings& headers, const Strings& folders,
                               const std::string& own_folder) {
  Strings places;
  for (const std::string& header : headers) {
    for (std::size_t i = 0; i < folders.size(); ++i) {
      const std::string start = join_path(folders[i], "");
      if (!starts_with(header, start)) continue;
      places.push_back(join_path(own_folder, header.substr(start.size())));
      for (std::size_t earlier = 0; earlier < i; ++earlier)
        places.push_back(join_path(folders[earlier], header.substr(start.size())));
    }
  }
  return places;
}

Strings option_files(const Strings& command) {
  Strings files;
  for (std::size_t i = 0; i < command.size(); ++i) {
    if (starts_with(command[i], "@")) files.push_back(real_path(command[i].substr(1)));
    if (!is_one_of(until(command[i], "="), {"--options-file", "-optf"})) continue;
    const string_view list = contains(command[i], "=") || i + 1 == command.size()
                                 ? after(command[i], "=")
                                 : command[i + 1];
    for (const std::string& file : split(list, ",")) files.push_back(real_path(file));
  }
  return files;
}

// -H prints each header after some dots.
Strings traced_headers(string_view trace) {
  Strings files;
  for (const std::string& line : split(trace, "\n")) {
    if (starts_with(line, ".")) files.emplace_back(after(line, " "));
  }
  return files;
}

}  // namespace

void transfer(Transfer& members, SourceResult& result) {
  members(result.compiled, result.log, result.files);
}

SourceTrial::SourceTrial(SourceCheck source, Compiler compiler, CudaRequest request, Cache cache)
    : source_(std::move(source)),
      compiler_(std::move(compiler)),
      request_(std::move(request)),
      cache_(std::move(cache)) {
  append_all(request_.flags, source_.flags);
  request_.flags = without_architectures(request_.flags);
}

Strings SourceTrial::command_for(const Arch& entry, Extent extent) const {
  Strings command =
      cuda_command(compiler_, request_, {machine_code(entry.capability, entry.suffix)});
  if (!compiler_.is_clang) append_all(command, {"-x", "cu"});
  if (extent == Extent::device_code && compiler_.is_clang)
    command.emplace_back("--cuda-device-only");
  command.emplace_back(extent == Extent::device_code && !compiler_.is_clang ? "-fatbin" : "-c");
  return command;
}

Strings SourceTrial::files_read(const Strings& command, const std::string& source,
                                const std::string& dependency_file, string_view output) const {
  Strings files = listed_dependencies(read_text(dependency_file));
  if (files.empty() && !on_windows) {  // It has stopped before it could write them down.
    Strings trace = command;
    append_all(trace, {compiler_.is_clang ? "-H" : "-Xcompiler=-H", source, "-o",
                       dependency_file + ".out"});
    files = traced_headers(run_command(trace).output);
  }
  if (files.empty()) return {};
  Strings folders = include_search_folders(command);
  append_all(files, places_that_would_hide(files, folders, parent_path(source)));
  append_all(files, option_files(command));
  append_all(folders,
             {parent_path(source), compiler_.include_dir, "/usr/include", "/usr/local/include"});
  for (const std::string& header : wanted_headers(output, read_text(source))) {
    for (const std::string& folder : folders) files.push_back(join_path(folder, header));
  }
  files.push_back(source);
  Strings lasting;
  for (const std::string& file : files) {
    if (is_absolute(file) && !starts_with(file, parent_path(dependency_file)))
      lasting.push_back(file);
  }
  return lasting;
}

std::vector<SourceResult> SourceTrial::run(const ArchList& entries, Extent extent) const {
  const Strings identity = toolchain_identity(compiler_, request_);
  const auto key_for = [&](const Arch& entry) {
    Strings key{"source", source_.file, source_.text};
    append_all(key, command_for(entry, extent));
    append_all(key, identity);
    return key;
  };
  std::vector<SourceResult> results;
  std::vector<std::size_t> untried;
  for (const Arch& entry : entries) {
    const std::optional<SourceResult> kept =
        decode<SourceResult>(cache_.find(key_for(entry)).value_or(""));
    if (!kept) untried.push_back(results.size());
    results.push_back(kept.value_or(SourceResult()));
  }
  if (untried.empty()) return results;

  const ScratchFolder folder;
  const std::string source = source_.file.empty() ? folder.path("source.cu") : source_.file;
  if (source_.file.empty()) write_file(source, source_.text + '\n');
  std::vector<Strings> commands;
  for (const std::size_t i : untried) {
    Strings& command = commands.emplace_back(command_for(entries[i], extent));
    const std::string output = folder.path(std::to_string(i));
    append_all(command,
               dependency_flags(compiler_.is_clang || extent == Extent::everything, output + ".d"));
    append_all(command, {source, "-o", output + ".out"});
  }
  const std::vector<CommandResult> outcomes = run_side_by_side(commands);
  const Strings tools = toolchain_files(compiler_, request_);
  for (std::size_t n = 0; n < untried.size(); ++n) {
    const Arch& entry = entries[untried[n]];
    const Strings command = command_for(entry, extent);
    const auto& [compiled, output] = outcomes[n];
    SourceResult& result = results[untried[n]] = {
        compiled,
        format("{} {}\n{}", {join(command, " "), file_name(source), output.substr(0, longest_log)}),
        files_read(command, source, folder.path(format("{}.d", {untried[n]})), output)};
    Strings files = result.files;
    append_all(files, tools);
    if (!result.files.empty() && (compiled || !may_be_passing(output)))
      cache_.keep(key_for(entry), encode(result), files);
  }
  return results;
}

}  // namespace gpuprobe::toolchain
