#include "ui/model/landing.h"

#include <algorithm>

#include "core/base/text.h"

namespace launchlab {

std::optional<Finding> locatedInMemory(const Finding& finding, const engine::Result& result) {
  if (finding.buffer.empty()) return std::nullopt;
  if (finding.thread && finding.index) return finding;
  // A GPU's outputs may be of another size than the one that the Memory view simulates.
  if (result.origin != engine::Origin::Simulator ||
      !isOneOf(finding.kind, {FindingKind::UnwrittenOutput, FindingKind::Mismatch}))
    return std::nullopt;
  for (const engine::OutputReport& output : result.execution.outputs) {
    if (output.buffer != finding.buffer) continue;
    const experiment::Comparison& comparison = output.comparison;
    Finding located = finding;
    located.index = finding.kind == FindingKind::Mismatch && comparison.firstWrong ? comparison.firstWrong->index
                                                                                   : comparison.firstUnwritten;
    return located;
  }
  return std::nullopt;
}

QString viewForFinding(const Finding& finding, const engine::Result& result) {
  if (isOfHostMemory(finding.kind)) return "Host";
  if (finding.kind == FindingKind::Mismatch) return "Correctness";
  if (locatedInMemory(finding, result)) return "Memory";
  if (finding.kind == FindingKind::UnwrittenOutput) return "Correctness";
  if (finding.line || finding.kind == FindingKind::Guessed) return "Source";
  if (finding.severity == Severity::Advice) return "Occupancy";
  const bool isOfTheLaunch =
      isOneOf(finding.kind, {FindingKind::ZeroDim, FindingKind::BlockDim, FindingKind::BlockThreads,
                             FindingKind::GridDim, FindingKind::SharedLimit, FindingKind::SharedOptIn,
                             FindingKind::Registers, FindingKind::LaunchBounds, FindingKind::RequiredBlock,
                             FindingKind::Cooperative, FindingKind::GridRoundedDown, FindingKind::ShortGrid});
  if (isOfTheLaunch) return "Grid";
  return isOneOf(finding.kind,
                 {FindingKind::Cluster, FindingKind::ParamSize, FindingKind::LocalMemory, FindingKind::Architecture})
             ? "Limits"
             : "Host";
}

std::optional<int> launchOfFinding(const Finding& finding, const experiment::Plan& plan) {
  if (finding.launch || !isOneOf(finding.kind, {FindingKind::UnwrittenOutput, FindingKind::Mismatch}))
    return finding.launch;
  std::optional<int> last;
  for (const experiment::LaunchPlan& launch : plan.launches) {
    const std::vector<std::string> buffers = launch.buffers();
    if (std::count(buffers.begin(), buffers.end(), finding.buffer) != 0) last = launch.index;
  }
  return last;
}

}  // namespace launchlab
