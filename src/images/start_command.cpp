#include "images/start_command.hpp"

#include <algorithm>
#include <set>

#include "base/os/environment.hpp"
#include "base/os/file.hpp"
#include "images/rules/shell_text.hpp"
#include "loader/loaded.hpp"

namespace gpuprobe::images {
namespace {

constexpr const char* library_path = "LD_LIBRARY_PATH";
constexpr int most_commands = 1000;

bool is_shell(string_view program) {
  return is_one_of(file_name(program), {"sh", "bash", "dash", "ash", "zsh"});
}

// These run the command that follows their options. NVIDIA's script only prints a banner first.
bool is_launcher(string_view program) {
  return is_one_of(file_name(program), {"tini", "tini-static", "dumb-init", "docker-init",
                                        "catatonit", "env", "nohup", "nvidia_entrypoint.sh"});
}

// `path` is the program that `word` names, if there is one. Empty when the kernel can start it.
std::string why_it_cannot_start(const std::string& word, const std::string& path) {
  if (path.empty())
    return is_file(word) && contains(word, "/") ? "is not executable" : "is not in the image";
  std::string start;
  const bool is_script = read_file(path, 256, start) && starts_with(start, "#!");
  if (is_script && ends_with(until(start, "\n"), "\r")) return "has the line ends of Windows";
  const Strings line = is_script ? split(until(start.substr(2), "\n"), " \t")
                                 : Strings{read_linkage(path).interpreter};
  if (line.empty() || line[0].empty()) return {};
  const std::string& interpreter =
      line.size() > 1 && file_name(line[0]) == "env" && line[1][0] != '-' ? line[1] : line[0];
  return find_program(interpreter).empty()
             ? format("needs {}, which is not in the image", {interpreter})
             : "";
}

Fault fault_of_starting(const std::string& word, const std::string& why, Effect effect) {
  const std::string reason = format("its command {} {}", {word, why});
  return {
      effect,
      make_finding(Code::command_fails,
                   format(effect == Effect::fails ? "the image does not start: {}"
                                                  : "the image may not start: {}",
                          {reason}),
                   "Mend that, or correct ENTRYPOINT and CMD. What a volume brings is not seen."),
      "the image", reason};
}

Fault doubt_about_library_path() {
  const char* reason = "its command may change which libraries are loaded";
  return {Effect::doubt,
          make_finding(Code::library_not_found,
                       "a script of the image may replace LD_LIBRARY_PATH, or put a stub on it",
                       "Set the path with ENV, and have scripts only add to it."),
          "the image", reason};
}

class CommandFollower {
 public:
  explicit CommandFollower(Strings environment) : environment_(std::move(environment)) {}

  StartCommand run(const Strings& command) {
    follow(command, Effect::fails);
    start_.library_path = value_in(environment_, library_path);
    return start_;
  }

 private:
  // `if_missing` is what it means that the command cannot be started, if anything.
  void follow(Strings words, std::optional<Effect> if_missing) {
    if (words.empty() || ++commands_ > most_commands) return;
    const std::string word = words[0];
    words.erase(words.begin());
    const std::string path = locate(word);
    if (const std::string why = why_it_cannot_start(word, path); !why.empty()) {
      if (if_missing && (!start_.fault || if_missing == Effect::fails))
        start_.fault = fault_of_starting(word, why, *if_missing);
      return;
    }
    // conda run activates an environment.
    start_.may_set_library_path |=
        is_one_of(file_name(word), {"conda", "mamba", "micromamba", "pixi"});
    const bool is_binary = read_linkage(path).machine != 0;
    if (is_binary) append_once(start_.programs, real_path(path));
    if (is_launcher(word)) {
      follow_launcher(words, if_missing);
    } else if (!is_binary) {
      follow_script(path, words);
    } else if (is_shell(word)) {
      follow_shell(words, if_missing);
    } else {
      follow_arguments(words);
    }
  }

  [[nodiscard]] std::string in_current_folder(const std::string& path) const {
    return is_absolute(path) || folder_.empty() ? path : join_path(folder_, path);
  }

  [[nodiscard]] std::string locate(const std::string& word) const {
    return find_program(contains(word, "/") ? in_current_folder(word) : word,
                        value_in(environment_, "PATH"));
  }

  // A program such as gosu or mpirun starts one of its arguments.
  void follow_arguments(const Strings& words) {
    const auto program = std::find_if(words.begin(), words.end(), [this](const std::string& word) {
      return !locate(word).empty();
    });
    follow({program, words.end()}, {});
  }

  void follow_launcher(const Strings& words, std::optional<Effect> if_missing) {
    auto word = words.begin();
    for (; word != words.end() && (starts_with(*word, "-") || is_assignment(*word)); ++word) {
      if (is_assignment(*word)) assign(*word);
      // Any other option may take the next word for its value.
      if (word->front() == '-' && !is_one_of(*word, {"--", "-s", "-g", "-v"})) {
        follow_arguments({word, words.end()});
        return;
      }
    }
    follow({word, words.end()}, if_missing);
  }

  // A Dockerfile's `CMD app --fast` is stored as `/bin/sh -c "app --fast"`.
  void follow_shell(const Strings& words, std::optional<Effect> if_missing) {
    bool has_code = false;
    auto word = words.begin();
    for (; word != words.end() && starts_with(*word, "-"); ++word) {
      note_shell_option(*word);
      has_code |= !starts_with(*word, "--") && contains(*word, "c");
      if (ends_with(*word, "o") && word + 1 != words.end()) ++word;  // As in -o pipefail.
    }
    if (word == words.end()) return;
    if (has_code) {
      const auto name = word + 1;  // It becomes $0.
      follow_code(*word, {name == words.end() ? name : name + 1, words.end()}, "", if_missing);
    } else {
      const std::string script = in_current_folder(*word);
      follow_code(read_text(script), {word + 1, words.end()}, script, Effect::doubt);
    }
  }

