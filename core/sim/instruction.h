#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <type_traits>
#include <utility>
#include <vector>

namespace launchlab::sim {

inline constexpr unsigned laneCount = 32;
/// A bit for each lane.
using Mask = uint32_t;
inline constexpr Mask allLanes = ~Mask{0};

/// Baseline x86-64 has no instruction for this, and warps are mostly full.
constexpr unsigned countOf(Mask lanes) { return lanes == allLanes ? laneCount : std::popcount(lanes); }

template <class Visit>
void forEachLane(Mask lanes, const Visit& visit) {
  if (lanes == allLanes) {
    for (unsigned lane = 0; lane < laneCount; ++lane) visit(lane);
    return;
  }
  for (; lanes != 0; lanes &= lanes - 1) visit(static_cast<unsigned>(std::countr_zero(lanes)));
}

/// A byte offset into a warp's registers. Constants and special registers have slots too, so every operand is one.
using Slot = uint32_t;
inline constexpr Slot slotBytes = laneCount * 4;

/// Aligned, so that no vector of lanes straddles two cache lines.
struct alignas(64) SlotStorage {
  std::array<char, slotBytes> bytes{};
};

/// A 64-bit value takes 64 bits in each lane, and any narrower one 32: extended when written, truncated when read.
template <class T>
using LaneOf = std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>;

/// A warp's registers. The simulator is built without strict aliasing, so a slot may be read as any type of its width.
struct Registers {
  char* base = nullptr;

  template <class T>
  [[nodiscard]] T* lanes(Slot slot) const {
    static_assert(sizeof(T) == 4 || sizeof(T) == 8);
    return reinterpret_cast<T*>(base + slot);
  }
  [[nodiscard]] Mask& predicate(Slot slot) const { return *lanes<Mask>(slot); }
};

inline constexpr unsigned footprintCount = 9;

struct Warp;
struct Instruction;

/// Carries out an instruction for the active lanes, of which there is at least one, and leaves the others alone.
using Handler = void (*)(Registers, const Instruction&, Mask active, Warp&);

/// What the scheduler must do besides calling the handler.
enum class Flow : uint8_t { Next, Branch, JumpTable, Call, Return, Exit, BlockBarrier, WarpSync, Wait };

/// How an undefined input reaches the outputs.
enum class Taint : uint8_t {
  /// Any input spoils every output of its lane.
  Spreads,
  /// in[2] chooses between in[0] and in[1].
  Selects,
  /// Predicates: a defined false decides an `and`, and a defined true an `or`.
  And,
  Or,
  /// The handler sees to it.
  ByHandler,
  /// The same, for a product of matrices, which touches no memory.
  ByRowsAndColumns
};

/// What it does besides working out its outputs from its inputs. An access's address is in[0] plus `offset`.
/// To signal is to change an mbarrier or the cluster's barrier.
enum class Effect : uint8_t { None, Loads, Stores, Atomic, CopiesAsync, Orders, Signals, AsksTheWarp, Refuses };

/// Global, constant and local addresses are also valid generic ones; shared addresses need a tag added.
enum class Space : uint8_t { Generic, Shared };

/// How far a fence or an atomic reaches. A cluster and the system count as the grid.
enum class Scope : uint8_t { Block, Grid };

/// The lanes in which an instruction uses the value of a load whose race check is postponed.
struct LoadUse {
  /// Indexes Code::postponedLoads.
  uint32_t load = 0;
  Slot condition = 0;
  Mask flip = 0;
};

struct Instruction {
  Handler run = nullptr;
  std::vector<Slot> in;
  std::vector<Slot> out;
  /// For the handler's own use: rounding, saturation and the like.
  uint64_t flags = 0;
  /// An address's constant part, or a branch's target.
  uint64_t offset = 0;
  /// Slot 0 is a predicate that is always true.
  Slot guard = 0;
  /// Xored with the guard.
  Mask guardFlip = 0;
  /// For Flow::WarpSync: the lanes that each lane waits for.
  Slot members = 0;
  Flow flow = Flow::Next;
  Taint taint = Taint::Spreads;
  Effect effect = Effect::None;
  /// Of an access: where it is, and how much one lane moves. That is zero for a matrix.
  Space space = Space::Generic;
  uint8_t bytes = 0;
  /// Which of the machine's footprints a load works in, whether an earlier load has filled it, and whether a later one
  /// will use it.
  bool reusesFootprint = false;
  bool isReused = false;
  uint8_t footprint = 0;
  /// It is an `ld` or `st`, and what it loads is one of the kernel's parameters.
  bool isLoadOrStore = false;
  bool loadsParameter = false;
  /// Indexes Code::sites.
  uint32_t site = 0;
  uint32_t pc = 0;

  Scope scope = Scope::Grid;
  /// It is the load or the store of a read-modify-write that is not atomic.
  bool updates = false;
  /// One more than a load's place in Code::postponedLoads, if it has one.
  uint32_t postponedAs = 0;
  /// Where there are any, `run` checks them and then calls `afterChecks`.
  std::vector<LoadUse> usesLoads;
  Handler afterChecks = nullptr;
};

inline bool isStraight(const Instruction& instruction) {
  return instruction.guard == 0 && instruction.flow == Flow::Next;
}

inline bool onlyComputes(const Instruction& instruction) {
  return instruction.flow == Flow::Next && instruction.effect == Effect::None && !instruction.out.empty();
}

inline bool writesMemory(const Instruction& instruction) {
  return instruction.effect == Effect::Stores || instruction.effect == Effect::Atomic ||
         instruction.effect == Effect::CopiesAsync;
}

#ifdef __x86_64__
template <Handler Plain>
[[gnu::target("avx2,fma,bmi,bmi2,popcnt,f16c"), gnu::flatten]] void withAvx2(Registers registers,
                                                                             const Instruction& instruction,
                                                                             Mask active, Warp& warp) {
  Plain(registers, instruction, active, warp);
}
#endif

/// The same handler, compiled for AVX2 where this processor has it.
template <Handler Plain>
Handler vectorised() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2"))
    return withAvx2<Plain>;
#endif
  return Plain;
}

inline void setPredicate(Registers registers, Slot slot, Mask lanes, Mask value) {
  registers.predicate(slot) = (registers.predicate(slot) & ~lanes) | (value & lanes);
}

}  // namespace launchlab::sim
