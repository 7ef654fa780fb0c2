#pragma once

#include "core/engine/debug/debug_symbols.h"
#include "core/experiment/plan.h"
#include "core/sim/machine.h"

namespace launchlab::engine {

/// Gives a recording the arrays that a block can see, and the accesses to them.
class MemoryFollower {
 public:
  /// At the recording's first step.
  MemoryFollower(const sim::Warp& warp, const experiment::Plan& plan, const DebugSymbols& symbols,
                 Recording& recording);

  /// `access` has its step and its phase.
  void note(const sim::AccessEvent& event, DebugAccess access);
  /// Cuts large arrays down to what the block has used.
  void finish();

 private:
  void add(const sim::Region& region, const experiment::BufferPlan* buffer, const DebugSymbols& symbols);

  Recording& m_recording;
  std::map<const sim::Region*, uint16_t> m_indices;
  /// By array.
  std::vector<sim::ByteRange> m_used;
};

}  // namespace launchlab::engine
