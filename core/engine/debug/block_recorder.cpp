#include "core/engine/debug/block_recorder.h"

#include "core/engine/debug/playback.h"

namespace launchlab::engine {
namespace {

/// The window holds a recording twice over while it arrives.
constexpr size_t mostRecordedBytes = 128 << 20;

uint8_t marksOf(const sim::Instruction& instruction) {
  switch (instruction.flow) {
    case sim::Flow::BlockBarrier: return DebugStep::Barrier;
    case sim::Flow::Wait: return DebugStep::Waits;
    case sim::Flow::Exit: return DebugStep::Ends;
    default: return 0;
  }
}

}  // namespace

BlockRecorder::BlockRecorder(const DebugQuery& query, const experiment::Plan& plan, const DebugSymbols& symbols,
                             const sim::Warp& first)
    : m_query(query), m_plan(plan), m_symbols(symbols), m_block(first.block) {
  const sim::Machine& machine = *first.machine;
  m_recording = {.grid = machine.config.grid,
                 .block = machine.config.block,
                 .scopes = symbols.scopes,
                 .variables = symbols.variables};
  for (const sim::Site& site : machine.code.sites) m_recording.lines.push_back({site.file, site.line});
  m_warps.reserve(m_block->warps.size());
  for (size_t warp = 0; warp < m_block->warps.size(); ++warp) m_warps.emplace_back(symbols);
  if (query.only) m_wantedLine = findLine(m_recording, query.only->file, query.only->line);
}

Recording BlockRecorder::take() {
  if (m_memory) m_memory->finish();
  m_block = nullptr;
  return std::move(m_recording);
}

bool BlockRecorder::isFirstWanted(const DebugStep& step) {
  if (!m_query.only) return m_recording.firstStep == m_query.firstStep;
  return step.warp == m_query.only->warp && step.line == m_wantedLine && !step.has(DebugStep::Resumes) &&
         ++m_recording.visits == m_query.only->visit;
}

void BlockRecorder::addStep(sim::Warp& warp, uint32_t pc, DebugStep step) {
  step.warp = warp.index;
  if (!m_memory && !isFirstWanted(step)) {
    ++m_recording.firstStep;
    return;
  }
  m_recording.goesOn = m_recording.bytes() > mostRecordedBytes;
  if (m_recording.goesOn) throw Complete{};
  if (!m_memory) m_memory.emplace(warp, m_plan, m_symbols, m_recording);
  FollowedWarp& followed = m_warps[warp.index];
  sim::forEachLane(step.lanes, [&](unsigned lane) { followed.latestSteps[lane] = m_recording.steps.size(); });
  m_recording.steps.add(step);
  followed.variables.record(warp, pc, m_recording);
  if (m_query.only) throw Complete{};
}

void BlockRecorder::beforeInstruction(sim::Warp& warp, uint32_t pc, sim::Mask lanes) {
  if (!isOf(warp)) return;
  FollowedWarp& followed = m_warps[warp.index];
  followed.variables.latch(warp, pc, lanes);
  if (const std::optional<DebugStep> step = followed.lines.follow(warp, pc, lanes)) addStep(warp, pc, *step);
  const sim::Instruction& instruction = warp.machine->code.instructions[pc];
  if (instruction.flow == sim::Flow::Next || instruction.flow == sim::Flow::Branch) return;
  if (instruction.flow == sim::Flow::Call || instruction.flow == sim::Flow::Return)
    followed.variables.crossFrames(warp, instruction, lanes);
  sim::forEachLane(lanes & (warp.registers().predicate(instruction.guard) ^ instruction.guardFlip), [&](unsigned lane) {
    if (const uint32_t step = followed.latestSteps[lane]; step != noStep)
      m_recording.steps[step].marks |= marksOf(instruction);
  });
}

void BlockRecorder::accessed(const sim::Warp& warp, const sim::AccessEvent& event) {
  if (event.region == nullptr && event.writes && isOf(warp)) m_warps[warp.index].variables.noteStoreToStack(event);
  if (!m_memory || event.region == nullptr || (!isOf(warp) && !event.writes)) return;
  const uint32_t step = isOf(warp) ? m_warps[warp.index].latestSteps[std::countr_zero(event.lanes)] : noStep;
  m_memory->note(event, {.step = step, .phase = static_cast<uint32_t>(m_block->clock.barrier)});
}

void BlockRecorder::noteAlarm(FindingKind kind, const sim::Warp& warp, unsigned lane) {
  if (const uint32_t step = isOf(warp) ? m_warps[warp.index].latestSteps[lane] : noStep; step != noStep)
    m_recording.alarms.push_back({kind, step, warp.threadOf(lane)});
}

}  // namespace launchlab::engine
