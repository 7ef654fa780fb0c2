#pragma once

#include "core/engine/debug/debug_symbols.h"
#include "core/sim/machine.h"

namespace launchlab::engine {

/// Keeps the values of one warp's variables, and tells a recording of those that change.
class VariableFollower {
 public:
  explicit VariableFollower(const DebugSymbols& symbols) : m_symbols(symbols), m_states(symbols.variables.size()) {}

  /// Before every instruction, and first of all.
  void latch(sim::Warp& warp, uint32_t pc, sim::Mask lanes);
  /// For the step that the recording has just been given, which begins at this pc.
  void record(sim::Warp& warp, uint32_t pc, Recording& recording);
  /// Before a call or a return, and after any step that begins there.
  void crossFrames(sim::Warp& warp, const sim::Instruction& instruction, sim::Mask lanes);
  void noteStoreToStack(const sim::AccessEvent& event);

 private:
  struct State {
    LaneValues values{};
    sim::Mask set = 0;
    /// Of one in a frame or a kernel's parameters: the lanes whose value has been read since it could last change.
    sim::Mask fresh = 0;
    bool isRecorded = true;
  };
  /// A value that recursion would overwrite.
  struct Kept {
    uint32_t variable = 0;
    std::optional<uint64_t> value;
  };

  State& stateOf(uint32_t variable);
  void read(sim::Warp& warp, uint32_t variable, const ValueHome& home, sim::Mask lanes);
  static void set(State& state, unsigned lane, std::optional<uint64_t> value);
  void keepForRecursion(uint32_t entry, unsigned lane, const sim::Code& code);

  const DebugSymbols& m_symbols;
  /// By variable; null until it is needed.
  std::vector<std::unique_ptr<State>> m_states;
  /// Those of them that lie in frames.
  std::vector<uint32_t> m_inFrames;
  std::array<std::vector<std::vector<Kept>>, sim::laneCount> m_kept;
};

}  // namespace launchlab::engine
