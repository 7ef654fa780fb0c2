#include "core/program/gpu/second_opinion.h"

#include <fmt/core.h>

#include "core/base/text.h"

namespace launchlab::program {
namespace {

bool isKernelFault(const Finding& finding) {
  return !finding.cudaError.empty() &&
         (isFault(finding.kind) || isOneOf(finding.kind, {FindingKind::HostPointer, FindingKind::SharedSize}) ||
          (finding.kind == FindingKind::UseAfterFree && finding.launch));
}

bool isSameLaunch(const ProgramLaunch& real, const ProgramLaunch& simulated) {
  return real.kernel == simulated.kernel && real.place.line == simulated.place.line &&
         real.config.grid == simulated.config.grid && real.config.block == simulated.config.block &&
         real.config.shared == simulated.config.shared;
}

/// Gives the place among the GPU's launches of each simulated one that it has.
std::map<int, int> lendContents(std::vector<ProgramLaunch>& launches, std::vector<ProgramLaunch> simulated) {
  std::map<int, int> places;
  for (int index = 0; index < std::ssize(simulated); ++index) {
    ProgramLaunch& twin = simulated[index];
    const auto real = std::ranges::find_if(
        launches, [&](const ProgramLaunch& launch) { return !launch.code && isSameLaunch(launch, twin); });
    if (real == launches.end()) continue;
    places[index] = static_cast<int>(real - launches.begin());
    real->code = std::move(twin.code);
    real->arguments = std::move(twin.arguments);
    real->memory = std::move(twin.memory);
  }
  return places;
}

/// What CUDA answers, and whether a kernel or the program ends, is known better from the GPU.
bool isContradicted(const Finding& finding, const GpuRun& run, bool gpuFaulted) {
  if (isOneOf(finding.kind, {FindingKind::Crash, FindingKind::DevicePointer}) && finding.cudaError.empty())
    return run.ending.signal == 0;
  if (finding.kind == FindingKind::RoughEstimate) return true;
  if (isHalt(finding.kind)) return !gpuFaulted && run.ending.limit != Ending::Limit::Time;
  if (finding.thread || isKernelFault(finding)) return false;
  const bool needsError = !finding.cudaError.empty() || finding.kind == FindingKind::UncheckedError;
  return needsError && run.unwatched.empty() && run.record.firstError.empty();
}

/// Whether the simulator's finding says all that the GPU's does.
bool supersedes(const Finding& simulated, const Finding& real) {
  if (isKernelFault(real) && simulated.isError() && (isKernelFault(simulated) || isFault(simulated.kind))) return true;
  if (simulated.severity > real.severity && real.severity == Severity::Error) return false;
  if (simulated.kind == real.kind && (simulated.line == real.line || (real.launch && simulated.launch == real.launch)))
    return true;
  return real.line && simulated.line == real.line && simulated.isError() && !real.cudaError.empty() &&
         !simulated.cudaError.empty();
}

SimulatedReach reachOfSimulation(const Ending& real, const Ending& ending, const DeviceRecord& record) {
  using engine::Checks;
  const Checks some = record.launches.empty() ? Checks::None : Checks::Spread;
  if (!record.unsupported.empty()) return {some, record.unsupported};
  if (!record.observed.leftOut.empty()) return {some, record.observed.leftOut};
  if (ending.limit != Ending::Limit::None) return {some, "It was stopped before the program's end."};
  if (record.launchesNeverRun != 0) return {some, "It ended with launches still queued."};
  if (ending.exitStatus != real.exitStatus && !hasError(record.observed.findings))
    return {some, fmt::format("There, the program ended with status {}.", ending.exitStatus)};
  return {Checks::All, {}};
}

}  // namespace

SimulatedReach takeSecondOpinion(GpuRun& run, const Ending& simulatedEnding, DeviceRecord simulated) {
  SimulatedReach reach = reachOfSimulation(run.ending, simulatedEnding, simulated);
  DeviceRecord& record = run.record;
  Findings& real = record.observed.findings;
  Findings& found = simulated.observed.findings;
  const bool gpuFaulted = std::ranges::any_of(real, isKernelFault);
  std::erase_if(found, [&](const Finding& finding) { return isContradicted(finding, run, gpuFaulted); });

  if (run.unwatched.empty()) {
    const std::map<int, int> places = lendContents(record.launches, std::move(simulated.launches));
    for (Finding& finding : found) {
      finding.launch =
          finding.launch && places.contains(*finding.launch) ? std::optional(places.at(*finding.launch)) : std::nullopt;
      // The GPU let it pass.
      if (!gpuFaulted && isKernelFault(finding)) finding.cudaError.clear();
    }
  } else {
    record.steps = std::move(simulated.steps);
    record.launches = std::move(simulated.launches);
    reach.note = trimmed(fmt::format("{} The steps are those of the simulator. {}", reach.note, run.unwatched));
  }
  std::erase_if(real, [&](const Finding& vague) {
    return std::ranges::any_of(found, [&](const Finding& exact) { return supersedes(exact, vague); });
  });
  real.insert(real.begin(), found.begin(), found.end());
  experiment::sortBySeverity(real);
  record.suspicions = std::move(simulated.suspicions);
  record.unlistedFindings = simulated.unlistedFindings;
  record.unlistedErrors = simulated.unlistedErrors;
  record.observed.lineCosts = std::move(simulated.observed.lineCosts);
  return reach;
}

}  // namespace launchlab::program
