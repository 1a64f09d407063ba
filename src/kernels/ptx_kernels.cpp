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

// Of an instruction with an address.
Step::Kind kind_of_access(string_view opcode, string_view operands) {
  const string_view operation = until(opcode, ".");
  if (starts_with(opcode, "st.local")) return Step::Kind::spill;
  // The first space is the one that is written. Without optimisation, Clang keeps every variable
  // on the stack.
  const std::size_t global = opcode.find(".global");
  const bool is_shared = opcode.find(".shared") < global && !contains(opcode, ".shared::cluster");
  if (contains_any(opcode, {".param", ".local", ".const"}) || contains(operands, "[%SP") ||
      (is_shared && global == string_view::npos && operation != "mbarrier"))
    return Step::Kind::compute;
  if (is_one_of(operation, {"ld", "ldu", "tex", "tld4", "txq", "suld", "suq", "prefetch",
                            "prefetchu", "mbarrier", "fence"}) ||
      contains_any(opcode, {".load", ".ld_reduce", ".prefetch"}) ||
      (operation == "cp" && opcode.find(".shared") < global && global != string_view::npos))
    return Step::Kind::wait;
  if (is_one_of(operation, {"st", "atom", "red"}) && !contains_any(opcode, {".global", ".shared"}))
    return Step::Kind::generic_write;
  return is_one_of(operation,
                   {"st", "atom", "red", "sust", "sured", "cp", "multimem", "wmma", "tensormap"})
             ? Step::Kind::work
             : Step::Kind::unclear;
}

Step::Kind ptx_step_kind(string_view opcode, string_view operands) {
  const string_view operation = until(opcode, ".");
  if (operation == "bra") return Step::Kind::branch;
  if (operation == "ret") return Step::Kind::end_of_call;
  if (operation == "exit") return Step::Kind::exit;
  if (operation == "trap" || operation == "brkpt") return Step::Kind::trap;
  if (operation == "brx") return Step::Kind::branch_by_table;
  if (operation == "call") return Step::Kind::call;
  if (contains(operands, "[")) return kind_of_access(opcode, operands);
  const bool waits = operation == "nanosleep" ||
                     (operation == "mov" && contains_any(operands, {"%clock", "%globaltimer"}));
  return waits ? Step::Kind::wait : Step::Kind::compute;
}

// The name that follows the list of results, if there is one.
string_view function_name(string_view text) {
  text = without_spaces(text);
  if (starts_with(text, "(")) text = after(text, ")");
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(", \t\r\n")));
  return until(text, " \t\r\n({,;");
}

// Whether a body follows the heading that `text` starts with. `.pragma "...";` may stand between
// them.
bool has_body(string_view text) {
  const string_view head = until(text, "{;");
  return text.substr(head.size(), 1) == "{" || contains(head, ".pragma");
}

// Where the body of each function starts. They are looked for when the first is called.
class PtxFunctions {
 public:
  explicit PtxFunctions(string_view ptx) : ptx_(ptx) {}

  Step call_of(string_view name) {
    for (; searched_ < ptx_.size(); searched_ += until(ptx_.substr(searched_), "{;").size()) {
      searched_ = std::min(ptx_.find(".func ", searched_), ptx_.size());
      const string_view heading = after(ptx_.substr(searched_), " ");
      const string_view head = until(heading, "{;");
      if (heading.substr(head.size(), 1) == "{")
        starts_[function_name(head)] = ptx_.size() - heading.size() + head.size() + 1;
    }
    const auto found = starts_.find(name);
    if (found == starts_.end()) return {kind_of_outside_call(name)};
    return {Step::Kind::call, false, found->second};
  }

 private:
  string_view ptx_;
  std::size_t searched_ = 0;
  std::unordered_map<string_view, std::size_t> starts_;
};

struct PtxBody {
  std::vector<Step> steps;
  bool uses_error_text = false;
};

// Reads a body up to its closing brace.
PtxBody read_ptx_body(PtxStatements& statements, PtxFunctions& functions,
                      const Names& error_texts) {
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
    steps.push_back(kind == Step::Kind::call ? functions.call_of(function_name(text)) : Step{kind});
    steps.back().conditional = guarded;
  }
  steps.push_back({Step::Kind::end_of_call});
  for (const auto& [index, label] : branches) {
    const auto found = labels.find(label);
    if (found == labels.end()) {
      steps[index].kind = Step::Kind::unclear;
    } else {
      steps[index].target = found->second;
    }
  }
  return body;
}

Routine routine_of(std::vector<Step> steps) {
  const std::size_t count = steps.size();
  return {0, count, [steps = std::move(steps)](std::size_t at) { return steps[at]; }};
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
  // Without a stack or shared memory, whatever it writes outlives it.
  const bool may_write_own_variables = for_debugging && contains_any(ptx, {".local", ".shared"});
  const Names error_texts = names_of_error_texts(ptx);
  PtxFunctions functions(ptx);
  KernelFlow flow([&](std::uint64_t start) {
    PtxStatements statements(ptx.substr(static_cast<std::size_t>(start)));
    return routine_of(read_ptx_body(statements, functions, {}).steps);
  });
  ObjectKernels result;
  string_view tail = ptx;
  for (string_view rest = after(ptx, ".entry "); !rest.empty(); rest = after(rest, ".entry ")) {
    const string_view name = until(without_spaces(rest), " \t\r\n({;");
    const string_view head = until(rest, "{;");
    if (!has_body(rest)) {
      rest.remove_prefix(head.size());
      continue;
    }
    PtxStatements statements(after(rest, "{"));
    PtxBody body = read_ptx_body(statements, functions, error_texts);
    for (Step& step : body.steps) {
      if (step.kind == Step::Kind::end_of_call) step.kind = Step::Kind::exit;
    }
    tail = rest = statements.rest();
    KernelCode kernel;
    kernel.has_parameters = contains(head, ".param");
    kernel.body = flow.classify(routine_of(std::move(body.steps)),
                                body.uses_error_text && may_have_lost_its_work(name));
    if (may_write_own_variables) kernel.body = certain_without_optimisation(kernel.body);
    result.emplace_back(name, kernel);
  }
  if (is_cut_short(tail)) throw Damage{"its PTX is cut short"};
  return result;
}

}  // namespace gpuprobe::kernels
