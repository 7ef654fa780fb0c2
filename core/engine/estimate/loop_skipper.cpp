#include "core/engine/estimate/loop_skipper.h"

namespace launchlab::engine::estimate {
namespace {

using sim::forEachLane;
using sim::Mask;

/// Instructions of a whole block. A shorter loop is simulated in full, unless the block is already that long.
constexpr double worthSkipping = 40'000;
constexpr size_t longBody = 300;
constexpr uint32_t firstMeasured = 2;
constexpr uint32_t triesOfAWait = 2;

/// Arithmetic wraps, as the registers' does.
int64_t plus(int64_t a, int64_t b, int64_t times, uint32_t bytes) {
  const uint64_t sum = static_cast<uint64_t>(a) + (static_cast<uint64_t>(b) * static_cast<uint64_t>(times));
  return bytes == 8 ? static_cast<int64_t>(sum) : static_cast<int32_t>(sum);
}

std::array<int64_t, sim::laneCount> read(sim::Warp& warp, sim::RegisterSlot from) {
  std::array<int64_t, sim::laneCount> values;
  if (from.bytes == 8)
    std::copy_n(warp.registers().lanes<int64_t>(from.slot), sim::laneCount, values.begin());
  else
    std::copy_n(warp.registers().lanes<int32_t>(from.slot), sim::laneCount, values.begin());
  return values;
}

}  // namespace

LoopSkipper::LoopSkipper(const LoweredKernel& kernel, size_t warps, Shortcuts shortcuts)
    : m_kernel(kernel),
      m_visits(warps * kernel.loops.size()),
      m_decisions(kernel.loops.size()),
      m_shortcuts(shortcuts) {}

bool LoopSkipper::followGap(Visit& visit, const Lanes& gap, Mask lanes) {
  bool isEven = visit.iteration == 1 || lanes == visit.lanes;
  forEachLane(lanes, [&](unsigned lane) {
    const int64_t step = plus(gap[lane], visit.gap[lane], -1, 8);
    isEven = isEven && (visit.iteration <= firstMeasured || step == visit.step[lane]);
    visit.step[lane] = step;
  });
  visit.gap = gap;
  visit.lanes = lanes;
  return isEven;
}

int64_t LoopSkipper::iterationsLeft(const Visit& visit) {
  int64_t left = INT64_MAX;
  forEachLane(visit.lanes, [&](unsigned lane) {
    const bool closes = visit.step[lane] != 0 && visit.gap[lane] != INT64_MIN;
    left = std::min(left, closes ? -visit.gap[lane] / visit.step[lane] : 0);
  });
  return left;
}

const Tally* LoopSkipper::atTest(sim::Warp& warp, uint32_t pc, Mask lanes, const Tally& tally) {
  const Operation& test = m_kernel.operations[pc];
  Visit& visit = visitOf(warp, test.loop);
  if (m_shortcuts != Shortcuts::All || visit.givenUp) return nullptr;
  const Loop& loop = m_kernel.loops[test.loop];
  const std::vector<sim::Slot>& sides = m_kernel.code.instructions[pc].in;
  Lanes gap = read(warp, {sides[0], test.bytes});
  const Lanes limit = read(warp, {sides[1], test.bytes});
  for (unsigned lane = 0; lane < sim::laneCount; ++lane) gap[lane] = plus(gap[lane], limit[lane], -1, test.bytes);
  const uint32_t iteration = ++visit.iteration;
  const uint32_t measured = loop.instructions > longBody ? 2 : 8;
  const int64_t kept = measured + 3;
  visit.givenUp =
      !followGap(visit, gap, lanes) || (iteration == firstMeasured && iterationsLeft(visit) < (2 * measured) + kept);
  if (visit.givenUp || iteration < firstMeasured) return nullptr;

  if (!visit.stretch) visit.stretch = std::make_unique<Stretch>();
  Stretch& stretch = *visit.stretch;
  const uint32_t headEnd = firstMeasured + measured;
  const auto creditHalf = [&] {
    const double times = static_cast<double>(stretch.skipped) / 2 / measured;
    stretch.credit.add(tally, times);
    stretch.credit.add(stretch.start, -times);
  };
  if (iteration == firstMeasured || iteration == headEnd + 1) stretch.start = tally;
  if (iteration == firstMeasured || iteration == firstMeasured + 1) {
    std::vector<Lanes>& values = iteration == firstMeasured ? stretch.first : stretch.steps;
    values.clear();
    for (const sim::RegisterSlot& integer : loop.integers) values.push_back(read(warp, integer));
  } else if (iteration == headEnd) {
    stretch.skipped = iterationsLeft(visit) - kept;
    const double each = (tally[Instructions] - stretch.start[Instructions]) / measured;
    visit.givenUp = !isWorthSkipping(warp, test.loop, visit, each * static_cast<double>(stretch.skipped));
    if (visit.givenUp) return nullptr;
    moveOn(warp, loop, visit, measured, stretch.skipped);
    m_hasSkipped = true;
    stretch.credit = {};
    creditHalf();
  } else if (iteration == headEnd + 1 + measured) {
    // Nothing is credited until now, in case the count lives in memory and the jump did not last.
    creditHalf();
    visit.givenUp = true;
    return &stretch.credit;
  }
  return nullptr;
}

bool LoopSkipper::isWorthSkipping(const sim::Warp& warp, uint32_t index, const Visit& visit, double instructions) {
  Decision& decision = m_decisions[index];
  if (!m_kernel.loops[index].hasBarrier || std::exchange(decision.visit, visit.number) != visit.number)
    decision.skips = (instructions * static_cast<double>(warp.block->warps.size())) +
                         static_cast<double>(warp.machine->instructionsRun) >
                     worthSkipping;
  return decision.skips;
}

void LoopSkipper::moveOn(sim::Warp& warp, const Loop& loop, Visit& visit, int64_t since, int64_t skipped) {
  const Stretch& stretch = *visit.stretch;
  for (size_t i = 0; i < loop.integers.size(); ++i) {
    const sim::RegisterSlot integer = loop.integers[i];
    const Lanes now = read(warp, integer);
    forEachLane(visit.lanes, [&](unsigned lane) {
      const int64_t step = plus(stretch.steps[i][lane], stretch.first[i][lane], -1, integer.bytes);
      if (now[lane] != plus(stretch.first[i][lane], step, since, integer.bytes)) return;
      const int64_t value = plus(now[lane], step, skipped, integer.bytes);
      if (integer.bytes == 8)
        warp.registers().lanes<int64_t>(integer.slot)[lane] = value;
      else
        warp.registers().lanes<int32_t>(integer.slot)[lane] = static_cast<int32_t>(value);
    });
  }
  forEachLane(visit.lanes,
              [&](unsigned lane) { visit.gap[lane] = plus(visit.gap[lane], visit.step[lane], skipped, 8); });
}

void LoopSkipper::atExit(sim::Warp& warp, uint32_t pc, Mask lanes) {
  const uint32_t index = m_kernel.operations[pc].loop;
  const Loop& loop = m_kernel.loops[index];
  const sim::Instruction& branch = m_kernel.code.instructions[pc];
  const Mask taken = warp.registers().predicate(branch.guard) ^ branch.guardFlip;
  const Mask staying = lanes & (loop.leavesWhenTaken ? ~taken : taken);
  Visit& visit = visitOf(warp, index);
  if (staying == 0) {
    visit.iteration = 0;
    visit.givenUp = false;
    ++visit.number;
  } else if (loop.poll && m_shortcuts != Shortcuts::None && volume(warp.machine->config.grid) > 1) {
    endWait(warp, loop, *loop.poll, visit, staying);
  }
}

void LoopSkipper::endWait(sim::Warp& warp, const Loop& loop, uint32_t poll, Visit& visit, Mask staying) {
  const sim::Instruction& load = m_kernel.code.instructions[poll];
  const unsigned lane = std::countr_zero(staying);
  const int64_t address = warp.registers().lanes<int64_t>(load.in[0])[lane];
  const int64_t value = read(warp, {load.out[0], m_kernel.widths[numberOf(load.out[0])]})[lane];
  // Once one wait has been cut short, a search for what the missing blocks would have written can go on for ever.
  const bool isSame = staying == visit.lanes && value == visit.gap[1] && (address == visit.gap[0] || m_hasEndedAWait);
  visit.iteration = isSame ? visit.iteration + 1 : 1;
  visit.lanes = staying;
  visit.gap[0] = address;
  visit.gap[1] = value;
  if (visit.iteration <= triesOfAWait) return;
  warp.registers().predicate(m_kernel.code.instructions[loop.exit].guard) ^= staying;
  visit.iteration = 0;
  m_hasEndedAWait = true;
}

}  // namespace launchlab::engine::estimate
