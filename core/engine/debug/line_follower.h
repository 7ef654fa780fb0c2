#pragma once

#include "core/engine/debug/debug_symbols.h"
#include "core/sim/machine.h"

namespace launchlab::engine {

/// Tells when one warp's lanes begin a source line. A line is begun again by a loop's next round, but not by the
/// branches within it, nor by the return from a call that it makes.
class LineFollower {
 public:
  explicit LineFollower(const DebugSymbols& symbols) : m_symbols(symbols) {}

  /// Call it before every instruction. The step lacks only its warp.
  std::optional<DebugStep> follow(sim::Warp& warp, uint32_t pc, sim::Mask lanes);

 private:
  /// What a lane is running in one of the functions that it is in.
  struct Call {
    uint32_t level = 0;
    uint32_t site = 0;
    /// The lowest that it has run in this visit.
    uint32_t firstPc = 0;
  };
  enum class Arrival : uint8_t { Stays, Resumes, Visits };

  std::optional<DebugStep> arrive(const sim::Warp& warp, uint32_t pc, sim::Mask lanes);
  static Arrival arrive(std::vector<Call>& calls, const Call& now, bool hasJumpedBack);

  const DebugSymbols& m_symbols;
  std::array<std::vector<Call>, sim::laneCount> m_calls;
  sim::Mask m_jumpedBack = 0;
  /// These lanes were all last seen at this site and depth of inlining, and have made no call or return since.
  sim::Mask m_settled = 0;
  std::pair<uint32_t, uint16_t> m_settledAt;
};

}  // namespace launchlab::engine
