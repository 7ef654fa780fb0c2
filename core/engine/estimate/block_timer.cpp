#include "core/engine/estimate/block_timer.h"

#include <algorithm>
#include <cmath>

#include "core/engine/estimate/constants.h"
#include "core/sim/cluster.h"
#include "core/sim/waits.h"

namespace launchlab::engine::estimate {

double overlapped(double a, double b, double power) {
  return std::pow(std::pow(a, power) + std::pow(b, power), 1 / power);
}

double busyTime(std::span<const double, pipeCount> pipes, double warps, const cuda::Rates& rates) {
  // A warp stays with one scheduler, so the fifth of four takes as long as the eighth.
  const double each = warps / rates.schedulers;
  const double imbalance = each > 1 ? std::ceil(each) / each : 1;
  const double arithmetic = *std::max_element(pipes.begin(), pipes.begin() + LoadStore) * imbalance;
  return overlapped(arithmetic, std::max(pipes[LoadStore], pipes[Port]), constants::pipeOverlap);
}

BlockTimer::BlockTimer(const LoweredKernel& kernel, const cuda::LaunchOnCard& launch, const cuda::Rates& rates,
                       MemoryModel& memory, Shortcuts shortcuts, uint64_t mostInstructions)
    : m_kernel(kernel),
      m_rates(rates),
      m_memory(memory),
      m_loops(kernel, ceilDiv(launch.threads(), sim::laneCount), shortcuts),
      m_warps(ceilDiv(launch.threads(), sim::laneCount)),
      m_mostInstructions(mostInstructions),
      m_issueClocks(constants::issueCost / rates.schedulers) {
  for (Timeline& timeline : m_warps) {
    timeline.ready.resize(kernel.widths.size());
    timeline.tally.sites.resize(kernel.code.sites.size());
  }
}

void BlockTimer::beforeInstruction(sim::Warp& warp, uint32_t pc, sim::Mask lanes) {
  const sim::Time met = std::max(warp.block->clock.barrier, warp.clock.met[warp.index]);
  Timeline& timeline = m_warps[warp.index];
  // With the checks on, a warp's own lanes also meet, as at each matrix instruction.
  const bool passedABarrier = met > m_barrierTime && (timeline.isAtBarrier || m_barrierTime == 0);
  if (passedABarrier && std::exchange(m_barrierTime, met) != 0) endPhase(false);
  Tally& tally = timeline.tally;
  const Operation& operation = m_kernel.operations[pc];
  const sim::Instruction& instruction = m_kernel.code.instructions[pc];
  if (operation.loopPart != LoopPart::None) followLoop(warp, pc, lanes, timeline);
  if (timeline.awaited || instruction.effect == sim::Effect::Signals || instruction.flow == sim::Flow::Wait)
    followSignals(warp, pc, lanes, timeline);

  ++tally[Instructions];
  const bool usesMemory =
      operation.reads() || operation.writes() || operation.spills != 0 || operation.sharedBytes != 0;
  if (instruction.site != 0) timeline.site = instruction.site;
  Counts& site = tally.sites[timeline.site];
  if (usesMemory) std::transform(site.begin(), site.end(), tally.counts.begin(), site.begin(), std::minus());
  issue(warp, pc, lanes, timeline);
  if (usesMemory) std::transform(site.begin(), site.end(), tally.counts.begin(), site.begin(), std::plus());

  const auto count = [&](Counter counter, double amount) {
    tally[counter] += amount;
    site[counter] += amount;
  };
  const double active = lanes == sim::allLanes ? sim::laneCount : std::popcount(lanes);
  count(operation.arithmetic, operation.operations * active);
  count(Issue, operation.issues * m_issueClocks);
  count(IdleIssue, operation.issues * m_issueClocks * (1 - (active / sim::laneCount)));
  if (operation.divides) count(DivisionIssue, operation.issues * m_issueClocks);
  if (operation.divides) count(DivisionSpecial, operation.busy);
  if (operation.convertsDouble) count(DoubleConversions, operation.busy);
  if (operation.picksLanes) count(PickingIssue, operation.issues * m_issueClocks);
  count(operation.pipe, operation.busy);
}

void BlockTimer::spill(const Operation& operation, Timeline& timeline) {
  Tally& tally = timeline.tally;
  for (const Spill& spill : m_kernel.spills[operation.spills]) {
    const double latency = m_memory.local().spill(spill, tally);
    // There are no registers to load much ahead of its use.
    const double wait = spill.stores ? 0 : spill.times * latency / constants::spillsInFlight;
    tally[Issue] += spill.times * m_issueClocks;
    for (const Counter counter : {Waiting, SpillWaiting}) tally[counter] += wait;
    tally.clock += wait + (spill.times * constants::issueCost);
  }
}

/// Moves the warp's clock on, and counts what the instruction asks of memory.
void BlockTimer::issue(sim::Warp& warp, uint32_t pc, sim::Mask lanes, Timeline& timeline) {
  Tally& tally = timeline.tally;
  const Operation& operation = m_kernel.operations[pc];
  const sim::Instruction& instruction = m_kernel.code.instructions[pc];
  if (operation.spills != 0) spill(operation, timeline);
  if (operation.releases) timeline.floor = tally.clock += constants::fenceLatencies * m_rates.l2Latency;
  if (operation.acquires) m_memory.forgetL1();
  Time* const ready = timeline.ready.data();
  Time start = timeline.floor;
  if (instruction.guard != 0) start = later(start, ready[numberOf(instruction.guard)] + constants::predicateLatency);
  for (const sim::Slot slot : instruction.in) start = later(start, ready[numberOf(slot)]);
  Time done = start + operation.latency;
  if (operation.reads() || operation.writes()) done = accessMemory(warp, pc, lanes, timeline, start);
  for (const sim::Slot slot : instruction.out) ready[numberOf(slot)] = done;

  if (operation.instructions == 0) return;
  tally[MatrixInstructions] += operation.matrixWork;
  if (operation.sharedBytes != 0)
    for (const Counter counter : {SharedPasses, LoadStore})
      tally[counter] += operation.sharedBytes / m_rates.sharedBytesPerClock;
  // A warp has only its own scheduler's share of a pipe.
  tally.clock = later(tally.clock, start) +
                std::max(operation.issues * constants::issueCost, operation.busy * m_rates.schedulers);
  if (operation.role == Role::AsyncWait) timeline.floor = tally.clock = later(tally.clock, timeline.copiesArrive);
  if (operation.role == Role::Barrier) timeline.isAtBarrier = true;
  if (operation.role != Role::Jump) return;
  if (operation.unrolled == 1 || ++timeline.turns % operation.unrolled == 0)
    timeline.floor = tally.clock += operation.latency;
  if (warp.machine->instructionsRun > m_mostInstructions) throw OutOfWork();
}

void BlockTimer::followSignals(sim::Warp& warp, uint32_t pc, sim::Mask lanes, Timeline& timeline) {
  Time& clock = timeline.tally.clock;
  if (const std::optional<uint64_t> barrier = std::exchange(timeline.awaited, std::nullopt))
    timeline.floor = clock = later(clock, m_waits.lastCompletion(warp, *barrier));
  const Operation& operation = m_kernel.operations[pc];
  const sim::Instruction& instruction = m_kernel.code.instructions[pc];
  const sim::Mask active = lanes & (warp.registers().predicate(instruction.guard) ^ instruction.guardFlip);
  if (active == 0) return;
  if (instruction.effect == sim::Effect::Signals)
    m_waits.holdUntil(warp, WaitTimes::barrierOf(warp, instruction, active),
                      later(clock, operation.followsCopies ? timeline.copiesArrive : clock) + operation.latency);
  else if (instruction.flow == sim::Flow::Wait &&
           (sim::mayGiveUp(instruction) || instruction.run == sim::waitForCluster))
    timeline.awaited = WaitTimes::barrierOf(warp, instruction, active);
}

void BlockTimer::followLoop(sim::Warp& warp, uint32_t pc, sim::Mask lanes, Timeline& timeline) {
  const Operation& operation = m_kernel.operations[pc];
  if (operation.loopPart == LoopPart::Exit) return m_loops.atExit(warp, pc, lanes);
  const Tally* credit = m_loops.atTest(warp, pc, lanes, timeline.tally);
  if (credit == nullptr) return;
  timeline.tally.add(*credit);
  timeline.floor += credit->clock;
  // Across barriers, the time credited already allows for the other warps' use of the pipes.
  if (m_kernel.loops[operation.loop].hasBarrier)
    for (size_t pipe = 0; pipe < pipeCount; ++pipe) timeline.settled[pipe] += credit->counts[pipe];
}

Time BlockTimer::accessMemory(sim::Warp& warp, uint32_t pc, sim::Mask lanes, Timeline& timeline, Time& start) {
  const Operation& operation = m_kernel.operations[pc];
  const sim::Instruction& instruction = m_kernel.code.instructions[pc];
  const sim::Mask active = lanes & (warp.registers().predicate(instruction.guard) ^ instruction.guardFlip);
  if (operation.instructions == 0 || active == 0) return start + m_rates.sharedLatency;
  Time& lastStore = timeline.lastStore[operation.isShared || operation.isLocal ? 1 : 0];
  if (!operation.isReadOnly) start = later(start, lastStore);
  if (operation.writes()) lastStore = start;
  const Time done = m_memory.access(warp, instruction, operation, active, start, timeline.tally);
  if (operation.reads()) timeline.tally[Waiting] += done[0] - start[0];
  if (operation.role == Role::BulkLoad)
    m_waits.holdUntil(warp, sim::BulkRequest(warp, instruction, std::countr_zero(active)).barrier, done);
  else if (operation.role == Role::AsyncCopy || operation.role == Role::BulkStore)
    timeline.copiesArrive = later(timeline.copiesArrive, done);
  return done;
}

/// Between two barriers, a block takes as long as its slowest warp, or as its warps need the pipes.
void BlockTimer::endPhase(bool isLast) {
  std::array<double, pipeCount> pipes{};
  Time end = m_phaseStart;
  for (Timeline& timeline : m_warps) {
    if (!timeline.isAtBarrier && !isLast) continue;
    end = later(end, timeline.tally.clock);
    for (size_t pipe = 0; pipe < pipeCount; ++pipe)
      pipes[pipe] += timeline.tally.counts[pipe] - std::exchange(timeline.settled[pipe], timeline.tally.counts[pipe]);
  }
  const double busy = busyTime(pipes, static_cast<double>(m_warps.size()), m_rates);
  for (int i = 0; i < 2; ++i) m_phaseStart[i] += overlapped(end[i] - m_phaseStart[i], busy, constants::phaseOverlap);
  if (!isLast)
    m_phaseStart +=
        constants::barrierLatency + (constants::barrierLatencyPerWarp * static_cast<double>(m_warps.size()));
  for (Timeline& timeline : m_warps)
    if (std::exchange(timeline.isAtBarrier, false)) timeline.floor = timeline.tally.clock = m_phaseStart;
}

Tally BlockTimer::finish() {
  endPhase(true);
  Tally total;
  for (const Timeline& timeline : m_warps) total.add(timeline.tally);
  total.clock = m_phaseStart;
  return total;
}

}  // namespace launchlab::engine::estimate
