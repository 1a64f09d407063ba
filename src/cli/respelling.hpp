// Gets words past CLI11 that it would misread. A header, so that CLI11 is compiled only once.
#pragma once

#include <CLI/CLI.hpp>
#include <utility>

#include "base/os/file.hpp"
#include "cli/commands.hpp"
#include "fleet/names/gpu_lookup.hpp"

namespace gpuprobe::cli {

// CLI11 takes "[a,b]" for a list. A mark before the bracket gets such a word past it.
inline constexpr const char* bracket_mark = "\1";

inline void take_brackets_literally(CLI::App& command) {
  for (CLI::Option* option : command.get_options()) {
    if (option->get_items_expected_max() == 0) continue;
    option->transform([](const std::string& word) {
      return word.substr(starts_with(word, bracket_mark) ? 1 : 0);
    });
  }
  for (CLI::App* child : command.get_subcommands({})) take_brackets_literally(*child);
}

// As in `--targets A100 H100` and `--targets RTX 4090`. A file of that name is a path.
inline bool continues_targets(const std::string& list, const std::string& word) {
  if (starts_with(word, "-") || exists(word)) return false;
  const std::string last = list.substr(list.find_last_of(";,") + 1);
  return !lookup_gpu(word).empty() || !lookup_generation(word).empty() || parse_gfx(word) ||
         Version::parse(word) || starts_with(word, "sm_") ||
         !lookup_gpu(format("{} {}", {last, word})).empty();
}

// The arguments as CLI11 must see them to understand what was meant.
inline Strings respelled(const Strings& arguments, const CLI::App& app) {
  Strings words{arguments.at(0)};
  const CLI::App* command = &app;  // Null once the words are paths or another program's.
  bool is_value = false;
  bool follows_targets = false;
  for (std::size_t i = 1; i < arguments.size(); ++i) {
    std::string word = arguments[i];
    if (follows_targets && continues_targets(words.back(), word)) {
      words.back() += " " + word;
      continue;
    }
    follows_targets =
        command && (is_value ? words.back() == "--targets" : starts_with(word, "--targets="));
    if (std::exchange(is_value, false) || !command) {
      // It stays as it is.
    } else if (word == "--" || (command->get_name() == "run" && !starts_with(word, "-"))) {
      command = nullptr;
    } else if (starts_with(word, "-")) {
      if (until(word, "=") == "-lms") word.replace(0, 4, "--loop-ms");
      const std::string name(until(word, "="));
      const CLI::Option* option = command->get_option_no_throw(name);
      is_value = option && word == name && option->get_items_expected_min() > 0;
      // It would take the next word for the value of "--output=".
      if (option && word == name + "=" && option->get_items_expected_max() > 0) {
        words.push_back(name);
        word.clear();
      }
    } else {
      for (const CLI::App* child : command->get_subcommands({})) {
        if (child->get_name() == word) command = child;
      }
    }
    if (starts_with(word, "[") || starts_with(word, bracket_mark) || word == "{}" || word == "%%")
      word.insert(0, bracket_mark);
    words.push_back(word);
  }
  return words;
}

}  // namespace gpuprobe::cli
