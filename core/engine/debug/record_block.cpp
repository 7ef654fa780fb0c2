#include "core/engine/debug/record_block.h"

#include <fmt/format.h>

#include "core/engine/debug/block_recorder.h"
#include "core/engine/debug/debug_build.h"
#include "core/engine/run/runner.h"
#include "core/engine/simulation/simulated_backend.h"

namespace launchlab::engine {
namespace {

/// For the blocks before the one that is recorded.
constexpr double mostSecondsOfEarlierBlocks = 0.5;
constexpr double secondsToSetAPace = 0.02;

struct EarlierBlocksTakeTooLong {};

/// A simulator that has one block of one launch recorded. Of a launch that repeats, that is its first time.
class RecordingBackend final : public SimulatedBackend, private sim::Listener {
 public:
  RecordingBackend(const Job& job, const ProgressSink& report, bool runsAlone)
      : SimulatedBackend(job.device, job.options, report),
        m_job(job),
        m_query(std::get<DebugQuery>(job.options.mode)),
        m_launch(job.subject.plan.launches.back().index),
        m_runsAlone(runsAlone) {}

  /// Nothing when the block was never reached.
  std::optional<Recording> take() {
    if (!m_recorder) return std::nullopt;
    Recording recording = m_recorder->take();
    recording.launch = m_launch;
    recording.ranAlone = m_runsAlone;
    recording.goesOn = recording.goesOn || m_ranOutOfTime;
    return recording;
  }

 private:
  void prepare(sim::LaunchRequest& request, const KernelCall& launch) override {
    if (launch.index != m_launch) return;
    const Dim3& grid = launch.config.grid;
    if (!std::ranges::equal(m_query.block, grid, std::less{}))
      throw InputError(fmt::format("There is no block ({}) in a grid of {}. Blocks count from 0.",
                                   fmt::join(m_query.block, ", "), fmt::join(grid, " × ")));
    m_block = numberAt(m_query.block, grid);
    if (m_runsAlone) request.order = sim::BlockOrder::only(launch.config.grid, m_block);
    request.budget.cores = 0;
    // The launch's other blocks are no reason to leave any out.
    request.budget.spent = [spent = request.budget.spent](uint64_t blocks, uint64_t instructions) {
      return spent(blocks, instructions) >= 1 ? 1 : 0;
    };
  }

  void runToTheEnd(sim::KernelRun& run, const KernelCall& launch) override {
    if (launch.index != m_launch) return static_cast<void>(run.run());
    m_symbols.emplace(module(), m_job.subject.program.value().ptx, launch.symbol);
    m_run = &run;
    m_sinceBegun = {};
    if (m_query.warpsBackwards) run.runWarpsBackwards();
    run.listen(*this, {sim::Topic::Warps});
    run.run();
    m_ranOutOfTime = run.machine().fault.empty();
    throw BlockRecorder::Complete{};
  }

  void warpBegan(const sim::Warp& warp) override {
    if (m_recorder || warp.index != 0) return;
    if (warp.block->number != m_block) return keepPace(warp);
    m_recorder.emplace(m_query, m_job.subject.plan, *m_symbols, warp);
    m_run->listen(*m_recorder, {sim::Topic::Instructions, sim::Topic::Accesses});
    warp.machine->reporter.onFinding = [this](FindingKind kind, const sim::Warp& guilty, unsigned lane) {
      m_recorder->noteAlarm(kind, guilty, lane);
    };
  }

  void warpEnded(const sim::Warp& warp) override {
    if (m_recorder && m_recorder->isOf(warp) && warp.block->threadsAlive == 0) throw BlockRecorder::Complete{};
  }

  void keepPace(const sim::Warp& warp) const {
    const double seconds = m_sinceBegun.seconds();
    const auto done = static_cast<double>(warp.block->turn);
    if (!m_runsAlone && !warp.machine->config.cooperative && seconds > secondsToSetAPace &&
        seconds * static_cast<double>(m_block) > mostSecondsOfEarlierBlocks * done && done > 0)
      throw EarlierBlocksTakeTooLong{};
  }

  const Job& m_job;
  const DebugQuery& m_query;
  int m_launch;
  uint64_t m_block = 0;
  bool m_runsAlone;
  bool m_ranOutOfTime = false;
  std::optional<DebugSymbols> m_symbols;
  std::optional<BlockRecorder> m_recorder;
  sim::KernelRun* m_run = nullptr;
  Stopwatch m_sinceBegun;
};

Execution record(const Job& job, HostData& data, const ProgressSink& report, bool runsAlone) {
  RecordingBackend backend(job, report, runsAlone);
  try {
    return observeLaunches(job, data, backend, report);
  } catch (const BlockRecorder::Complete&) {
    Execution execution;
    execution.recording = backend.take();
    return execution;
  }
}

}  // namespace

Execution recordBlock(Job job, HostData& data, const ProgressSink& report) {
  job.subject.program = debugBuildOf(job.subject);
  if (std::optional<LineVisit>& only = std::get<DebugQuery>(job.options.mode).only; only && only->file.empty())
    only->file = job.subject.request.sources.path;
  const experiment::Plan& plan = job.subject.plan;
  const int last = std::get<DebugQuery>(job.options.mode).launch.value_or(plan.mainLaunch);
  if (plan.findLaunch(last) == nullptr) throw InputError(fmt::format("Launch {} is not made.", last));
  std::erase_if(job.subject.plan.launches, [&](const experiment::LaunchPlan& launch) { return launch.index > last; });
  try {
    return record(job, data, report, false);
  } catch (const EarlierBlocksTakeTooLong&) {
    return record(job, data, report, true);
  }
}

}  // namespace launchlab::engine
