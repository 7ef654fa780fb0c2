#include "core/sim/checks/knowledge.h"

#include "core/sim/checks/ordering.h"

namespace launchlab::sim {

void Knowledge::join(const Knowledge& other) {
  blocks.resize(std::max(blocks.size(), other.blocks.size()));
  for (size_t rank = 0; rank < other.blocks.size(); ++rank) blocks[rank].join(other.blocks[rank]);
  steps.resize(std::max(steps.size(), other.steps.size()));
  for (size_t i = 0; i < other.steps.size(); ++i) steps[i] = std::max(steps[i], other.steps[i]);
  inGrid = std::max(inGrid, other.inGrid);
}

void Knowledge::raiseSteps(Channel channel, uint32_t count) {
  if (channel >= steps.size()) steps.resize(channel + 1);
  steps[channel] = std::max(steps[channel], count);
}

Known united(const Known& a, const Known& b) {
  if (a == nullptr || a == b) return b;
  if (b == nullptr) return a;
  auto both = std::make_shared<Knowledge>(*a);
  both->join(*b);
  return both;
}

Known learntBy(const Warp& warp, Mask lanes) {
  Known all;
  const Knowledge* previous = nullptr;
  forEachLane(warp.clock.learnt.empty() ? 0 : lanes, [&](unsigned lane) {
    const Known& known = warp.clock.learnt[lane];
    if (std::exchange(previous, known.get()) != known.get()) all = united(all, known);
  });
  return all;
}

void learn(Warp& warp, Mask lanes, const Known& known) {
  if (known == nullptr) return;
  std::vector<Known>& learnt = warp.clock.learnt;
  learnt.resize(laneCount);
  // Lanes mostly know the same, and then go on sharing one copy.
  Known before;
  Known after = known;
  forEachLane(lanes, [&](unsigned lane) {
    if (learnt[lane] != before) after = united(before = learnt[lane], known);
    learnt[lane] = after;
  });
  if (known->inGrid == 0) return;
  warp.clock.acquired.join({0, known->inGrid});
  warp.block->clock.hasAcquired = true;
}

void addHistory(Knowledge& knowledge, const Warp& warp, Mask lanes, bool isRelaxed) {
  if (!warp.machine->checks || lanes == 0) return;
  const Block& block = *warp.block;
  const WarpClock& clock = warp.clock;
  if (const Known learnt = learntBy(warp, lanes)) knowledge.join(*learnt);
  knowledge.inGrid = std::max(knowledge.inGrid, clock.acquired.inGrid);
  if (block.rank >= knowledge.blocks.size()) knowledge.blocks.resize(block.rank + 1);
  Frontier& own = knowledge.blocks[block.rank];
  if (clock.acquired.inBlock != 0) own.join(block.clock.published);
  own.join({.all = block.clock.barrier, .warps = clock.met});
  const Time upTo = isRelaxed ? block.clock.fence[0] : tick(*warp.machine);
  if (lanes == warp.alive) own.warps[warp.index] = std::max(own.warps[warp.index], upTo);
  forEachLane(lanes, [&](unsigned lane) {
    own.raise(warp.threadOf(lane), upTo);
    for (unsigned other = 0; other < clock.lanesMet.size(); ++other)
      own.raise(warp.threadOf(other), clock.lanesMet[lane][other]);
  });
}

}  // namespace launchlab::sim
