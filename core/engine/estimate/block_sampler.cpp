#include "core/engine/estimate/block_sampler.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>

#include "core/cuda/launch/rules.h"
#include "core/engine/estimate/block_timer.h"
#include "core/engine/estimate/child_timer.h"

namespace launchlab::engine::estimate {
namespace {

constexpr uint64_t mostBlocks = 256;
constexpr double fewestInner = 6;
/// Sampling stops when the mean's standard error is this small a part of it.
constexpr double wantedError = 0.01;
constexpr double tolerableError = 0.08;
constexpr uint64_t extraWorkWhenUneven = 4;
constexpr uint64_t instructionsPerLine = 4;
/// Data that is not what it would be on a GPU can send a block round for ever.
constexpr uint64_t mostWorkWhenMisled = 20'000'000;

/// The ends first, since edges and overruns are there. Steps of the golden ratio then spread over every axis.
uint64_t blockAtTurn(uint64_t turn, uint64_t blocks) {
  if (blocks <= 3) return turn;
  if (turn < 2) return turn * (blocks - 1);
  const uint64_t inner = blocks - 2;
  auto stride = static_cast<uint64_t>(static_cast<double>(inner) * 0.6180339887);
  while (std::gcd(stride, inner) != 1) ++stride;
  return 1 + static_cast<uint64_t>(((__uint128_t{turn - 2} * stride) + (inner * 3 / 7)) % inner);
}

/// Times each block of one cluster. Most launches have a block to a cluster.
class ClusterTimer final : public sim::Listener {
 public:
  void beforeInstruction(sim::Warp& warp, uint32_t pc, sim::Mask lanes) override {
    blocks[warp.block->rank].beforeInstruction(warp, pc, lanes);
  }

  [[nodiscard]] bool hasSkipped() const {
    return std::ranges::any_of(blocks, [](const BlockTimer& block) { return block.loops().hasSkipped(); });
  }
  [[nodiscard]] bool hasEndedAWait() const {
    return std::ranges::any_of(blocks, [](const BlockTimer& block) { return block.loops().hasEndedAWait(); });
  }
  /// The mean of its blocks.
  Tally finish() {
    Tally mean;
    for (BlockTimer& block : blocks) mean.add(block.finish(), 1 / static_cast<double>(blocks.size()));
    return mean;
  }

  /// By rank.
  std::deque<BlockTimer> blocks;
};

class BlockSampler {
 public:
  BlockSampler(SimulatedBackend& simulator, const LoweredKernel& kernel, const KernelCall& launch,
               const cuda::Rates& rates, const SamplingRules& rules)
      : m_simulator(simulator),
        m_kernel(kernel),
        m_bound(launch),
        m_launch(simulator.judged(launch)),
        m_cluster(cuda::clusterOf(m_launch).value_or(Dim3{1, 1, 1})),
        m_rates(rates),
        m_rules(rules),
        m_memory(kernel, m_launch, rates, m_sample.touched),
        m_children(std::make_shared<ChildTimer>(simulator.childNeeds(), simulator.module(), *m_launch.device)) {}

  GridSample sample() {
    const uint64_t blocks = volume(clusterGrid());
    Tally ends;
    Tally inner;
    while (m_sample.blocks < std::min(blocks, mostBlocks) && !hasEnough()) {
      const bool isInner = m_sample.blocks >= 2;
      const Tally block = run(m_sample.blocks++);
      m_sample.longest = later(m_sample.longest, block.clock);
      (isInner ? inner : ends).add(block);
      if (!isInner) continue;
      const double cost = block[Issue] + block[LoadStore];
      m_sum += cost;
      m_squares += cost * cost;
    }
    const auto all = static_cast<double>(blocks);
    const auto sampled = static_cast<double>(m_sample.blocks);
    m_sample.mean.add(ends, 1 / (sampled > 2 ? all : sampled));
    if (sampled > 2) m_sample.mean.add(inner, (all - 2) / (sampled - 2) / all);
    m_sample.childMicroseconds = m_children->takeMicroseconds(all / std::max(sampled, 1.0));
    m_sample.bufferBytes = m_memory.bufferBytes();
    m_sample.hottestAtomicShare = m_memory.hottestAtomicShare();
    m_sample.isComplete = m_sample.blocks == blocks && !m_hasSkipped && !m_hasEndedAWait && !m_sample.ranOut;
    m_sample.blocks *= volume(m_cluster);
    if (drawsWorkFromACounter(m_kernel)) m_sample.longest = m_sample.mean.clock;
    return std::move(m_sample);
  }

 private:
  template <class Test>
  bool anyOperation(const Test& test) const {
    return std::any_of(m_kernel.operations.begin(), m_kernel.operations.end(), test);
  }

  [[nodiscard]] Dim3 clusterGrid() const {
    const Dim3& grid = m_launch.config.grid;
    return {grid[0] / m_cluster[0], grid[1] / m_cluster[1], grid[2] / m_cluster[2]};
  }

