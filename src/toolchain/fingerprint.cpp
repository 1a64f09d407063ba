#include "toolchain/fingerprint.hpp"

#include <algorithm>
#include <set>
#include "base/os/command.hpp"
#include "base/os/environment.hpp"
#include "base/os/file.hpp"

namespace gpuprobe::toolchain {
namespace {

// The first command lists the steps, and the others preprocess.
std::vector<Strings> questions_about(const Compilation& compilation) {
  const auto with = [&compilation](const Strings& more) {
    Strings command = compilation.command;
    append_all(command, more);
    return command;
  };
  std::vector<Strings> commands;
  Strings preprocess{"-E", compilation.source};
  if (compilation.is_clang) {
    commands.push_back(with({"-###", "-save-temps", "-c", null_file}));  // Files get fixed names.
  } else {
    commands.push_back(with({"--dryrun", "-c", null_file}));
    if (!on_windows) preprocess.emplace_back("-Xcompiler=-v");
    // It leaves macros unexpanded beside their definitions, in half the time.
    if (compilation.host_is_gcc) preprocess.emplace_back("-Xcompiler=-fdirectives-only");
  }
  Strings& of_device = commands.emplace_back(with(preprocess));
  if (compilation.is_clang) of_device.emplace_back("--cuda-device-only");
  if (compilation.with_host_code)
    commands.emplace_back(with(preprocess))
        .emplace_back(compilation.is_clang ? "--cuda-host-only" : "-U__CUDA_ARCH__");
  return commands;
}

// Leaves out each `start`, with the `more` characters that follow it.
std::string without_each(string_view text, string_view start, std::size_t more = 0) {
  std::string kept;
  for (std::size_t at = 0; !start.empty() && (at = text.find(start)) != string_view::npos;) {
    kept += text.substr(0, at);
    text.remove_prefix(std::min(text.size(), at + start.size() + more));
  }
  return kept.append(text);
}

// The name that the inside of a C string stands for.
std::string quoted_name(string_view text) {
  std::string name;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const Number octal = text[i] == '\\' ? parse_number(text.substr(i + 1, 3), 8) : Number();
    i += octal ? 3U : text[i] == '\\' && i + 1 < text.size() ? 1U : 0U;
    name += octal ? static_cast<char>(*octal) : text[i];
  }
  return name;
}

}  // namespace

Strings files_in_line_markers(string_view text) {
  std::set<string_view> names;
  for (text = after(text, "#"); !text.empty(); text = after(text, "\n#")) {
    const string_view line = text.substr(0, text.find('\n'));
    if (starts_with(line, " ") || starts_with(line, "line "))
      names.insert(after(line.substr(0, line.rfind('"')), "\""));
  }
  Strings files;
  for (const string_view name : names) {
    if (!name.empty() && name[0] != '<') files.push_back(quoted_name(name));
  }
  return files;
}

std::vector<Fingerprint> take_fingerprints(const std::vector<Compilation>& compilations) {
  constexpr std::size_t digits_of_nvccs_process = 8;
  std::vector<Strings> commands;
  std::vector<std::size_t> ends;
  for (const Compilation& compilation : compilations) {
    for (Strings& command : questions_about(compilation)) commands.push_back(std::move(command));
    ends.push_back(commands.size());
  }
  const std::vector<CommandResult> results = run_side_by_side(commands);

  std::vector<Fingerprint> fingerprints;
  std::size_t next = 0;
  for (const Compilation& compilation : compilations) {
    const std::size_t end = ends[fingerprints.size()];
    Fingerprint& fingerprint = fingerprints.emplace_back();
    Strings parts = compilation.command;
    for (const std::string& tool : compilation.tools) parts.push_back(tool + file_stamp(tool));
    bool is_whole = true;
    for (; next < end; ++next) {
      const std::string& output = results[next].output;
      is_whole &= results[next].succeeded;
      append_all(fingerprint.files, files_in_line_markers(output));
      parts.push_back(checksum(without_each(without_each(output, compilation.scratch), "tmpxft_",
                                            digits_of_nvccs_process)));
    }
    if (is_whole) fingerprint.digest = checksum(join(parts, "\n"));
  }
  return fingerprints;
}

}  // namespace gpuprobe::toolchain
