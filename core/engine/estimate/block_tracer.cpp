#include "core/engine/estimate/block_tracer.h"

#include <algorithm>
#include <cmath>

#include "core/engine/estimate/constants.h"

namespace launchlab::estimate {

double overlapped(double a, double b, double power) {
  return std::pow(std::pow(a, power) + std::pow(b, power), 1 / power);
}

double busyTime(std::span<const double, pipeCount> pipes, double warps, const Rates& rates) {
  // A warp stays with one scheduler, so the fifth of four takes as long as the eighth.
  const double each = warps / rates.schedulers;
  const double imbalance = each > 1 ? std::ceil(each) / each : 1;
  const double arithmetic = *std::max_element(pipes.begin(), pipes.begin() + LoadStore) * imbalance;
  return overlapped(arithmetic, std::max(pipes[LoadStore], pipes[Port]), constants::pipeOverlap);
}

BlockTracer::BlockTracer(const LoweredKernel& kernel, const Launch& launch, const Rates& rates, MemoryModel& memory,
                         bool maySkip, uint64_t mostInstructions)
    : m_kernel(kernel),
      m_rates(rates),
      m_memory(memory),
      m_loops(kernel, ceilDiv(launch.threads(), sim::laneCount), maySkip),
      m_warps(ceilDiv(launch.threads(), sim::laneCount)),
      m_mostInstructions(mostInstructions),
      m_issueClocks(constants::issueCost / rates.schedulers),
      m_spillRate(static_cast<double>(launch.facts.spillBytes) / 2 / static_cast<double>(kernel.operations.size())) {
  for (WarpTrace& trace : m_warps) trace.ready.resize(kernel.widths.size());
}

void BlockTracer::before(sim::Warp& warp, uint32_t pc, sim::Mask lanes) {
  const sim::Time met = std::max(warp.block->clock.barrier, warp.clock.met[warp.index]);
  if (met > m_barrierTime && std::exchange(m_barrierTime, met) != 0) endPhase(false);
  WarpTrace& trace = m_warps[warp.index];
  Tally& tally = trace.tally;
  const Operation& operation = m_kernel.operations[pc];
  const sim::Instruction& instruction = m_kernel.code.instructions[pc];
  if (operation.loopPart != LoopPart::None) followLoop(warp, pc, lanes, trace);

  Time* const ready = trace.ready.data();
  Time start = trace.floor;
  if (instruction.guard != 0) start = later(start, ready[numberOf(instruction.guard)] + constants::predicateLatency);
  for (const sim::Slot slot : instruction.in) start = later(start, ready[numberOf(slot)]);
  Time done = start + operation.latency;
  if (operation.reads() || operation.writes()) done = accessMemory(warp, pc, lanes, trace, start);
  for (const sim::Slot slot : instruction.out) ready[numberOf(slot)] = done;

  ++tally[Instructions];
  if (operation.instructions == 0) return;
  tally[Issue] += operation.instructions * m_issueClocks;
  if (instruction.flow == sim::Flow::WarpSync && operation.isFloat) ++tally[MatrixInstructions];
  tally[operation.pipe] += operation.busy;
  // A warp has only its own scheduler's share of a pipe.
  tally.clock = later(tally.clock, start) +
                std::max(operation.instructions * constants::issueCost, operation.busy * m_rates.schedulers);
  if (operation.role == Role::AsyncWait) trace.floor = tally.clock = later(tally.clock, trace.copiesArrive);
  if (operation.role == Role::Barrier) trace.isAtBarrier = true;
  if (operation.role != Role::Jump) return;
  trace.floor = tally.clock += operation.latency;
  if (warp.machine->instructionsRun > m_mostInstructions) throw OutOfWork();
}

void BlockTracer::followLoop(sim::Warp& warp, uint32_t pc, sim::Mask lanes, WarpTrace& trace) {
  const Operation& operation = m_kernel.operations[pc];
  if (operation.loopPart == LoopPart::Exit) return m_loops.atExit(warp, pc, lanes);
  const Tally* credit = m_loops.atTest(warp, pc, lanes, trace.tally);
  if (credit == nullptr) return;
  trace.tally.add(*credit);
  trace.floor += credit->clock;
  // Across barriers, the time credited already allows for the other warps' use of the pipes.
  if (m_kernel.loops[operation.loop].hasBarrier)
    for (size_t pipe = 0; pipe < pipeCount; ++pipe) trace.settled[pipe] += credit->counts[pipe];
}

Time BlockTracer::accessMemory(sim::Warp& warp, uint32_t pc, sim::Mask lanes, WarpTrace& trace, Time& start) {
  const Operation& operation = m_kernel.operations[pc];
  const sim::Instruction& instruction = m_kernel.code.instructions[pc];
  const sim::Mask active = lanes & (warp.registers().predicate(instruction.guard) ^ instruction.guardFlip);
  if (operation.instructions == 0 || active == 0) return start + m_rates.sharedLatency;
  Time& lastStore = trace.lastStore[operation.isShared || operation.isLocal ? 1 : 0];
  if (!operation.isReadOnly) start = later(start, lastStore);
  if (operation.writes()) lastStore = start;
  const Time done = m_memory.access(warp, instruction, operation, active, start, trace.tally);
  if (operation.role == Role::AsyncCopy) trace.copiesArrive = later(trace.copiesArrive, done);
  return done;
}

/// Between two barriers, a block takes as long as its slowest warp, or as its warps need the pipes.
void BlockTracer::endPhase(bool isLast) {
  std::array<double, pipeCount> pipes{};
  Time end = m_phaseStart;
  for (WarpTrace& trace : m_warps) {
    if (!trace.isAtBarrier && !isLast) continue;
    end = later(end, trace.tally.clock);
    for (size_t pipe = 0; pipe < pipeCount; ++pipe)
      pipes[pipe] += trace.tally.counts[pipe] - std::exchange(trace.settled[pipe], trace.tally.counts[pipe]);
  }
  const double busy = busyTime(pipes, static_cast<double>(m_warps.size()), m_rates);
  for (int i = 0; i < 2; ++i) m_phaseStart[i] += overlapped(end[i] - m_phaseStart[i], busy, constants::phaseOverlap);
  if (!isLast)
    m_phaseStart +=
        constants::barrierLatency + (constants::barrierLatencyPerWarp * static_cast<double>(m_warps.size()));
  for (WarpTrace& trace : m_warps)
    if (std::exchange(trace.isAtBarrier, false)) trace.floor = trace.tally.clock = m_phaseStart;
}

Tally BlockTracer::finish() {
  endPhase(true);
  Tally total;
  for (const WarpTrace& trace : m_warps) total.add(trace.tally);
  total.clock = m_phaseStart;
  const double spills = total[Instructions] * m_spillRate;
  total[Issue] += spills * m_issueClocks;
  total[LoadStore] += spills;
  total[LocalPasses] += spills;
  return total;
}

}  // namespace launchlab::estimate
