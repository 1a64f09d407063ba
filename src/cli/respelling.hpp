// Gets words past CLI11 that it would misread. A header, so that CLI11 is compiled only once.
#pragma once

#include <CLI/CLI.hpp>
#include <utility>

#include "base/os/file.hpp"
#include "cli/commands.hpp"
#include "fleet/names/gpu_lookup.hpp"
#include "formats/spelling.hpp"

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

// The option or command that a mistyped word is nearest to. Empty when none is near.
inline std::string nearest_word(const std::string& word, const CLI::App& command) {
  Strings known;
  for (const CLI::App* child : command.get_subcommands({})) known.push_back(child->get_name());
  for (const CLI::Option* option : command.get_options()) {
    for (const std::string& name : option->get_lnames()) known.push_back("--" + name);
  }
  std::string nearest;
  std::size_t least = word.size() > 4 ? 5 : 3;
  for (const std::string& name : known) {
    const std::size_t distance =
        word.size() > 3 && starts_with(name, word) ? 1 : edit_distance(lower(word), name);
    if (distance >= least) continue;
    least = distance;
    nearest = name;
  }
  return nearest;
}

// The arguments as CLI11 must see them to understand what was meant.
inline Strings respelled(const Strings& arguments, const CLI::App& app) {
  Strings words{arguments.at(0)};
  if (arguments.size() > 1 && arguments[1] == "help") {
    words.insert(words.end(), arguments.begin() + 2, arguments.end());
    const bool is_known =
        words.size() == 1 || !app.get_subcommands([&words](const CLI::App* child) {
                                   return child->get_name() == words[1];
                                 })
                                  .empty();
    if (is_known) words.emplace_back("--help");
    return words;
  }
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