  [[nodiscard]] uint64_t firstBlockAt(uint64_t turn) const {
    const Dim3 place = coordinatesOf(blockAtTurn(turn, volume(clusterGrid())), clusterGrid());
    return numberAt({place[0] * m_cluster[0], place[1] * m_cluster[1], place[2] * m_cluster[2]}, m_launch.config.grid);
  }

  bool hasEnough() const {
    if (m_sample.ranOut || !m_sample.fault.empty() || hasError(m_sample.findings)) return true;
    const uint64_t work = m_sample.work + (m_memory.linesLookedUp() * instructionsPerLine);
    const double inner = static_cast<double>(m_sample.blocks) - 2;
    if (inner < 1) return m_sample.blocks != 0 && work > m_rules.enoughWork * extraWorkWhenUneven;
    const double error = m_sum > 0 ? std::sqrt(std::max((m_squares / (m_sum * m_sum)) - (1 / inner), 0.0)) : 0;
    if (work > m_rules.enoughWork * (error > tolerableError ? extraWorkWhenUneven : 1)) return true;
    // Blocks that look alike may still hide a few that differ, so cheap ones are sampled for longer.
    return inner >= fewestInner && error < wantedError && work > m_rules.enoughWork / 8;
  }

  Tally run(uint64_t turn) {
    const bool isExact = m_rules.exactTurn && turn == *m_rules.exactTurn / volume(m_cluster);
    ClusterTimer timer;
    while (timer.blocks.size() < volume(m_cluster))
      timer.blocks.emplace_back(m_kernel, m_launch, m_rates, m_memory, isExact ? Shortcuts::EndWaits : Shortcuts::All,
                                m_rules.mostWork - std::min(m_sample.work, m_rules.mostWork));
    const auto isMisled = [&] {
      return m_hasEndedAWait || timer.hasEndedAWait() || meets(m_sample.touched.steering, m_rules.doubtful);
    };
    sim::LaunchRequest request = m_simulator.requestFor(m_bound);
    request.runtime = m_children;
    request.order = sim::BlockOrder::only(m_launch.config.grid, firstBlockAt(turn));
    const bool polls = anyOperation([](const Operation& it) { return it.isStrong && it.reads() && !it.isShared; });
    request.blockWaits = polls ? sim::BlockWaits::EndedByAListener : sim::BlockWaits::Impossible;
    request.budget.spent = [&](uint64_t /*blocks*/, uint64_t instructions) {
      if (m_kernel.code.queuesWork && instructions > m_rules.mostWork) throw OutOfWork();
      if (instructions > mostWorkWhenMisled && isMisled()) throw OutOfWork();
      return m_simulator.hasTimeLeft() ? 0.0 : 1.0;
    };
    const std::unique_ptr<sim::KernelRun> block = m_simulator.gpu().start(m_kernel.code, std::move(request));
    block->listen(timer, {sim::Topic::Instructions});
    m_memory.beginBlock();
    try {
      block->run();
    } catch (const OutOfWork&) {
      m_sample.ranOut = true;
    }
    const sim::Machine& machine = block->machine();
    m_sample.work += machine.instructionsRun;
    m_hasSkipped = m_hasSkipped || timer.hasSkipped();
    m_hasEndedAWait = m_hasEndedAWait || timer.hasEndedAWait();
    Findings findings = m_simulator.gpu().takeFindings();
    m_sample.ranOut = m_sample.ranOut || !m_simulator.hasTimeLeft();
    if (!m_rules.stopsAtFaults || isMisled()) return timer.finish();
    m_sample.findings = std::move(findings);
    m_sample.fault = machine.fault;
    m_sample.faultFollowsSkip = timer.hasSkipped();
    return timer.finish();
  }

  SimulatedBackend& m_simulator;
  const LoweredKernel& m_kernel;
  const KernelCall& m_bound;
  cuda::LaunchOnCard m_launch;
  /// A cluster runs whole, and is sampled as one block.
  Dim3 m_cluster;
  const cuda::Rates& m_rates;
  SamplingRules m_rules;
  GridSample m_sample;
  MemoryModel m_memory;
  std::shared_ptr<ChildTimer> m_children;
  /// Of the inner blocks' costs.
  double m_sum = 0;
  double m_squares = 0;
  bool m_hasSkipped = false;
  bool m_hasEndedAWait = false;
};

}  // namespace

bool meets(const std::set<uint64_t>& a, const std::set<uint64_t>& b) {
  return std::any_of(a.begin(), a.end(), [&](uint64_t region) { return b.contains(region); });
}

bool drawsWorkFromACounter(const LoweredKernel& kernel) {
  return std::ranges::any_of(kernel.operations,
                             [](const Operation& it) { return it.role == Role::Atomic && it.steers && !it.isShared; });
}

GridSample sampleBlocks(SimulatedBackend& simulator, const LoweredKernel& kernel, const KernelCall& launch,
                        const cuda::Rates& rates, const SamplingRules& rules) {
  return BlockSampler(simulator, kernel, launch, rates, rules).sample();
}

}  // namespace launchlab::engine::estimate
