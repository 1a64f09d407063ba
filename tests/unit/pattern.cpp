#include "kernels/rules/pattern.hpp"

#include <random>
#include <regex>

#include "support.hpp"

namespace gpuprobe::test {
namespace {

std::string random_pattern(std::mt19937& random, int depth) {
  const char* atoms[] = {"a",   "b",   "_",   ".",   "[ab]", "[^a]",       "[0-9a]",
                         "\\d", "\\w", "\\W", "\\(", "[(<]", "[[:alpha:]]"};
  const char* repeats[] = {"", "", "", "*", "+", "?", "{2}", "{1,}", "{0,2}", "*?"};
  const char* edges[] = {"^", "$", "\\b", "\\B"};
  std::string text;
  for (auto count = 1 + random() % 3; count > 0; --count) {
    const auto kind = random() % 10;
    if (kind == 0 && depth == 2) {
      text += edges[random() % 4];
    } else if (kind == 1 && depth > 0) {
      text += format(random() % 2 ? "(?={})" : "(?!{})", {random_pattern(random, depth - 1)});
    } else if (kind == 2 && depth > 0) {
      text += format("({}|{}){}", {random_pattern(random, depth - 1), random_pattern(random, 0),
                                   repeats[random() % std::size(repeats)]});
    } else {
      text += format("{}{}",
                     {atoms[random() % std::size(atoms)], repeats[random() % std::size(repeats)]});
    }
  }
  return text;
}

}  // namespace

TEST_CASE("a pattern matches what std::regex matches") {
  std::mt19937 random(23);
  for (int round = 0; round < 1500; ++round) {
    const std::string text = random_pattern(random, 2);
    const Pattern ours(text, "--filter");
    const std::regex theirs(text);
    for (int i = 0; i < 8; ++i) {
      std::string name;
      for (auto count = 1 + random() % 6; count > 0; --count) name += "aab_1(<"[random() % 7];
      REQUIRE_MESSAGE(ours.is_found_in(name) == std::regex_search(name, theirs), text, " in ",
                      name);
    }
  }
}

TEST_CASE("a pattern sees the whole of a long name, and never backtracks") {
  const std::string name = std::string(200000, 'a') + "gemm";
  CHECK(Pattern(".*gemm$", "").is_found_in(name));
  CHECK(Pattern("^(?!.*half)a", "").is_found_in(name));
  CHECK_FALSE(Pattern("(a*)*b", "").is_found_in(name));
}

TEST_CASE("a bad pattern is refused with its cause") {
  const std::pair<const char*, const char*> rows[] = {{"(", "has no )"},
                                                      {"a)", "has no ("},
                                                      {"[a", "ends within"},
                                                      {"*gemm", "follows nothing"},
                                                      {"a{2,1}", "range"},
                                                      {"[z-a]", "range"},
                                                      {"(a)\\1", "back reference"},
                                                      {"(((){99}){99}){99}", "too large"}};
  for (const auto& row : rows)
    CHECK_HAS(refusal([&] { return Pattern(row.first, "EXCEPT"); }), row.second);
}

}  // namespace gpuprobe::test
