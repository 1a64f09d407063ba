#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "binary/cubin.hpp"
#include "kernels/kernel_flow.hpp"
#include "kernels/object_kernels.hpp"
#include "loader/bytes.hpp"

namespace gpuprobe::kernels {
namespace {

using Names = std::unordered_set<string_view>;

constexpr string_view ptx_spaces = " \t\r\n";

string_view without_spaces(string_view text) {
  return text.substr(std::min(text.size(), text.find_first_not_of(ptx_spaces)));
}

// Takes the first word off `text`, with the spaces behind it.
string_view take_word(string_view& text) {
  const string_view word = until(text, ptx_spaces);
  text = without_spaces(text.substr(word.size()));
  return word;
}

// Steps through the statements of a function's body, from behind its opening brace.
class PtxStatements {
 public:
  explicit PtxStatements(string_view text) : rest_(text) {}

  /// The next instruction without its semicolon, or a label with its colon. Empty at the body's
  /// end.
  string_view next() {
    while (depth_ > 0) {
      rest_ = without_leading_comments(rest_);
      if (rest_.empty()) throw Damage{"a PTX function has no end"};
      if (rest_[0] == '{' || rest_[0] == '}' || rest_[0] == ';') {
        depth_ += rest_[0] == '{' ? 1 : rest_[0] == '}' ? -1 : 0;
        rest_.remove_prefix(1);
      } else if (is_one_of(rest_.substr(0, 5), {".loc ", ".loc\t"})) {
        rest_ = after(rest_, "\n");
      } else if (const string_view statement = take_statement(); statement[0] != '.') {
        return statement;
      }
    }
    return {};
  }

  [[nodiscard]] string_view rest() const { return rest_; }

 private:
  string_view take_statement() {
    const std::size_t word = until(rest_, " \t\r\n.;:").size();
    const bool is_label = rest_.substr(word, 1) == ":";
    const string_view statement = rest_.substr(0, is_label ? word + 1 : rest_.find(';'));
    rest_.remove_prefix(statement.size());
    return statement;
  }

