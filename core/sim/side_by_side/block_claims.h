#pragma once

#include <unordered_map>

#include "core/sim/instructions/families.h"
#include "core/sim/side_by_side/ledger.h"
#include "core/sim/side_by_side/own_lines.h"
#include "core/sim/side_by_side/shape.h"

namespace launchlab::sim {

/// What one core keeps of a buffer, or of a shared array of its block.
struct RegionView {
  Region* region = nullptr;
  uint64_t address = 0;
  /// Accesses that end past this go the slow way.
  uint64_t bytes = 0;
  char* data = nullptr;
  /// Reading it needs no more than a note of when or where, once all of it is defined.
  bool isFreeToRead = false;
  bool isShared = false;

  /// Of a buffer. It has no claims while it is taken to be only read.
  RegionClaims* claims = nullptr;
  RegionUse use;

  /// Of a shared array.
  uint32_t index = 0;
  Lessons::Shared lesson;
  /// The barriers after which it was last read and written.
  Time readAfter = 0;
  Time writtenAfter = 0;
  std::vector<touch::Tag> tags;
};

/// A warp's access that has been allowed: the bytes of its lowest lane, from which the footprint's offsets count.
struct Claimed {
  char* data = nullptr;
  const Footprint* footprint = nullptr;

  explicit operator bool() const { return data != nullptr; }
};

/// One core's proof that the block which it runs has no race in memory, with itself or with another. Where that is in
/// doubt it throws StartOver or NotIndependent. It stands in for the race check, and for a buffer's definedness and
/// `use`, everywhere but in shared arrays that are watched exactly.
class BlockClaims {
 public:
  /// `unread` tells, by pc, the instructions whose results nothing reads.
  BlockClaims(Ledger& ledger, const Code& code, const std::vector<bool>& unread);

  void beginBlock() { m_lines.clear(); }

  /// Before an `ld` or `st`. A load that it allows is defined. What it turns down must go lane by lane, but for a
  /// shared array that is watched exactly.
  template <Space Where>
  Claimed claim(Registers registers, const Instruction& instruction, Mask active, Warp& warp) {
    m_claimers[Where == Space::Shared](registers, instruction, active, warp);
    return m_claimed;
  }

  /// The same for a full warp's load that is just like its last, where reading is free. What it turns down may try
  /// claim().
  template <Space Where>
  Claimed claimAsBefore(Registers registers, const Instruction& instruction, Mask active, Warp& warp) {
    Habit* habit = m_habits[instruction.pc].get();
    if (habit == nullptr || active != allLanes || !warp.undefinedLanes.empty() ||
        !habit->shape.fitsAllLanes(registers.lanes<AddressWord<Where>>(instruction.in[0])))
      return {};
    RegionView& view = *habit->view;
    const Shape& shape = habit->shape;
    const uint64_t offset =
        genericAddress<Where>(registers, instruction.in[0], instruction.offset, shape.lowestLane()) - view.address;
    if (!isAllowed(view, shape, offset) || !shape.knowsTraffic(offset) ||
        !noteFreeRead(view, warp, offset, shape.span()))
      return {};
    return admit(*habit, instruction, warp, offset, true);
  }

  /// And for a load of a word that reuses a footprint.
  Claimed claimAgain(const Instruction& instruction, Warp& warp) {
    const Window& window = m_windows[instruction.footprint];
    const uint64_t offset = window.offset + instruction.offset;
    if (offset >= window.end || offset % 4 != 0 || !warp.undefinedLanes.empty()) return {};
    if (window.needsNotes) {
      if (!window.habit->shape.knowsTraffic(offset))
        window.habit->shape.learnTraffic(*window.habit->view->region, offset);
      noteFreeRead(*window.habit->view, warp, offset, window.habit->shape.span());
      window.habit->shape.countTraffic(warp, instruction.site, offset);
    }
    return {window.data + offset, &window.habit->shape.footprint()};
  }