  // A login shell and an interactive one read the profiles first.
  void note_shell_option(string_view option) {
    start_.may_set_library_path |=
        option == "--login" || (!starts_with(option, "--") && contains_any(option, {"l", "i"}));
  }

  void follow_script(const std::string& path, const Strings& arguments) {
    const std::string text = read_text(path);
    const Strings line = split(after(until(text, "\n"), "#!"), " \t");
    if (std::any_of(line.begin(), line.end(), is_shell)) {
      if (starts_with(line.back(), "-")) note_shell_option(line.back());
      follow_code(text, arguments, path, Effect::doubt);
    } else {
      start_.may_set_library_path |= contains(text, library_path);
    }
    follow_arguments(arguments);  // It may start them in a way that is not followed.
  }

  // `script` is the file that the code is from, if any.
  void follow_code(string_view code, const Strings& arguments, const std::string& script,
                   std::optional<Effect> if_missing) {
    if (!script.empty() && !scripts_.insert(real_path(script)).second) return;
    start_.may_set_library_path |= !value_in(environment_, "BASH_ENV").empty();
    const std::vector<ShellStatement> statements = shell_statements(code);
    for (const ShellStatement& statement : statements) {
      const bool is_last = &statement == &statements.back();
      const Strings written = apply(statement, is_last);
      if (written.empty() || (statement.is_conditional && !is_last && statement.words[0] != "exec"))
        continue;
      Strings words;
      for (const std::string& word : written) {
        if (is_one_of(word, {"$@", "\"$@\"", "\"${@}\"", "$*"})) {
          append_all(words, arguments);
        } else {
          words.push_back(expand_word(word, environment_));
        }
      }
      if (words.empty()) continue;
      // A script finds the program beside it by $(dirname "$0"), or the like.
      const bool is_made = contains(written[0], "$") && !contains_any(written[0], {"@", "*"});
      if (!script.empty() && contains(words[0], "/") && locate(words[0]).empty() &&
          (is_made || !is_absolute(words[0])))
        words[0] = join_path(parent_path(real_path(script)), file_name(words[0]));
      // An earlier statement may have made the program. A bare word may be the shell's own.
      const bool is_sure = is_last && !statement.is_conditional && !is_made &&
                           (starts_with(written[0], "/") || contains(written[0], "@")) &&
                           is_absolute(words[0]);
      follow(words, !is_sure                              ? std::nullopt
                    : statements.size() > 1 && if_missing ? Effect::doubt
                                                          : if_missing);
    }
  }

  // Does what the statement does to the shell itself. Gives the words of the command that it
  // starts.
  Strings apply(const ShellStatement& statement, bool is_last) {
    const Strings& words = statement.words;
    const auto command = std::find_if_not(words.begin(), words.end(), [](const std::string& word) {
      return is_assignment(word) || is_one_of(word, {"export", "exec"});
    });
    const bool lasts =
        command == words.end() || words[0] == "export" ? !statement.is_conditional : is_last;
    for (auto word = words.begin(); word != words.end(); ++word) {
      start_.may_set_library_path |= contains(*word, library_path);
      if (lasts && word < command && is_assignment(*word)) assign(*word);
      if (words[0] == "unset" && !statement.is_conditional) assign(*word + "=");
    }
    if (statement.is_conditional) note_what_may_run(statement);
    note_sourced_file(words);
    if (command == words.end() || words[0] == "export") return {};
    start_.may_set_library_path |=
        is_one_of(file_name(*command), {".", "source", "eval", "ldconfig"});
    if (*command == "cd" && command + 1 != words.end() && starts_with(command[1], "/"))
      folder_ = expand_word(command[1], environment_);
    return {command, words.end()};
  }

  // A statement that is not applied may still take the library path away, or put a stub on it.
  void note_what_may_run(const ShellStatement& statement) {
    const bool has_path = !value_in(environment_, library_path).empty();
    for (const std::string& word : statement.words) {
      const bool is_set = is_assignment(word) && until(word, "=") == library_path;
      const bool is_replaced = is_set ? !contains(after(word, "="), library_path)
                                      : statement.words[0] == "unset" && word == library_path;
      if (!start_.fault && ((is_replaced && has_path) || (is_set && contains(word, "/stubs"))))
        start_.fault = doubt_about_library_path();
    }
    note_sourced_file(statement.words);
  }

  // It may return at any line, so none of its statements is sure to run.
  void note_sourced_file(const Strings& words) {
    if (words.size() < 2 || !is_one_of(words[0], {".", "source"})) return;
    const std::string path = in_current_folder(expand_word(words[1], environment_));
    if (!scripts_.insert(real_path(path)).second || ++commands_ > most_commands) return;
    for (const ShellStatement& statement : shell_statements(read_text(path)))
      note_what_may_run(statement);
  }

  // Of a value that a command makes, only this is known: whether it keeps the old one.
  void assign(const std::string& word) {
    const std::string name(until(word, "="));
    start_.may_set_library_path |= name == library_path;
    if (!runs_a_command(word)) {
      apply_assignments(environment_, word);
    } else if (!contains(after(word, "="), name)) {
      apply_assignments(environment_, name + "=");
    }
  }

  Strings environment_;
  std::string folder_;  ///< Where a cd has led. Empty in the image's working folder.
  std::set<std::string> scripts_;
  int commands_ = 0;
  StartCommand start_;
};

}  // namespace

StartCommand follow_command(const Strings& command, const Strings& environment) {
  return CommandFollower(environment).run(command);
}

}  // namespace gpuprobe::images
