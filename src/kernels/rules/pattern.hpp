// Regular expressions for the names of kernels. std::regex backtracks, which takes minutes or the
// whole stack on a template's long name, and the helper may use no other library.
#pragma once

#include <bitset>

#include "base/text.hpp"
#include "kernels/module.hpp"

namespace gpuprobe::kernels {

/// ECMAScript's syntax without back references. A search takes time in proportion to the text.
class Pattern {
 public:
  /// `option` is what the user gave it to. Throws Error.
  Pattern(string_view text, string_view option);

  [[nodiscard]] bool is_found_in(string_view text) const;
  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  /// The automaton reads from the end of a text to its start. One pass then finds every place at
  /// which a match starts, and that is also what a lookahead asks.
  struct State {
    enum class Kind { accept, byte, split, start, end, word_edge, lookahead } kind = Kind::accept;
    std::size_t next = 0;
    std::size_t other = 0;  ///< The second way of a split, or an index of `lookaheads_`.
    bool negated = false;
    std::bitset<256> bytes = {};
  };
  struct Node;
  class Parser;
  using Places = std::vector<bool>;

  std::size_t add_state(const State& state);
  std::size_t add_states(const Node& node, std::size_t next);
  [[nodiscard]] Places starts_of_matches(std::size_t entry, string_view text,
                                         const std::vector<Places>& lookaheads) const;

  std::string text_;
  std::vector<State> states_{State()};
  std::vector<std::size_t> lookaheads_;  ///< Their first states, inner ones first.
  std::size_t entry_ = 0;
};

}  // namespace gpuprobe::kernels