  /// For one lane's access inside the region. False for a shared array, which is then watched exactly.
  bool claimLane(const Warp& warp, unsigned lane, Region& region, uint64_t offset, const Access& access, bool writes);
  /// Makes the access to a buffer that was just claimed last until the block ends.
  void keepInFlight(const Warp& warp, Region& region, ByteRange range, bool writes);
  void watchExactly(const Warp& warp, Region& array);

  void putOffAtomic(Warp& warp, const Instruction& instruction, uint64_t address, uint64_t operand);
  [[nodiscard]] bool hasFewAtomics() const { return m_atomics.size() < Ledger::mostLateAtomics / 256; }
  std::vector<LateAtomic> takeAtomics() { return std::exchange(m_atomics, {}); }

  /// Tells the regions how they were used.
  void keep() const;

 private:
  /// What one load or store did last.
  struct Habit {
    RegionView* view = nullptr;
    Shape shape;
  };
  /// Where loads through the same register as a free read may follow it.
  struct Window {
    Habit* habit = nullptr;
    char* data = nullptr;
    /// Of the lowest lane without the instruction's constant part, and what that must stay under with it.
    uint64_t offset = 0;
    uint64_t end = 0;
    bool needsNotes = false;
  };
  using Runs = std::span<const touch::Run>;

  static bool isAllowed(const RegionView& view, const Shape& shape, uint64_t offset) {
    return offset < view.bytes && shape.span() <= view.bytes - offset &&
           ((offset | view.address) & (shape.bytes() - 1)) == 0;
  }
  Claimed admit(Habit& habit, const Instruction& instruction, Warp& warp, uint64_t offset, bool wasFree) {
    const RegionView& view = *habit.view;
    const Shape& shape = habit.shape;
    shape.countTraffic(warp, instruction.site, offset);
    if (instruction.isReused)
      m_windows[instruction.footprint] = {&habit, view.data, offset - instruction.offset,
                                          wasFree && shape.bytes() == 4 ? view.bytes - shape.span() + 1 : 0,
                                          !view.isShared || shape.hasTraffic()};
    return {view.data + offset, &shape.footprint()};
  }
  /// The cheap case of a read.
  static bool noteFreeRead(RegionView& view, const Warp& warp, uint64_t offset, uint64_t span) {
    if (!view.isFreeToRead || view.region->undefinedBytes != 0) return false;
    if (view.isShared) return (view.readAfter = warp.block->clock.barrier) != view.writtenAfter;
    view.use.read = view.use.read.with({offset, offset + span});
    return true;
  }

  template <Space Where>
  static void claimer(Registers registers, const Instruction& instruction, Mask active, Warp& warp);
  template <Space Where>
  Claimed claimWarp(Registers registers, const Instruction& instruction, Mask active, Warp& warp);
  RegionView& viewOf(const Warp& warp, Region& region, bool writes, uint32_t unitBytes);
  void claimShared(RegionView& view, const Warp& warp, uint64_t offset, Runs runs, uint32_t bytes, bool writes);
  void claimGlobal(RegionView& view, const Warp& warp, ByteRange range, Runs runs, uint32_t bytes, bool writes);
  void claimRun(RegionView& view, touch::Tag first, uint64_t offset, const touch::Run& run, uint32_t bytes,
                bool writes);
  void requireClaims(const RegionView& view, uint32_t unitBytes);

  /// For generic and for shared addresses. They are handlers so as to have an AVX2 twin, and answer in m_claimed.
  std::array<Handler, 2> m_claimers;
  Claimed m_claimed;
  /// By Instruction::footprint.
  std::array<Window, footprintCount> m_windows{};
  /// By pc.
  std::vector<std::unique_ptr<Habit>> m_habits;
  Ledger& m_ledger;
  const std::vector<bool>& m_unread;
  std::unordered_map<const Region*, RegionView> m_views;
  RegionView* m_latestView = nullptr;
  OwnLines m_lines;
  std::vector<LateAtomic> m_atomics;
};

}  // namespace launchlab::sim
