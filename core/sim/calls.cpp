#include "core/sim/calls.h"

#include <fmt/core.h>

namespace launchlab::sim {
namespace {

/// Where the limit of the stack is not known.
constexpr size_t deepestCall = 1024;
constexpr size_t largestStack = 1 << 20;
constexpr uint32_t returnAddressBytes = 8;

void pushFrame(Stack& stack, const FunctionCode& function, uint32_t callPc) {
  stack.frames.push_back({&function, callPc, static_cast<uint32_t>(stack.bytes.size())});
  stack.bytes.resize(stack.bytes.size() + function.localBytes + function.parameterBytes + 1);
  stack.state.resize(stack.state.size() + function.localBytes, neverWritten);
  stack.state.resize(stack.bytes.size(), defined);
}

void copyParameters(Stack& stack, const Frame& from, const std::vector<ParameterSpan>& sources, const Frame& to,
                    const std::vector<ParameterSpan>& targets) {
  for (size_t i = 0; i < std::min(sources.size(), targets.size()); ++i) {
    const size_t source = from.base + from.function->localBytes + sources[i].offset;
    const size_t target = to.base + to.function->localBytes + targets[i].offset;
    const size_t count = std::min(sources[i].bytes, targets[i].bytes);
    std::copy_n(&stack.bytes[source], count, &stack.bytes[target]);
    std::copy_n(&stack.state[source], count, &stack.state[target]);
  }
}

/// A function has one set of registers, so a call to itself must set the outer call's aside.
void saveRegisters(Registers registers, Stack& stack, const FunctionCode& function, unsigned lane) {
  for (const auto& [slot, bytes] : function.registers) {
    uint64_t value = (registers.predicate(slot) >> lane) & 1;
    if (bytes != 0) std::memcpy(&value, registers.base + slot + (size_t{lane} * bytes), bytes);
    stack.saved.push_back(value);
  }
}

void restoreRegisters(Registers registers, Stack& stack, const FunctionCode& function, unsigned lane) {
  const size_t first = stack.saved.size() - function.registers.size();
  for (size_t i = first; const auto& [slot, bytes] : function.registers) {
    const uint64_t value = stack.saved[i++];
    if (bytes != 0)
      std::memcpy(registers.base + slot + (size_t{lane} * bytes), &value, bytes);
    else
      registers.predicate(slot) = (registers.predicate(slot) & ~(1U << lane)) | (static_cast<Mask>(value) << lane);
  }
  stack.saved.resize(first);
}

void reportStackLimit(Warp& warp, unsigned lane, uint32_t site) {
  warp.machine->trespass.isIllegal = true;
  warp.machine->reporter.report(Problem::OutOfBounds, warp, lane, site, site, [&](Finding& finding) {
    finding.limit = warp.machine->stackLimit;
    finding.message = fmt::format(
        "The stack of {} overflows, {} calls deep: recursion gets {} bytes unless the program asks for more. Use a "
        "loop, or call cudaDeviceSetLimit(cudaLimitStackSize, bytes).",
        threadName(warp, warp.block->number, warp.threadOf(lane)), warp.stacks[lane].frames.size(), *finding.limit);
  });
}

}  // namespace

void resetStack(Stack& stack, const FunctionCode& kernel) {
  stack.frames.clear();
  stack.bytes.clear();
  stack.state.clear();
  stack.saved.clear();
  pushFrame(stack, kernel, 0);
}

std::optional<uint32_t> enterFunction(Warp& warp, unsigned lane, uint32_t pc) {
  const Code& code = warp.machine->code;
  const Instruction& call = code.instructions[pc];
  Stack& stack = warp.stacks[lane];
  const auto found = code.functions.find(warp.registers().lanes<uint64_t>(call.in[0])[lane]);
  const bool isFunction = found != code.functions.end() && &found->second != code.kernel;
  const bool isTooDeep =
      warp.machine->stackLimit == 0 && (stack.frames.size() == deepestCall || stack.bytes.size() > largestStack);
  if (!isFunction || isTooDeep) {
    warp.machine->trespass.isIllegal = true;
    warp.machine->reporter.report(Problem::OutOfBounds, warp, lane, call.site, call.site, [&](Finding& finding) {
      const std::string who = threadName(warp, warp.block->number, warp.threadOf(lane));
      finding.message = isFunction ? fmt::format("The stack of {} overflows, {} calls deep.", who, stack.frames.size())
                                   : fmt::format("A call by {} goes through a pointer that is not a function's.", who);
    });
    return std::nullopt;
  }
  const FunctionCode& callee = found->second;
  const bool recurses = std::any_of(stack.frames.begin(), stack.frames.end(),
                                    [&](const Frame& frame) { return frame.function == &callee; });
  // The driver makes room for one frame of each function. Saved registers are not known, so this errs on the low side.
  const uint32_t recursionBytes =
      stack.frames.back().recursionBytes + (recurses ? callee.localBytes + returnAddressBytes : 0);
  if (warp.machine->stackLimit != 0 && recursionBytes > warp.machine->stackLimit) {
    reportStackLimit(warp, lane, call.site);
    return std::nullopt;
  }
  if (recurses) saveRegisters(warp.registers(), stack, callee, lane);
  pushFrame(stack, callee, pc);
  stack.frames.back().savedRegisters = recurses;
  stack.frames.back().recursionBytes = recursionBytes;
  copyParameters(stack, stack.frames[stack.frames.size() - 2], code.calls[call.flags].arguments, stack.frames.back(),
                 callee.signature.arguments);
  return callee.entry;
}

uint32_t leaveFunction(Warp& warp, unsigned lane) {
  const Code& code = warp.machine->code;
  Stack& stack = warp.stacks[lane];
  const Frame frame = stack.frames.back();
  stack.frames.pop_back();
  copyParameters(stack, frame, frame.function->signature.results, stack.frames.back(),
                 code.calls[code.instructions[frame.callPc].flags].results);
  if (frame.savedRegisters) restoreRegisters(warp.registers(), stack, *frame.function, lane);
  stack.bytes.resize(frame.base);
  stack.state.resize(frame.base);
  return frame.callPc + 1;
}

}  // namespace launchlab::sim
