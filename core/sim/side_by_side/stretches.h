#pragma once

#include <span>

#include "core/sim/checks/undefined.h"

namespace launchlab::sim {

/// A kernel's straight stretches of code, made quicker to run. What is the same in every block is worked out once for
/// each warp's storage, and values that live within a stretch share a few slots, which stay in the processor's cache.
/// Between stretches every live register is where the code has it, so a warp may take or leave each one.
class Stretches {
 public:
  struct Stretch {
    uint32_t begin = 0;
    uint32_t end = 0;
    std::vector<Instruction> steps;
  };

  explicit Stretches(const Code& code);

  [[nodiscard]] const std::vector<Stretch>& all() const { return m_stretches; }
  /// By pc: whether nothing reads the instruction's results.
  [[nodiscard]] const std::vector<bool>& unread() const { return m_unread; }
  [[nodiscard]] const std::vector<uint32_t>& hoisted() const { return m_hoisted; }

 private:
  std::vector<Stretch> m_stretches;
  std::vector<uint32_t> m_hoisted;
  std::vector<bool> m_unread;
};

/// One core's use of them.
class StretchRunner {
 public:
  StretchRunner(const Stretches& stretches, const Code& code);

  /// Once for each warp's storage, before its first stretch.
  void prepare(Warp& warp) const;

  /// Runs the stretch that starts here, if there is one and it ends by `limit`. Returns where the lanes now are.
  uint32_t run(Warp& warp, uint32_t pc, uint32_t limit, Mask lanes) {
    Entry& entry = m_entries[pc];
    if (entry.end == 0 || entry.end > limit) return pc;
    ++entry.times;
    entry.lanes += countOf(lanes);
    warp.machine->instructionsRun += entry.end - pc;
    const Registers registers = warp.registers();
    for (const Instruction& step : entry.steps) {
      if (!warp.undefinedLanes.empty()) [[unlikely]]
        spreadUndefined(warp, step, lanes);
      step.run(registers, step, lanes, warp);
    }
    return entry.end;
  }

  /// Adds what has run to the machine's costs by line.
  void count(Machine& machine) const;

 private:
  struct Entry {
    std::span<const Instruction> steps;
    uint32_t end = 0;
    uint64_t times = 0;
    uint64_t lanes = 0;
  };

  const std::vector<uint32_t>& m_hoisted;
  /// By pc.
  std::vector<Entry> m_entries;
};

}  // namespace launchlab::sim
