#include "core/engine/estimate/run_timer.h"

#include <algorithm>

#include "core/engine/estimate/constants.h"
#include "core/engine/estimate/profiler.h"

namespace launchlab::engine::estimate {
namespace {

/// Listening is several times slower than simulating. A longer block is judged by its start.
constexpr uint64_t mostHeardOfABlock = 300'000;
constexpr uint64_t enoughHeard = 100'000;
constexpr uint64_t fewestBlocksHeard = 2;
constexpr uint64_t mostBlocksHeard = 32;

}  // namespace

RunTimer::RunTimer(const LoweredKernel& kernel, const cuda::LaunchOnCard& launch, const cuda::Rates& rates)
    : m_kernel(kernel), m_launch(launch), m_rates(rates), m_memory(std::in_place, kernel, m_launch, rates, m_touched) {}

void RunTimer::startOver() {
  m_timer.reset();
  m_memory.emplace(m_kernel, m_launch, m_rates, m_touched = {});
  m_block = nullptr;
  m_nextTurn = m_stride = m_blocksHeard = 0;
  m_first = m_others = {};
  m_longest = Time{};
}

void RunTimer::warpBegan(const sim::Warp& warp) {
  if (m_block != nullptr || warp.index != 0 || warp.block->turn < m_nextTurn) return;
  m_block = warp.block;
  m_nextTurn = warp.block->turn;
  m_heardOfBlock = 0;
  m_memory->beginBlock();
  m_timer.emplace(m_kernel, m_launch, m_rates, *m_memory, Shortcuts::None, saturated);
}

void RunTimer::warpEnded(const sim::Warp& warp) {
  if (warp.block == m_block && m_block->threadsAlive == 0) endBlock();
}

void RunTimer::beforeInstruction(sim::Warp& warp, uint32_t pc, sim::Mask lanes) {
  if (warp.block != m_block) return;
  m_timer->beforeInstruction(warp, pc, lanes);
  if (++m_heardOfBlock == mostHeardOfABlock) endBlock();
}

void RunTimer::endBlock() {
  const Tally block = m_timer->finish();
  (m_blocksHeard++ == 0 ? m_first : m_others).add(block);
  m_longest = later(m_longest, block.clock);
  if (m_stride == 0) {
    const uint64_t wanted =
        std::clamp(enoughHeard / std::max<uint64_t>(m_heardOfBlock, 1), fewestBlocksHeard, mostBlocksHeard);
    // An odd stride does not keep to one column of the grid.
    m_stride = (volume(m_launch.config.grid) / wanted) | 1;
  }
  m_block = nullptr;
  m_nextTurn += m_stride;
}

std::optional<Estimate> RunTimer::finish(uint64_t blocks, uint64_t instructions) {
  if (m_block != nullptr) endBlock();
  const auto all = static_cast<double>(volume(m_launch.config.grid));
  Tally heard;
  heard.add(m_first, m_blocksHeard > 1 ? 1 / all : 1);
  if (m_blocksHeard > 1) heard.add(m_others, (all - 1) / all / static_cast<double>(m_blocksHeard - 1));
  if (heard[Instructions] == 0 || blocks == 0) return std::nullopt;

  // The count of instructions is exact, and corrects for blocks that were unusual or heard only in part.
  const double each = static_cast<double>(instructions) / static_cast<double>(blocks);
  GridSample sample{.bufferBytes = m_memory->bufferBytes(), .hottestAtomicShare = m_memory->hottestAtomicShare()};
  sample.mean.add(heard, each / heard[Instructions]);
  sample.longest = drawsWorkFromACounter(m_kernel) ? sample.mean.clock : later(m_longest, sample.mean.clock);
  Profile profile = profileOf({sample, m_launch, m_rates, CacheState::Warm}, m_kernel);
  return Estimate{profile.microseconds, profile.bottleneck, 1, m_blocksHeard, each * all, std::move(profile)};
}

double scaledTime(const Estimate& like, uint64_t instructions) {
  return constants::launchMicroseconds + ((like.microseconds - constants::launchMicroseconds) *
                                          static_cast<double>(instructions) / std::max(like.warpInstructions, 1.0));
}

}  // namespace launchlab::engine::estimate
