#include <fmt/core.h>

#include "app/commands/commands.h"
#include "app/overrides.h"
#include "core/base/units.h"
#include "core/engine/debug/debug_run.h"
#include "core/engine/worker/detect_environment.h"
#include "core/engine/worker/worker.h"
#include "core/report/debug_report.h"

namespace launchlab {
namespace {

void requireStop(const engine::Recording& recording, const engine::LineVisit& wanted) {
  const uint64_t warps = ceilDiv(volume(recording.block), warpSize);
  if (wanted.warp >= warps)
    throw InputError(fmt::format("--warp: the block has {}, counted from 0.", counted(warps, "warp")));
  if (!findLine(recording, wanted.file, wanted.line))
    throw InputError(fmt::format("--line: line {} has none of the kernel's code in {}.", wanted.line, wanted.file));
  if (!recording.steps.empty()) return;
  const std::string visits = fmt::format("warp {} of that block comes to line {} {}", wanted.warp, wanted.line,
                                         recording.visits == 1 ? "once" : counted(recording.visits, "time"));
  if (recording.goesOn) throw UnsupportedError(fmt::format("Within the time allowed, {}. Raise --timeout.", visits));
  throw InputError(fmt::format("There is no visit {}: {}.", wanted.visit, visits));
}

}  // namespace

int debugCommand(const Arguments& arguments) {
  const DebugFlags& flags = arguments.debug;
  engine::Worker worker;
  const cuda::Environment environment = engine::detectEnvironment(worker, true);
  const experiment::Setup setup = setupFrom(arguments, environment);
  // A launch that is taken from a program is its experiment's only one.
  const engine::DebugQuery query{
      .launch = setup.experiment().launches.size() > 1 ? arguments.launch.index : std::nullopt,
      .block = flags.block.value_or(Dim3{}),
      .only = flags.stop};
  const engine::DebugRun run = engine::debugSetup(setup, query, arguments.run.timeoutSeconds, worker, {});
  if (!run.playback) return printResult(run.result, arguments.json);
  engine::LineVisit wanted = flags.stop;
  if (wanted.file.empty()) wanted.file = run.sources.path;
  requireStop(run.playback->recording(), wanted);
  const report::DebugStop stop{*run.playback, 0, query.block, flags.stop.visit, notesOn(run)};
  printOutput(arguments.json ? debugStopAsJson(stop) : debugStopAsText(stop, run.sources));
  return 0;
}

}  // namespace launchlab
