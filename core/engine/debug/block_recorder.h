#pragma once

#include "core/engine/debug/line_follower.h"
#include "core/engine/debug/memory_follower.h"
#include "core/engine/debug/variable_follower.h"

namespace launchlab::engine {

/// Listens to one block from its beginning, and throws Complete once the recording is.
class BlockRecorder final : public sim::Listener {
 public:
  struct Complete {};

  BlockRecorder(const DebugQuery& query, const experiment::Plan& plan, const DebugSymbols& symbols,
                const sim::Warp& first);

  /// It then starts no more steps.
  Recording take();
  [[nodiscard]] bool isOf(const sim::Warp& warp) const { return warp.block == m_block; }
  void noteAlarm(FindingKind kind, const sim::Warp& warp, unsigned lane);

  bool followsBlock(const sim::Block& block) override { return &block == m_block; }
  void beforeInstruction(sim::Warp& warp, uint32_t pc, sim::Mask lanes) override;
  void accessed(const sim::Warp& warp, const sim::AccessEvent& event) override;

 private:
  static constexpr uint32_t noStep = UINT32_MAX;

  struct FollowedWarp {
    explicit FollowedWarp(const DebugSymbols& symbols) : lines(symbols), variables(symbols) {
      latestSteps.fill(noStep);
    }

    LineFollower lines;
    VariableFollower variables;
    std::array<uint32_t, sim::laneCount> latestSteps;
  };

  [[nodiscard]] bool isFirstWanted(const DebugStep& step);
  void addStep(sim::Warp& warp, uint32_t pc, DebugStep step);

  const DebugQuery& m_query;
  const experiment::Plan& m_plan;
  const DebugSymbols& m_symbols;
  const sim::Block* m_block;
  std::vector<FollowedWarp> m_warps;
  /// From the first step that is wanted.
  std::optional<MemoryFollower> m_memory;
  /// The line of the query's `only`.
  std::optional<uint32_t> m_wantedLine;
  Recording m_recording;
};

}  // namespace launchlab::engine
