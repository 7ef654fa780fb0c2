#include "core/program/step_findings.h"

#include <algorithm>
#include <map>

#include "core/base/files.h"

namespace launchlab::program {
namespace {

/// For a finding that came to light after its call, or on a GPU.
bool mayBeAbout(const Finding& finding, const Step& step) {
  using enum FindingKind;
  using enum Step::Kind;
  if (finding.kind == UncheckedError || !finding.cudaError.empty()) return !step.error.empty();
  // These are of the host's own code, which may share a line with calls.
  if (isOneOf(finding.kind, {Crash, DevicePointer, MissingWait, ProgramFailed})) return false;
  if (isOneOf(finding.kind, {UninitializedRead, StreamRace}) &&
      (step.kind == Allocate || step.kind == Free || step.kind == Wait))
    return false;
  return finding.buffer.empty() || finding.buffer == step.buffer ||
         (step.buffer.empty() && (!step.launch || finding.kind == StreamRace));
}

/// Of those on its line.
std::vector<size_t> stepsMeant(const Finding& finding, const std::vector<Step>& steps, std::vector<size_t> onLine) {
  const auto isBlamed = [&](size_t step) { return std::ranges::count(steps[step].blamedFor, finding.kind) != 0; };
  const bool anyIsBlamed = std::ranges::any_of(onLine, isBlamed);
  std::erase_if(onLine, [&](size_t step) { return anyIsBlamed ? !isBlamed(step) : !mayBeAbout(finding, steps[step]); });
  return onLine;
}

}  // namespace

std::vector<const Finding*> findingsBySteps(const ProgramRun& run) {
  const std::vector<Step>& steps = run.record.steps;
  std::vector<const Finding*> found(steps.size());
  // Then the findings are a draft's.
  if (run.result.launches.size() != run.record.launches.size()) return found;
  std::map<int, std::vector<size_t>> byLaunch;
  std::map<std::pair<std::string, int>, std::vector<size_t>> byLine;
  for (size_t index = 0; index < steps.size(); ++index) {
    if (steps[index].launch) byLaunch[*steps[index].launch].push_back(index);
    byLine[{canonicalName(steps[index].place.file), steps[index].place.line}].push_back(index);
  }
  for (const Finding& finding : run.result.findings) {
    if (finding.severity == Severity::Advice || (!finding.launch && !finding.line)) continue;
    for (const size_t step : finding.launch
                                 ? byLaunch[*finding.launch]
                                 : stepsMeant(finding, steps, byLine[{canonicalName(finding.file), *finding.line}]))
      if (found[step] == nullptr) found[step] = &finding;
  }
  return found;
}

}  // namespace launchlab::program
