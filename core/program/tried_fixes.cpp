#include "core/program/tried_fixes.h"

#include "core/engine/run/single_run.h"
#include "core/engine/worker/worker.h"
#include "core/program/capture/captured_experiment.h"

namespace launchlab::program {

void tryLaunchFixes(ProgramRun& run, const ProgramRequest& request, const engine::Control& control) {
  const auto isRefusal = [&](const Finding& finding) {
    return finding.isError() && isLaunchRule(finding.kind) && !finding.fixes.empty() && finding.launch &&
           run.record.launches.at(*finding.launch).memory;
  };
  const auto first = std::ranges::find_if(run.result.findings, isRefusal);
  if (first == run.result.findings.end()) return;
  const int launch = first->launch.value_or(0);
  // Unconfined, a second run that nobody asked for would change its files twice.
  if (request.trusted && !isLaunchAtHand(run, launch)) return;
  engine::Worker worker;
  Findings tried;
  try {
    const experiment::Setup setup{.file = captureLaunch(request, run, launch, worker, control).file,
                                  .device = request.device,
                                  .unsaved = request.sources.unsaved};
    tried = engine::checkSetup(setup, worker, control).findings;
  } catch (const UnsupportedError&) {
    return;  // the launch cannot run apart from its program
  }
  for (Finding& finding : run.result.findings) {
    const auto same = std::ranges::find(tried, finding.kind, &Finding::kind);
    if (!isRefusal(finding) || finding.launch != launch || same == tried.end()) continue;
    finding.fixes = same->fixes;
    for (Fix& fix : finding.fixes) fix.edits.clear();
  }
}

}  // namespace launchlab::program
