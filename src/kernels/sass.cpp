#include "kernels/sass.hpp"

#include <algorithm>
#include <cstring>

#include "kernels/kernel_flow.hpp"

namespace gpuprobe::kernels {
namespace {

constexpr std::size_t instruction_size = 16;  // From 7.0 on.

// The low 9 bits of an instruction. The next 3 give the form of its operands.
namespace opcode {
enum : std::uint64_t {
  first_with_effect = 0x11a,  // Barriers, and all that controls the flow or reaches memory.
  end_of_convergence = 0x141,
  call_absolute = 0x143,
  call = 0x144,
  start_of_convergence = 0x145,
  branch = 0x147,
  warp_sync = 0x148,
  branch_indirect = 0x149,
  jump = 0x14a,
  jump_indirect = 0x14c,
  exit = 0x14d,
  load_return_address = 0x14e,
  move_barrier = 0x155,
  trap = 0x15c,
  load_constant = 0x182,
  store_local = 0x187,
  shuffle = 0x189,
  load_uniform_constant = 0x1ac,
  read_special_uniform = 0x1c3,
};
}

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

Step::Kind system_call_kind(const SassKernel& kernel) {
  // The records do not say which call is to which function.
  if (kernel.called == Strings{"__assertfail"}) return Step::Kind::trap;
  return kernel.called == Strings{"vprintf"} ? Step::Kind::print : Step::Kind::work;
}

Step decode_sass(const SassKernel& kernel, Capability capability, std::size_t index) {
  constexpr std::uint64_t always = 7;
  constexpr std::uint64_t plain_form = 4;
  const std::size_t offset = index * instruction_size;
  const std::uint64_t word = word_at(kernel.code, offset);
  const bool guarded = (word >> 12U & 0xfU) != always;
  switch (const std::uint64_t operation = word & 0x1ffU) {
    case opcode::exit:
    case opcode::branch: {
      // These two can have a second condition.
      const bool conditional = guarded || (word >> 9U & 7U) != plain_form ||
                               (word >> 32U & 3U) != 0 ||
                               (word_at(kernel.code, offset + 8) >> 23U & 0xfU) != always;
      const std::int64_t steps = branch_distance(word, capability) / std::int64_t{instruction_size};
      return {operation == opcode::exit ? Step::Kind::exit : Step::Kind::branch, conditional,
              index + 1 + static_cast<std::size_t>(steps)};
    }
    case opcode::trap: return {Step::Kind::trap, guarded};
    case opcode::call_absolute:
      if (std::binary_search(kernel.system_calls.begin(), kernel.system_calls.end(), offset))
        return {system_call_kind(kernel), guarded};
      [[fallthrough]];
    case opcode::call:
    case opcode::branch_indirect:
    case opcode::jump:
    case opcode::jump_indirect: return {Step::Kind::leave};
    case opcode::store_local: return {Step::Kind::spill};
    case opcode::start_of_convergence:
    case opcode::end_of_convergence:
    case opcode::warp_sync:
    case opcode::load_return_address:
    case opcode::move_barrier:
    case opcode::load_constant:
    case opcode::load_uniform_constant:
    case opcode::read_special_uniform:
    case opcode::shuffle: return {Step::Kind::compute};
    default:
      return {operation < opcode::first_with_effect ? Step::Kind::compute : Step::Kind::work};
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

// In code for 5.0 to 6.2, the offset of the first instruction that can change the flow.
std::optional<std::size_t> first_flow_instruction(string_view code) {
  constexpr std::uint64_t first_of_flow = 0xe20;
  constexpr std::uint64_t last_of_flow = 0xe3f;
  constexpr std::uint64_t prepare_return = 0xe27;  // It belongs to a call.
  constexpr std::size_t group_size = 32;           // A word of scheduling, and three instructions.
  for (std::size_t at = 0; at + 8 <= code.size(); at += 8) {
    const std::uint64_t operation = word_at(code, at) >> 52U;
    if (at % group_size != 0 && operation >= first_of_flow && operation <= last_of_flow &&
        operation != prepare_return)
      return at;
  }
  return {};
}

// Before 7.0 only the records and the instructions that steer the flow are known.
Body classify_old_sass(const SassKernel& kernel, bool has_error_text) {
  constexpr std::uint64_t last_exit_of_empty = 48;
  constexpr std::uint64_t trap = 0xe3a;
  const std::optional<std::size_t> flow = first_flow_instruction(kernel.code);
  if (flow && word_at(kernel.code, *flow) >> 52U == trap) return Body::trap;
  if (flow && !kernel.system_calls.empty() && *flow >= kernel.system_calls[0]) {
    const Step::Kind call = system_call_kind(kernel);
    if (call == Step::Kind::trap) return Body::trap;
    if (call == Step::Kind::print && has_error_text && !kernel.exits.empty()) return Body::unknown;
  }
  if (!kernel.exits.empty())
    return kernel.exits.size() == 1 && kernel.exits[0] <= last_exit_of_empty &&
                   kernel.code.size() <= 64
               ? Body::empty
               : Body::works;
  for (std::size_t at = 0; at + 8 <= kernel.code.size(); at += 8) {
    if (word_at(kernel.code, at) >> 52U == trap) return Body::trap;
  }
  return Body::works;
}

}  // namespace

Body classify_sass(const SassKernel& kernel, Capability capability, bool has_error_text) {
  if (kernel.code.size() < instruction_size) return Body::unknown;
  const auto step_at = [&](std::size_t index) { return decode_sass(kernel, capability, index); };
  const Body body = capability.major < 7 ? classify_old_sass(kernel, has_error_text)
                                         : classify_body(kernel.code.size() / instruction_size,
                                                         step_at, has_error_text);
  // Without optimisation, a write to a variable on the stack looks like one to any other memory.
  const bool is_unclear =
      body == Body::works && kernel.has_stack && is_unoptimised(kernel.code, capability);
  return is_unclear ? Body::unknown : body;
}

}  // namespace gpuprobe::kernels
