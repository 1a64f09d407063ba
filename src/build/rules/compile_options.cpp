#include "build/rules/compile_options.hpp"

namespace gpuprobe::build {
namespace {

// "head:rest" of a generator expression whose inner ones are evaluated already. A condition gives
// "1" or "0", or nothing when it cannot be told.
std::string evaluate(string_view expression, const CompileContext& context) {
  const string_view head = until(expression, ":");
  const string_view rest = after(expression, ":");
  const Strings arguments = split(rest, ",");
  const auto truth = [](bool holds) { return holds ? "1" : "0"; };
  if (head == "1" || head == "BUILD_INTERFACE") return std::string(rest);
  if (head == "COMMA") return ",";
  if (head == "SEMICOLON") return ";";
  if (head == "COMPILE_LANG_AND_ID") return truth(until(rest, ",") == context.language);
  if (head == "COMPILE_LANGUAGE") return truth(includes(arguments, context.language));
  if (head == "CONFIG" && !context.build_type.empty())
    return truth(includes(split(lower(rest), ","), lower(context.build_type)));
  if (head == "NOT" && !rest.empty()) return truth(rest == "0");
  if (head == "BOOL" && !rest.empty())
    return truth(!is_false(rest) && !ends_with(rest, "NOTFOUND"));
  if (head == "OR" && includes(arguments, "1")) return "1";
  const bool all_known = !contains(format(",{},", {rest}), ",,");
  if (head == "AND" && all_known) return truth(!includes(arguments, "0"));
  return {};
}

}  // namespace

Strings evaluate_list(string_view list, const CompileContext& context) {
  std::string text(list);
  for (std::size_t open = 0; (open = text.rfind("$<")) != std::string::npos;) {
    const std::size_t close = text.find('>', open);
    if (close == std::string::npos) {
      text.resize(open);
    } else {
      text.replace(open, close + 1 - open,
                   evaluate(string_view(text).substr(open + 2, close - open - 2), context));
    }
  }
  return split(text, ";");
}

Strings options_for(string_view options, const CompileContext& context) {
  Strings words;
  for (const std::string& item : evaluate_list(options, context))
    append_all(words, split(starts_with(item, "SHELL:") ? after(item, ":") : item, " \t"));
  return words;
}

}  // namespace gpuprobe::build
