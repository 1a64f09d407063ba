#include "kernels/sass.hpp"

#include <array>
#include <cstring>

#include "loader/bytes.hpp"

namespace gpuprobe::kernels {
namespace {

constexpr std::size_t instruction_size = 16;  // From 7.0 on.

// The low 9 bits of an instruction. The next 3 give the form of its operands.
namespace opcode {
enum : std::uint64_t {
  read_counter = 0x005,
  read_counter_uniform = 0x0cb,
  read_special = 0x119,
  first_with_effect = 0x11a,  // Barriers, and all that controls the flow or reaches memory.
  call_absolute = 0x143,
  call = 0x144,
  branch = 0x147,
  branch_by_table = 0x149,
  exit = 0x14d,
  end_of_call = 0x150,
  branch_by_uniform_table = 0x158,
  trap = 0x15c,
  load_local = 0x183,
  store_local = 0x187,
  memory_barrier = 0x192,
  read_special_uniform = 0x1c3,
  count = 0x200,
};
}

// By opcode, for those whose operands do not matter. The names are nvdisasm's.
constexpr std::array<Step::Kind, opcode::count> plain_kinds = [] {
  std::array<Step::Kind, opcode::count> kinds{};
  for (std::size_t i = opcode::first_with_effect; i < kinds.size(); ++i)
    kinds[i] = Step::Kind::unclear;
  // DEPBAR to BAR, BSYNC, BREAK, BSSY, YIELD, WARPSYNC, LEPC, BMOV, LDC, LDL, LDS, STS, SHFL,
  // ATOMS, MATCH, QSPC, ERRBAR, LDCU, LDGDEPBAR, R2UR, REDUX, WARPGROUP, FENCE, UCGABAR, USETMAXREG
  // and HGMMA.
  for (const unsigned i :
       {0x11aU, 0x11bU, 0x11cU, 0x11dU, 0x141U, 0x142U, 0x145U, 0x146U, 0x148U, 0x14eU, 0x155U,
        0x156U, 0x182U, 0x183U, 0x184U, 0x188U, 0x189U, 0x18cU, 0x18dU, 0x1a1U, 0x1aaU, 0x1abU,
        0x1acU, 0x1afU, 0x1c2U, 0x1c4U, 0x1c5U, 0x1c6U, 0x1c7U, 0x1c8U, 0x1f0U})
    kinds[i] = Step::Kind::compute;
  // NANOSLEEP, TEX, TLD4, TLD, LD, LDG, CCTL, SULD, LDGMC, SYNCS, LDGSTS, ARRIVES, UTMALDG,
  // UTMACMDFLUSH and UTMACCTL.
  for (const unsigned i :
       {0x15dU, 0x160U, 0x161U, 0x163U, 0x164U, 0x166U, 0x167U, 0x17eU, 0x180U, 0x181U,
        0x18fU, 0x199U, 0x1a4U, 0x1a7U, 0x1aeU, 0x1b0U, 0x1b2U, 0x1b4U, 0x1b7U, 0x1b9U})
    kinds[i] = Step::Kind::wait;
  // STG, RED, SUST, SURED, ATOMG, REDG, UTMASTG, UTMAREDG, UBLKCP and UBLKRED.
  for (const unsigned i : {0x17fU, 0x186U, 0x18eU, 0x19bU, 0x19cU, 0x19dU, 0x19eU, 0x19fU, 0x1a3U,
                           0x1a6U, 0x1a8U, 0x1a9U, 0x1b5U, 0x1b6U, 0x1baU, 0x1bbU})
    kinds[i] = Step::Kind::work;
  // ST and ATOM.
  for (const unsigned i : {0x185U, 0x18aU, 0x18bU, 0x1a2U}) kinds[i] = Step::Kind::generic_write;
  kinds[opcode::store_local] = Step::Kind::spill;
  kinds[opcode::branch_by_table] = Step::Kind::branch_by_table;
  kinds[opcode::branch_by_uniform_table] = Step::Kind::branch_by_table;
  return kinds;
}();

// A routine is known by its function's symbol and its first instruction.
constexpr unsigned symbol_shift = 32;
constexpr std::uint64_t instruction_mask = 0xffffffff;

std::uint64_t word_at(string_view code, std::size_t offset) {
  std::uint64_t word = 0;
  std::memcpy(&word, code.data() + offset, sizeof word);
  return word;
}

// In bytes, from the next instruction.
std::int64_t branch_distance(std::uint64_t word, Capability capability) {
  const std::int64_t high = static_cast<std::int64_t>(word) >> 34;
  return 4 * (capability.major < 9 ? high
                                   : high * 256 + static_cast<std::int64_t>(word >> 16U & 0xffU));
}

Step decode_sass(const SassFunction& function, std::uint64_t symbol, Capability capability,
                 std::size_t index) {
  constexpr std::uint64_t always = 7;
  constexpr std::uint64_t plain_form = 4;
  constexpr std::uint64_t clocks = 0x50;        // The four special registers from here on.
  constexpr std::uint64_t debuggers_scope = 5;  // Of MEMBAR.SC.VC, which -G puts before each exit.
  const std::size_t offset = index * instruction_size;
  const std::uint64_t word = word_at(function.code, offset);
  const std::uint64_t high = word_at(function.code, offset + 8);
  const bool guarded = (word >> 12U & 0xfU) != always;
  const bool is_plain = (word >> 9U & 7U) == plain_form;
  // What steers the flow can have a second condition.
  const bool conditional = guarded || (high >> 23U & 0xfU) != always;
  const auto target = [&] {
    const std::int64_t steps = branch_distance(word, capability) / std::int64_t{instruction_size};
    return index + 1 + static_cast<std::size_t>(steps);
  };
  switch (const std::uint64_t operation = word & 0x1ffU) {
    case opcode::exit:
    case opcode::branch:
      return {operation == opcode::exit ? Step::Kind::exit : Step::Kind::branch,
              conditional || !is_plain || (word >> 32U & 3U) != 0, target()};
    case opcode::trap: return {Step::Kind::trap, guarded};
    case opcode::end_of_call: return {Step::Kind::end_of_call, conditional};
    case opcode::call:
    case opcode::call_absolute:
      if (const auto call = function.calls.find(offset); call != function.calls.end())
        return {call->second.kind, conditional, call->second.target << symbol_shift};
      if (operation == opcode::call_absolute || !is_plain) return {Step::Kind::unclear};
      return {Step::Kind::call, conditional,
              symbol << symbol_shift | (target() & instruction_mask)};
    case opcode::read_counter:
    case opcode::read_counter_uniform:
    case opcode::read_special:
    case opcode::read_special_uniform:
      return {(high >> 8U & 0xfcU) == clocks ? Step::Kind::wait : Step::Kind::compute};
    case opcode::memory_barrier:
      return {(high >> 12U & 7U) == debuggers_scope ? Step::Kind::compute : Step::Kind::wait};
    default: return {plain_kinds[operation]};
  }
}

bool moves_register_to_itself(std::uint64_t word, Capability capability) {
  constexpr std::uint64_t move = 0x202;
  constexpr std::uint64_t old_move = 0x5c98;
  if (capability.major < 7)
    return word >> 48U == old_move && (word & 0xffU) == (word >> 20U & 0xffU);
  return (word & 0xfffU) == move && (word >> 16U & 0xffU) == (word >> 32U & 0xffU);
}

// Only unoptimised code has such moves, and it has them from its start on.
bool is_unoptimised(string_view code, Capability capability) {
  const std::size_t size = capability.major < 7 ? 8 : instruction_size;
  code = code.substr(0, 32 * size);
  for (std::size_t at = 0; at + size <= code.size(); at += size) {
    if (moves_register_to_itself(word_at(code, at), capability)) return true;
  }
  return false;
}

// Code for 5.0 to 6.2 is known by the top 13 bits of an instruction. Gives the offset of the first
// that `is_wanted`.
template <class Test>
std::optional<std::size_t> find_old_instruction(string_view code, Test is_wanted) {
  constexpr std::size_t group_size = 32;  // A word of scheduling, and three instructions.
  for (std::size_t at = 0; at + 8 <= code.size(); at += 8) {
    if (at % group_size != 0 && is_wanted(word_at(code, at) >> 48U & 0xfff8U)) return at;
  }
  return {};
}

bool steers_old_flow(std::uint64_t operation) {
  constexpr std::uint64_t prepare_return = 0xe27;  // It belongs to a call.
  return operation >= 0xe200 && operation < 0xe400 && operation >> 4U != prepare_return;
}

bool is_old_trap(std::uint64_t operation) { return operation >> 4U == 0xe3a; }

// ST, SUATOM, SUST and SURED, RED, ATOM, STG and ATOM.CAS.
bool is_old_write(std::uint64_t operation) {
  return operation >> 13U == 5 || operation >> 8U == 0xea ||
         (operation >= 0xeb20 && operation < 0xeb60) || operation == 0xebf8 ||
         operation >> 8U == 0xed || operation == 0xeed8 || operation >> 4U == 0xeef;
}

// Paths are not followed here.
Body classify_old_sass(const SassFunction& kernel, bool has_error_text) {
  constexpr std::uint64_t last_exit_of_empty = 48;
  constexpr std::uint64_t call_of_function = 0xe26;
  const std::optional<std::size_t> flow = find_old_instruction(kernel.code, steers_old_flow);
  if (flow && is_old_trap(word_at(kernel.code, *flow) >> 48U)) return Body::trap;
  if (flow && !kernel.calls.empty() && *flow >= kernel.calls.begin()->first) {
    const Step::Kind call = kernel.calls.begin()->second.kind;
    if (call == Step::Kind::trap) return Body::trap;
    if (call == Step::Kind::print && has_error_text && !kernel.exits.empty()) return Body::unknown;
  }
  if (kernel.exits.size() == 1 && kernel.exits[0] <= last_exit_of_empty &&
      kernel.code.size() <= 64 && !find_old_instruction(kernel.code, is_old_write))
    return Body::empty;
  if (kernel.exits.empty() && find_old_instruction(kernel.code, is_old_trap)) return Body::trap;
  const bool starts_with_call = flow && word_at(kernel.code, *flow) >> 52U == call_of_function;
  if (starts_with_call && find_old_instruction(kernel.code, is_old_trap)) return Body::unknown;
  if (find_old_instruction(kernel.code, is_old_write)) return Body::works;
  Body body = Body::waits;
  for (const auto& [offset, call] : kernel.calls) {
    if (call.kind == Step::Kind::work) return Body::works;
    if (call.kind != Step::Kind::print && call.kind != Step::Kind::trap) return Body::unknown;
    body = Body::reports;
  }
  return body;
}

}  // namespace

SassReader::SassReader(Capability capability,
                       std::function<const SassFunction&(std::uint64_t)> function_of)
    : capability_(capability),
      function_of_(std::move(function_of)),
      flow_([this](std::uint64_t key) { return routine_at(key); }) {}

Routine SassReader::routine_at(std::uint64_t key) const {
  const std::uint64_t symbol = key >> symbol_shift;
  const SassFunction& function = function_of_(symbol);
  return {static_cast<std::size_t>(key & instruction_mask), function.code.size() / instruction_size,
          [&function, symbol, capability = capability_](std::size_t index) {
            return decode_sass(function, symbol, capability, index);
          }};
}

Body SassReader::classify(std::uint64_t symbol, bool has_stack, bool has_error_text) {
  const SassFunction& kernel = function_of_(symbol);
  if (kernel.code.size() < instruction_size) return Body::unknown;
  const Body body = capability_.major < 7
                        ? classify_old_sass(kernel, has_error_text)
                        : flow_.classify(routine_at(symbol << symbol_shift), has_error_text);
  // Without optimisation, a write to a variable on the stack looks like one to any other memory.
  const bool is_unclear = (body == Body::works || body == Body::may_work) && has_stack &&
                          is_unoptimised(kernel.code, capability_);
  return is_unclear ? Body::unknown : body;
}

void add_spill(Spills& spills, string_view code, std::uint64_t offset, Capability capability) {
  constexpr std::int64_t widths[] = {1, 1, 2, 2, 4, 8, 16, 16};
  constexpr std::uint64_t old_load_local = 0xef40;
  constexpr std::uint64_t old_store_local = 0xef50;
  const bool is_old = capability.major < 7;
  if (offset + (is_old ? 8 : instruction_size) > code.size())
    throw Damage{"the cubin marks a spill outside its kernel"};
  const auto at = static_cast<std::size_t>(offset);
  const std::uint64_t word = word_at(code, at);
  const std::uint64_t operation = is_old ? word >> 48U & 0xfff8U : word & 0x1ffU;
  const std::int64_t width = widths[(is_old ? word >> 48U : word_at(code, at + 8) >> 9U) & 7U];
  if (operation == (is_old ? old_store_local : opcode::store_local)) spills.stored += width;
  if (operation == (is_old ? old_load_local : opcode::load_local)) spills.loaded += width;
}

}  // namespace gpuprobe::kernels
