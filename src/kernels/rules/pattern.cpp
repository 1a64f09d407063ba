#include "kernels/rules/pattern.hpp"

#include <algorithm>
#include <utility>

#include "base/finding.hpp"

namespace gpuprobe::kernels {
namespace {

using ByteSet = std::bitset<256>;

constexpr std::size_t most_pattern_states = 20000;

struct BadPattern {
  const char* cause;
};

std::size_t byte_of(char c) { return static_cast<unsigned char>(c); }
bool is_in_word(char c) { return is_alphanumeric(c) || c == '_'; }

ByteSet only_byte(std::size_t byte) { return ByteSet().set(byte); }

ByteSet named_class(string_view name) {
  // Each pair of characters is a range.
  const std::pair<string_view, string_view> classes[] = {
      {"alnum", "09AZaz"},   {"alpha", "AZaz"},
      {"blank", "\t\t  "},   {"cntrl", "\x01\x1f\x7f\x7f"},
      {"digit", "09"},       {"graph", "!~"},
      {"lower", "az"},       {"print", " ~"},
      {"punct", "!/:@[`{~"}, {"space", "\t\r  "},
      {"upper", "AZ"},       {"xdigit", "09AFaf"}};
  for (const auto& [known, ranges] : classes) {
    if (name != known) continue;
    ByteSet bytes;
    for (std::size_t i = 0; i < ranges.size(); i += 2) {
      for (std::size_t byte = byte_of(ranges[i]); byte <= byte_of(ranges[i + 1]); ++byte)
        bytes.set(byte);
    }
    return bytes;
  }
  throw BadPattern{"it names an unknown class of characters"};
}

}  // namespace

struct Pattern::Node {
  enum class Kind { state, sequence, choice, repeat } kind = Kind::sequence;
  State state = {};
  std::vector<Node> parts = {};
  std::int64_t least = 0;
  Number most = {};
};

class Pattern::Parser {
 public:
  explicit Parser(string_view text) : rest_(text) {}

  Node whole() {
    Node node = choice();
    if (!rest_.empty()) throw BadPattern{"a ) has no ("};
    return node;
  }

