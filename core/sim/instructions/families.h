#pragma once

#include "core/sim/address.h"
#include "core/sim/decode/builder.h"

namespace launchlab::sim {

/// Each is false for a statement of another family.
bool decodeLoadOrStore(Builder& builder);
bool decodeMbarrier(Builder& builder);
bool decodeAsyncStore(Builder& builder);
bool decodeCluster(Builder& builder);
bool decodeBulk(Builder& builder);
bool decodeAsyncCopy(Builder& builder);
bool decodeAtomic(Builder& builder);
bool decodeSpaces(Builder& builder);
bool decodeSynchronisation(Builder& builder);
bool decodeWarpExchange(Builder& builder);
bool decodeMatrix(Builder& builder);

/// vprintf and __assertfail. Their `flags` index Code::calls.
void printFormatted(Registers registers, const Instruction& instruction, Mask active, Warp& warp);
void failAssertion(Registers registers, const Instruction& instruction, Mask active, Warp& warp);

/// One that does the same, but only while blocks run side by side, and then perhaps more quickly.
Handler handlerWithClaims(const Instruction& instruction);

/// Whether this lane's atomic would store what `data` holds already, as a failed compare-and-swap does.
bool leavesUnchanged(Registers registers, const Instruction& instruction, unsigned lane, const char* data,
                     bool inShared);
/// For an atomic in global memory that was put off, given its instruction's flags.
uint32_t bytesOfAtomic(uint32_t flags);
void applyAtomic(uint32_t flags, char* data, uint64_t operand);
/// Whether it is an atomic that works its operand into the old value: any but an exchange or a compare-and-swap.
bool accumulates(const Instruction& instruction);

/// A flag for Flow::BlockBarrier, whose inputs are the barrier's number, the threads awaited and a predicate.
/// One with a result and neither of the last two flags tells whether any thread's predicate is true.
enum BarrierFlag : uint8_t { ArriveOnly = 1, SamePlace = 2, CountsTrue = 4, AllTrue = 8, WholeBlock = 16 };

inline Space spaceOf(const ptx::Statement& statement) {
  return statement.oneOf({"shared", "shared::cta", "shared::cluster"}).empty() ? Space::Generic : Space::Shared;
}

/// Names an address as the next input, and returns its constant part.
inline uint64_t inAddress(Builder& builder, ptx::Operand operand, Space space) {
  const uint64_t offset = operand.kind == ptx::Operand::Kind::Name ? std::exchange(operand.bits, 0) : 0;
  builder.in(operand, space == Space::Shared ? "u32" : "u64");
  return offset;
}

template <Space Where>
using AddressWord = std::conditional_t<Where == Space::Shared, uint32_t, uint64_t>;

template <Space Where>
uint64_t genericAddress(Registers registers, Slot slot, uint64_t offset, unsigned lane) {
  if constexpr (Where == Space::Shared)
    return address::genericOfShared(registers.lanes<uint32_t>(slot)[lane] + offset);
  else
    return registers.lanes<uint64_t>(slot)[lane] + offset;
}

inline uint64_t addressOf(Registers registers, const Instruction& instruction, unsigned lane) {
  return instruction.space == Space::Shared
             ? genericAddress<Space::Shared>(registers, instruction.in[0], instruction.offset, lane)
             : genericAddress<Space::Generic>(registers, instruction.in[0], instruction.offset, lane);
}

inline void describeAccess(Instruction& instruction, Effect effect, Space space, uint64_t bytes, uint64_t offset) {
  instruction.effect = effect;
  instruction.space = space;
  instruction.bytes = bytes;
  instruction.offset = offset;
  instruction.taint = Taint::ByHandler;
}

inline Scope scopeOf(const ptx::Statement& statement) { return statement.has("cta") ? Scope::Block : Scope::Grid; }

inline ptx::Operand literal(uint64_t value) { return {.bits = value}; }

/// "{a, b}" or "a|b" as its items, and anything else as one item.
inline std::vector<ptx::Operand> itemsOf(const ptx::Operand& operand) {
  return operand.kind == ptx::Operand::Kind::List ? operand.items : std::vector{operand};
}

inline void doNothing(Registers /*registers*/, const Instruction& /*instruction*/, Mask /*active*/, Warp& /*warp*/) {}

}  // namespace launchlab::sim