  string_view rest_;
  int depth_ = 1;
};

Step::Kind ptx_step_kind(string_view opcode, string_view operands) {
  const string_view operation = until(opcode, ".");
  if (operation == "bra") return Step::Kind::branch;
  if (operation == "ret" || operation == "exit") return Step::Kind::exit;
  if (operation == "trap" || operation == "brkpt") return Step::Kind::trap;
  if (operation == "brx") return Step::Kind::leave;
  if (operation == "call")
    return contains_any(operands, {"__assertfail", "__assert_fail"}) ? Step::Kind::trap
           : contains(operands, "vprintf")                           ? Step::Kind::print
                                                                     : Step::Kind::leave;
  if (starts_with(opcode, "st.local")) return Step::Kind::spill;
  // Without optimisation, Clang keeps every variable on the stack.
  const bool is_variable = (operation == "ld" || operation == "st") && contains(operands, "[%SP");
  const bool computes =
      is_variable || starts_with(opcode, "ld.param") || starts_with(opcode, "st.param") ||
      is_one_of(operation, {"mov", "cvta", "cvt", "add", "sub", "mul", "mad", "and", "or", "xor",
                            "not", "shl", "shr", "setp", "selp"});
  return computes ? Step::Kind::compute : Step::Kind::work;
}

struct PtxBody {
  std::vector<Step> steps;
  bool uses_error_text = false;
};

// Reads a body up to its closing brace.
PtxBody read_ptx_body(PtxStatements& statements, const Names& error_texts) {
  PtxBody body;
  std::vector<Step>& steps = body.steps;
  std::unordered_map<string_view, std::size_t> labels;
  std::vector<std::pair<std::size_t, string_view>> branches;
  for (string_view text = statements.next(); !text.empty(); text = statements.next()) {
    if (text.back() == ':') {
      labels[text.substr(0, text.size() - 1)] = steps.size();
      continue;
    }
    const bool guarded = text[0] == '@';
    if (guarded) take_word(text);
    const string_view opcode = take_word(text);
    const Step::Kind kind = ptx_step_kind(opcode, text);
    if (kind == Step::Kind::branch) branches.emplace_back(steps.size(), trim(text));
    if (kind == Step::Kind::compute && !error_texts.empty())
      body.uses_error_text |= error_texts.count(trim(after(text, ","))) > 0;
    steps.push_back({kind, guarded});
  }
  for (const auto& [index, label] : branches) {
    const auto found = labels.find(label);
    if (found == labels.end()) {
      steps[index].kind = Step::Kind::leave;
    } else {
      steps[index].target = found->second;
    }
  }
  return body;
}

// A text is a variable such as `$str$1[3] = {110, 111, 0};`, or from Clang `_$_str1[3]`.
Names names_of_error_texts(string_view ptx) {
  constexpr std::size_t longest = 4096;
  Names names;
  for (const string_view start : {"$str", "_$_str"}) {
    const std::string mark = format(".b8 {}", {start});
    for (std::size_t at = ptx.find(mark); at != string_view::npos; at = ptx.find(mark, at + 1)) {
      const string_view variable = until(after(ptx.substr(at, longest), " "), "};");
      std::string text;
      for (const std::string& number : split(after(variable, "{"), ","))
        text += static_cast<char>(parse_number(number).value_or(0));
      if (reads_like_an_error(text)) names.insert(until(variable, "["));
    }
  }
  return names;
}

// Whether the text behind the last kernel stops within a function or a declaration.
bool is_cut_short(string_view text) {
  int depth = 0;
  bool in_declaration = false;
  for (text = without_leading_comments(text); !text.empty();
       text = without_leading_comments(text)) {
    if (text[0] == '"') {
      text = after(text.substr(1), "\"");
    } else {
      depth += text[0] == '{' ? 1 : text[0] == '}' ? -1 : 0;
      if (text[0] == ';' || text[0] == '}') in_declaration = false;
      if (text[0] == '.' && depth == 0)
        in_declaration |= is_one_of(
            until(text.substr(0, 9), ptx_spaces),
            {".visible", ".extern", ".weak", ".entry", ".func", ".global", ".const", ".shared"});
      text.remove_prefix(1);
    }
  }
  return depth > 0 || in_declaration;
}

}  // namespace

ObjectKernels read_ptx_kernels(string_view ptx) {
  if (!contains(ptx, ".version")) throw Damage{"it is marked as PTX, but has no .version line"};
  if (ptx.find_first_not_of('\0', ptx.find('\0')) != string_view::npos)
    throw Damage{"a part of its PTX was overwritten with zeros"};
  const bool for_debugging = contains(until(after(ptx, ".target "), "\n"), "debug");
  const Names error_texts = names_of_error_texts(ptx);
  ObjectKernels result;
  string_view tail = ptx;
  for (string_view rest = after(ptx, ".entry "); !rest.empty(); rest = after(rest, ".entry ")) {
    const string_view name = until(without_spaces(rest), " \t\r\n({;");
    // A declaration ends before any body starts. `.pragma "..."` may stand between the two.
    const string_view head = until(rest, "{;");
    if (rest.substr(head.size(), 1) != "{" && !contains(head, ".pragma")) {
      rest.remove_prefix(head.size());
      continue;
    }
    PtxStatements statements(after(rest, "{"));
    const PtxBody body = read_ptx_body(statements, error_texts);
    tail = rest = statements.rest();
    KernelCode kernel;
    kernel.has_parameters = contains(head, ".param");
    if (!for_debugging)
      kernel.body = classify_body(
          body.steps.size(), [&body](std::size_t at) { return body.steps[at]; },
          body.uses_error_text && may_have_lost_its_work(name));
    result.emplace_back(name, kernel);
  }
  if (is_cut_short(tail)) throw Damage{"its PTX is cut short"};
  return result;
}

}  // namespace gpuprobe::kernels