 private:
  bool take(string_view word) {
    if (!starts_with(rest_, word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  char take_any() {
    if (rest_.empty()) throw BadPattern{"it ends within [ ] or after a backslash"};
    const char c = rest_[0];
    rest_.remove_prefix(1);
    return c;
  }

  string_view take_until(string_view end, const char* fault) {
    const std::size_t at = rest_.find(end);
    if (at == string_view::npos) throw BadPattern{fault};
    const string_view text = rest_.substr(0, at);
    rest_.remove_prefix(at + end.size());
    return text;
  }

  Node choice() {
    Node node{Node::Kind::choice};
    do {
      Node& sequence = node.parts.emplace_back();
      while (!rest_.empty() && rest_[0] != '|' && rest_[0] != ')')
        sequence.parts.push_back(repeated(atom()));
    } while (take("|"));
    return node;
  }

  Node group() {
    if (++depth_ > 100) throw BadPattern{"its groups are nested too deeply"};
    Node node = choice();
    if (!take(")")) throw BadPattern{"a ( has no )"};
    --depth_;
    return node;
  }

  Node repeated(Node part) {
    Node node{Node::Kind::repeat};
    if (take("+")) {
      node.least = 1;
    } else if (take("?")) {
      node.most = 1;
    } else if (take("{")) {
      const string_view counts = take_until("}", "a { has no }");
      const string_view most = contains(counts, ",") ? after(counts, ",") : counts;
      node.least = parse_number(until(counts, ",")).value_or(-1);
      node.most = parse_number(most);
      if (node.least < 0 || (!most.empty() && node.most < node.least))
        throw BadPattern{"its { } hold no range of counts"};
    } else if (!take("*")) {
      return part;
    }
    take("?");  // Whether it is greedy does not change whether there is a match.
    node.parts.push_back(std::move(part));
    return node;
  }

  Node atom() {
    const auto node_of = [](State::Kind kind, bool negated = false, const ByteSet& bytes = {}) {
      return Node{Node::Kind::state, {kind, 0, 0, negated, bytes}};
    };
    for (const bool negated : {false, true}) {
      if (take(negated ? "\\B" : "\\b")) return node_of(State::Kind::word_edge, negated);
      if (!take(negated ? "(?!" : "(?=")) continue;
      Node node = node_of(State::Kind::lookahead, negated);
      node.parts.push_back(group());
      return node;
    }
    if (take("(?:") || take("(")) return group();
    if (take("^")) return node_of(State::Kind::start);
    if (take("$")) return node_of(State::Kind::end);
    if (take(".")) return node_of(State::Kind::byte, false, ByteSet().set());
    if (take("[")) return node_of(State::Kind::byte, false, bracket());
    if (contains("*+?{", rest_.substr(0, 1))) throw BadPattern{"a repetition follows nothing"};
    return node_of(State::Kind::byte, false, character());
  }

  ByteSet character() {
    if (!take("\\")) return only_byte(byte_of(take_any()));
    const char c = take_any();
    if (c == 'd' || c == 'D') return c == 'd' ? named_class("digit") : ~named_class("digit");
    if (c == 's' || c == 'S') return c == 's' ? named_class("space") : ~named_class("space");
    const ByteSet word = named_class("alnum").set('_');
    if (c == 'w' || c == 'W') return c == 'w' ? word : ~word;
    if (is_digit(c)) throw BadPattern{"a back reference cannot be matched in linear time"};
    if (c == 'x') {
      const Number value = parse_number(std::string{take_any(), take_any()}, 16);
      if (!value) throw BadPattern{"\\x lacks its two digits"};
      return only_byte(static_cast<std::size_t>(*value));
    }
    const std::size_t control = string_view("tnvfr").find(c);
    return only_byte(control == string_view::npos ? byte_of(c) : '\t' + control);
  }

  ByteSet bracket() {
    const bool negated = take("^");
    ByteSet bytes;
    while (!take("]")) {
      const ByteSet first =
          take("[:") ? named_class(take_until(":]", "a [: has no :]")) : character();
      bytes |= first;
      if (starts_with(rest_, "-]") || !take("-")) continue;
      const ByteSet last = character();
      bool inside = false;
      for (std::size_t byte = 0; byte < bytes.size() && !last[byte]; ++byte)
        bytes[byte] = (inside |= first[byte]) || bytes[byte];
      if (first.count() != 1 || last.count() != 1 || (!inside && first != last))
        throw BadPattern{"its [ ] hold a range that is none"};
      bytes |= last;
    }
    return negated ? ~bytes : bytes;
  }

  string_view rest_;
  int depth_ = 0;
};

Pattern::Pattern(string_view text, string_view option) : text_(text) {
  try {
    entry_ = add_states(Parser(text).whole(), 0);
  } catch (const BadPattern& bad) {
    reject(Code::bad_input,
           format("{} is \"{}\", which is not a regular expression: {}", {option, text, bad.cause}),
           "Put a character such as ( or * in brackets to match it as it is: [(].");
  }
}

std::size_t Pattern::add_state(const State& state) {
  if (states_.size() == most_pattern_states) throw BadPattern{"it is too large"};
  states_.push_back(state);
  return states_.size() - 1;
}

// Gives the first of the states that read `node` backwards and then go on to `next`.
std::size_t Pattern::add_states(const Node& node, std::size_t next) {
  const auto either = [this](std::size_t a, std::size_t b) {
    return add_state({State::Kind::split, a, b});
  };
  if (node.kind == Node::Kind::state) {
    State state = node.state;
    state.next = next;
    if (state.kind == State::Kind::lookahead) {
      const std::size_t entry = add_states(node.parts[0], 0);
      state.other = lookaheads_.size();
      lookaheads_.push_back(entry);
    }
    return add_state(state);
  }
  std::size_t entry = either(next, next);  // So that even repeating nothing comes to the limit.
  if (node.kind == Node::Kind::sequence) {
    for (const Node& part : node.parts) entry = add_states(part, entry);
  } else if (node.kind == Node::Kind::choice) {
    entry = add_states(node.parts[0], next);
    for (std::size_t i = 1; i < node.parts.size(); ++i)
      entry = either(entry, add_states(node.parts[i], next));
  } else {
    if (!node.most) {
      const std::size_t again = add_states(node.parts[0], entry);
      states_[entry].other = again;
    }
    for (std::int64_t i = node.least; i < node.most.value_or(0); ++i)
      entry = either(add_states(node.parts[0], entry), next);
    for (std::int64_t i = 0; i < node.least; ++i) entry = add_states(node.parts[0], entry);
  }
  return entry;
}

Pattern::Places Pattern::starts_of_matches(std::size_t entry, string_view text,
                                           const std::vector<Places>& lookaheads) const {
  Places starts(text.size() + 1);
  std::vector<std::size_t> seen_at(states_.size(), string_view::npos);
  std::vector<std::size_t> here;
  std::vector<std::size_t> before;
  for (std::size_t at = text.size() + 1; at-- > 0; here.swap(before)) {
    for (here.push_back(entry); !here.empty();) {
      const std::size_t index = here.back();
      here.pop_back();
      if (std::exchange(seen_at[index], at) == at) continue;
      const State& state = states_[index];
      bool holds = false;
      switch (state.kind) {
        case State::Kind::accept: starts[at] = true; break;
        case State::Kind::byte:
          if (at > 0 && state.bytes[byte_of(text[at - 1])]) before.push_back(state.next);
          break;
        case State::Kind::split:
          if (state.other != state.next) here.push_back(state.other);
          holds = true;
          break;
        case State::Kind::start: holds = at == 0; break;
        case State::Kind::end: holds = at == text.size(); break;
        case State::Kind::word_edge:
          holds =
              (at > 0 && is_in_word(text[at - 1])) != (at < text.size() && is_in_word(text[at]));
          break;
        case State::Kind::lookahead: holds = lookaheads[state.other][at]; break;
      }
      if (holds != state.negated) here.push_back(state.next);
    }
  }
  return starts;
}

bool Pattern::is_found_in(string_view text) const {
  std::vector<Places> lookaheads;
  lookaheads.reserve(lookaheads_.size());
  for (const std::size_t entry : lookaheads_)
    lookaheads.push_back(starts_of_matches(entry, text, lookaheads));
  const Places starts = starts_of_matches(entry_, text, lookaheads);
  return std::find(starts.begin(), starts.end(), true) != starts.end();
}

}  // namespace gpuprobe::kernels
