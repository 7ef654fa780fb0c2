#include <fmt/core.h>

#include <cstring>

#include "core/sim/checks/undefined.h"
#include "core/sim/instructions/matrix/descriptor.h"
#include "core/sim/instructions/matrix/early_sums.h"
#include "core/sim/instructions/matrix/statements.h"

// Each of a warpgroup's four warps works out its own sixteen rows, at once. Only the race check makes them last.
namespace launchlab::sim::matrix {
namespace {

constexpr unsigned groupWarps = 4;
constexpr unsigned groupRows = 64;
constexpr size_t largestGroupMatrix = 16 << 10;

void reportBrokenGroup(Warp& warp, const Instruction& instruction, const std::string& why) {
  warp.machine->reporter.report(Problem::WarpMask, warp, 0, instruction.site, instruction.site, [&](Finding& finding) {
    const uint32_t first = warp.index / groupWarps * groupWarps * laneCount;
    finding.message = fmt::format(
        "A wgmma needs a whole warpgroup, here threads {} to {}, but {}. A warpgroup starts at a multiple of 128.",
        first, first + (groupWarps * laneCount) - 1, why);
  });
}

/// The inputs are A's registers or descriptor, B's descriptor, whether D is kept, a sparse A's places, and D.
void multiplyInGroup(Registers registers, const Instruction& instruction, Mask active, Warp& warp) {
  if (!isWholeWarp(warp, instruction, active, "wgmma")) return;
  if ((warp.index | (groupWarps - 1)) >= warp.block->warps.size())
    reportBrokenGroup(warp, instruction, fmt::format("the block has only {}", volume(warp.machine->config.block)));
  const auto product = std::bit_cast<Product>(instruction.flags);
  const Slot* rest = &instruction.in[product.hasAInRegisters ? 4 : 1];
  const auto [bDescriptor, keeps, sparsity] = std::array{rest[0], rest[1], rest[2]};
  alignas(32) std::array<char, 512> a;
  alignas(32) std::array<char, largestGroupMatrix> b;
  alignas(32) std::array<char, largestGroupMatrix> sums;

  SpoiltLines spoilt(product);
  DescribedFactors described(warp, instruction, spoilt);
  if (product.hasAInRegisters) {
    Fragment::ofA(product).gather(registers, instruction.in.data(), a.data());
    spoilt.followA(warp, instruction.in.data());
  } else {
    described.readA(instruction.in[0], a.data());
  }
  described.readB(bDescriptor, b.data());
  if (product.isSparse) spoilt.followSparsity(warp, sparsity);

  requireDefined(warp, instruction, keeps, active, "decides whether a wgmma keeps its sums");
  const bool adds = (registers.predicate(keeps) & 1) != 0;
  const std::span d(instruction.out.data(), instruction.out.size());
  if (adds)
    Fragment::ofD(product).gather(registers, d.data(), sums.data());
  else
    std::memset(sums.data(), 0, d.size() * slotBytes);
  spoilt.passOn(warp, d.first(adds ? d.size() : 0), d);
  multiply(product, {a.data(), b.data(), sums.data(), sums.data(), registers.lanes<uint32_t>(sparsity)});
  Fragment::ofD(product).scatter(sums.data(), registers, d.data());
}

/// All that wgmma.fence needs here, since ptxas adds one that is missing.
void meetForWgmma(Registers /*registers*/, const Instruction& instruction, Mask active, Warp& warp) {
  isWholeWarp(warp, instruction, active, "wgmma's fence, commit and wait");
}

void commitWgmmaGroup(Registers registers, const Instruction& instruction, Mask active, Warp& warp) {
  meetForWgmma(registers, instruction, active, warp);
  commitGroup(warp, active, Queue::Wgmma);
}

void reportEarlyUse(Warp& warp, const Instruction& wait, const EarlyUse& early) {
  warp.machine->reporter.report(
      Problem::Uninitialized, warp, 0, early.use->site, early.wgmma->site, [&](Finding& finding) {
        finding.message = fmt::format(
            "The accumulators are used on {} while the wgmma on {} may still be adding to them, since the wait on {} "
            "lets "
            "the latest groups run on. Use wgmma.wait_group 0 first.",
            lineOf(warp, early.use->site), lineOf(warp, early.wgmma->site), lineOf(warp, wait.site));
      });
}

void waitForWgmmaGroups(Registers /*registers*/, const Instruction& instruction, Mask active, Warp& warp) {
  waitForGroups(warp, active, Queue::Wgmma, instruction.offset);
  if (warp.blocked != 0 || !warp.machine->checks) return;
  const std::vector<WarpQueues>& queues = memberOf(*warp.block).warps;
  const uint32_t first = warp.index / groupWarps * groupWarps;
  for (uint32_t other = first; other < std::min<size_t>(first + groupWarps, queues.size()); ++other)
    if (queues[other].wgmmaGroupsWithWork < queues[warp.index].wgmmaGroupsOver && warp.block->warps[other].alive == 0)
      reportBrokenGroup(warp, instruction, fmt::format("warp {} has ended without it", other));
  if (const auto early = unrepairedUseAfter(warp.machine->code, instruction)) reportEarlyUse(warp, instruction, *early);
}

/// The operands that follow whether D is kept: the factors' signs, and whether they are transposed.
void readOptions(Builder& builder, size_t position, Product& product) {
  const auto next = [&] {
    const ptx::Operand& operand = builder.operand(position++);
    if (operand.kind != ptx::Operand::Kind::Integer) builder.unsupported();
    return operand.bits;
  };
  if (isInteger(product.a)) return;
  const bool negatesA = next() != 1;
  product.negates = negatesA != (next() != 1);
  if (bitsOf(product.a) != 16) return;
  product.transposesA = !product.hasAInRegisters && next() != 0;
  product.transposesB = next() != 0;
}

void decodeGroupProduct(Builder& builder) {
  Modifiers modifiers = modifiersOf(builder, "mma_async sp satfinite and popc");
  if (modifiers.m != groupRows || modifiers.types.size() != 3) builder.unsupported();
  modifiers.m /= groupWarps;
  modifiers.types.push_back(modifiers.types[0]);
  Product product = productOf(builder, modifiers);
  if (product.rowBytes != 32 || product.a == Element::F64 || bitsOf(product.a) == 4) builder.unsupported();
  if (isEightBitFloat(product.a)) product.summing = Summing::Narrow;
  product.hasAInRegisters = builder.operand(1).kind == ptx::Operand::Kind::List;
  if (product.isSparse) selectSparsity(builder, 4, product);
  const size_t keeps = product.isSparse ? 5 : 3;
  readOptions(builder, keeps + 1, product);

  if (product.hasAInRegisters)
    inRegisters(builder, 1, product.a, 4);
  else
    builder.in(builder.operand(1), "b64");
  builder.in(builder.operand(2), "b64");
  builder.in(builder.operand(keeps), "pred");
  builder.in(product.isSparse ? builder.operand(3) : literal(0), "b32");
  inRegisters(builder, 0, product.d, Fragment::ofD(product).registers());
  outRegisters(builder, 0, product.d, Fragment::ofD(product).registers());
  emitAligned(builder, multiplyInGroup, std::bit_cast<uint64_t>(product), Taint::ByHandler);
}

}  // namespace

WgmmaStep wgmmaStepOf(const Instruction& instruction) {
  if (instruction.run == multiplyInGroup) return WgmmaStep::Multiplies;
  if (instruction.run == commitWgmmaGroup) return WgmmaStep::Commits;
  return instruction.run == waitForWgmmaGroups ? WgmmaStep::Waits : WgmmaStep::None;
}

void decodeWgmma(Builder& builder) {
  const ptx::Statement& statement = builder.statement();
  if (statement.has("mma_async")) return decodeGroupProduct(builder);
  if (statement.has("commit_group")) {
    emitAligned(builder, commitWgmmaGroup, 0, Taint::Spreads);
    return;
  }
  if (!statement.has("fence") && !statement.has("wait_group")) builder.unsupported();
  emitAligned(builder, meetForWgmma, 0, Taint::Spreads);
  if (statement.has("fence")) return;
  const uint32_t groupsLeft = builder.operand(0).bits;
  Instruction& wait = builder.emit(waitForWgmmaGroups);
  wait.flow = Flow::Wait;
  wait.effect = Effect::Orders;
  wait.offset = groupsLeft;
}

}  // namespace launchlab::sim::matrix
