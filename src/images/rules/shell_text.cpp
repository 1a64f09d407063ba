#include "images/rules/shell_text.hpp"

#include <algorithm>

namespace gpuprobe::images {
namespace {

std::size_t name_length(string_view text) {
  return static_cast<std::size_t>(
      std::find_if(text.begin(), text.end(),
                   [](char c) { return !is_alphanumeric(c) && c != '_'; }) -
      text.begin());
}

// A word of the shell's, with its quotes, $NAME, ${NAME}, ${NAME:-word} and ${NAME:+word}.
class ShellWord {
 public:
  ShellWord(string_view text, const Strings& environment)
      : rest_(text), environment_(environment) {}

  std::string take_until(string_view ends, int depth = 0) {
    constexpr int deepest = 16;
    constexpr std::size_t longest = 1U << 17U;
    std::string word;
    while (!rest_.empty() && !contains(ends, rest_.substr(0, 1)) && depth < deepest &&
           word.size() < longest) {
      const char c = take();
      if (c == '\\' && !rest_.empty()) {
        word += take();
      } else if (c == '\'' && ends != "\"") {
        word += until(rest_, "'");
        rest_ = after(rest_, "'");
      } else if (c == '"') {
        word += take_enclosed("\"", depth);
      } else if (c == '$') {
        word += take_variable(depth);
      } else {
        word += c;
      }
    }
    return word;
  }

 private:
  char take() {
    const char c = rest_[0];
    rest_.remove_prefix(1);
    return c;
  }

  std::string take_enclosed(string_view end, int depth) {
    std::string word = take_until(end, depth + 1);
    if (!rest_.empty()) take();
    return word;
  }

  std::string take_variable(int depth) {
    const bool has_braces = starts_with(rest_, "{");
    if (has_braces) take();
    std::string value = value_in(environment_, rest_.substr(0, name_length(rest_)));
    rest_.remove_prefix(name_length(rest_));
    if (!has_braces) return value;
    if (starts_with(rest_, ":")) take();
    const char how = starts_with(rest_, "-") || starts_with(rest_, "+") ? take() : '-';
    std::string other = take_enclosed("}", depth);
    if (how == '+') return value.empty() ? "" : other;
    return value.empty() ? other : value;
  }

  string_view rest_;
  const Strings& environment_;
};

// The length of the word that `code` starts with. Quotes and $(...) hold it together.
std::size_t word_length(string_view code) {
  std::string closers;
  std::size_t at = 0;
  for (; at < code.size(); ++at) {
    const char c = code[at];
    const char awaited = closers.empty() ? ' ' : closers.back();
    if (closers.empty() && contains(" \t\r\n;&|", code.substr(at, 1))) break;
    if (!closers.empty() && c == awaited) {
      closers.pop_back();
    } else if (awaited == '\'') {
      continue;
    } else if (c == '\\') {
      ++at;
    } else if (c == '(' && (awaited == ')' || (at > 0 && code[at - 1] == '$'))) {
      closers += ')';
    } else if (c == '"' || c == '`' || (c == '\'' && awaited != '"')) {
      closers += c;
    }
  }
  return std::min(at, code.size());
}

class StatementReader {
 public:
  std::vector<ShellStatement> read(string_view code) {
    while (!code.empty()) {
      std::size_t length = 1;
      if (code[0] == '#') {
        length = until(code, "\n").size();
      } else if (starts_with(code, "\\\n")) {
        length = 2;
      } else if (starts_with(code, "&&") || starts_with(code, "||")) {
        length = 2;
        end_statement();
        is_chained_ = true;
      } else if (contains("\n;&|", code.substr(0, 1))) {
        end_statement();
      } else if (!contains(" \t\r", code.substr(0, 1))) {
        length = word_length(code);
        add_word(code.substr(0, length));
        if (starts_with(code, "<<")) document_end_ = name_of_document(code);
      }
      const bool ends_line = code[0] == '\n';
      code.remove_prefix(length);
      if (ends_line) skip_document(code);
    }
    end_statement();
    return std::move(statements_);
  }

 private:
  // The word that ends the text after <<WORD. Empty for <<<, which has none.
  static std::string name_of_document(string_view code) {
    code.remove_prefix(starts_with(code, "<<-") ? 3 : 2);
    code = trim(until(code, "\n"));
    return starts_with(code, "<") ? "" : expand_word(code.substr(0, word_length(code)), {});
  }

  void skip_document(string_view& code) {
    while (!document_end_.empty() && !code.empty()) {
      if (trim(until(code, "\n")) == document_end_) document_end_.clear();
      code = after(code, "\n");
    }
  }

  void add_word(string_view word) {
    if (word == "{" ||
        (words_.empty() && is_one_of(word, {"if", "for", "while", "until", "case"}))) {
      ++depth_;
      words_.clear();
    } else if (words_.empty() && is_one_of(word, {"fi", "done", "esac", "}"})) {
      depth_ = std::max(depth_ - 1, 0);
    } else if (!words_.empty() ||
               !(is_one_of(word, {"then", "do", "else", "elif", "!"}) || is_label(word))) {
      words_.emplace_back(word);
    }
  }

  // Of a case.
  static bool is_label(string_view word) { return ends_with(word, ")") && !contains(word, "("); }

  void end_statement() {
    if (words_.empty()) return;
    statements_.push_back({std::move(words_), depth_ > 0 || is_chained_});
    words_.clear();
    is_chained_ = false;
  }

  std::vector<ShellStatement> statements_;
  Strings words_;
  std::string document_end_;
  int depth_ = 0;
  bool is_chained_ = false;
};

}  // namespace

std::vector<ShellStatement> shell_statements(string_view code) {
  return StatementReader().read(code);
}

std::string value_in(const Strings& environment, string_view name) {
  const auto last =
      std::find_if(environment.rbegin(), environment.rend(),
                   [name](const std::string& entry) { return until(entry, "=") == name; });
  return last == environment.rend() ? "" : std::string(after(*last, "="));
}

std::string expand_word(string_view word, const Strings& environment) {
  return ShellWord(word, environment).take_until("");
}

bool is_assignment(string_view word) {
  return name_length(word) > 0 && starts_with(word.substr(name_length(word)), "=");
}

bool runs_a_command(string_view word) { return contains_any(word, {"$(", "`"}); }

void apply_assignments(Strings& environment, string_view script) {
  constexpr std::size_t most_variables = 1024;
  for (const std::string& line : split(script, "\n")) {
    const string_view text =
        starts_with(line, "export ") ? trim(after(line, " ")) : string_view(line);
    const std::string name(text.substr(0, name_length(text)));
    if (!is_assignment(text) || runs_a_command(text)) continue;
    const std::string entry =
        name + "=" + ShellWord(after(text, "="), environment).take_until(" \t;");
    environment.erase(
        std::remove_if(environment.begin(), environment.end(),
                       [&name](const std::string& old) { return until(old, "=") == name; }),
        environment.end());
    if (environment.size() < most_variables) environment.push_back(entry);
  }
}

}  // namespace gpuprobe::images
