#include "fleet/names/host_ranges.hpp"

#include <algorithm>

namespace gpuprobe::fleet {
namespace {

// "01-03,07" gives 01, 02, 03 and 07.
std::optional<Strings> numbers_in(string_view ranges) {
  constexpr std::size_t most_digits = 12;
  Strings numbers;
  for (const std::string& range : split(ranges, ",")) {
    const string_view first = until(range, "-");
    const Number low = parse_number(first);
    const Number high = contains(range, "-") ? parse_number(after(range, "-")) : low;
    if (!low || !high || *high < *low || range.size() > 2 * most_digits ||
        static_cast<std::size_t>(*high - *low) + numbers.size() >= most_hosts)
      return {};
    for (std::int64_t step = 0; step <= *high - *low; ++step) {
      const std::string digits = std::to_string(*low + step);
      numbers.push_back(std::string(first.size() - std::min(first.size(), digits.size()), '0') +
                        digits);
    }
  }
  return numbers.empty() ? std::nullopt : std::optional(numbers);
}

}  // namespace

std::optional<Strings> expand_host_ranges(string_view list) {
  constexpr std::size_t longest_name = 255;
  Strings hosts;
  Strings names{""};  // Of the entry that is being read.
  for (;;) {
    const string_view text = until(list, "[,");
    list.remove_prefix(text.size());
    if (contains(text, "]") || names[0].size() + text.size() > longest_name) return {};
    for (std::string& name : names) name += text;
    if (!starts_with(list, "[")) {
      if (!names[0].empty()) append_all(hosts, names);
      if (list.empty() || hosts.size() > most_hosts) break;
      list.remove_prefix(1);
      names = {""};
      continue;
    }
    const std::optional<Strings> numbers = numbers_in(until(list.substr(1), "]"));
    if (!contains(list, "]") || !numbers || numbers->size() * names.size() > most_hosts) return {};
    list = after(list, "]");
    Strings longer;
    for (const std::string& name : names) {
      for (const std::string& number : *numbers) longer.push_back(name + number);
    }
    names = std::move(longer);
  }
  return hosts.size() > most_hosts ? std::nullopt : std::optional(hosts);
}

}  // namespace gpuprobe::fleet
