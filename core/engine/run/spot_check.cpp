#include "core/engine/run/spot_check.h"

#include "core/engine/run/host_data.h"
#include "core/experiment/check/check.h"

namespace launchlab::engine {

namespace {

/// Making and copying large inputs takes longer than a glance, and floats seldom decide where a thread goes.
bool abridgeFloats(experiment::Plan& plan) {
  constexpr uint64_t bytesKept = 1 << 20;
  bool any = false;
  for (experiment::BufferPlan& buffer : plan.buffers) {
    if (buffer.copyBytes != buffer.bytes() || buffer.bytes() <= 4 * bytesKept || !needsMaking(buffer) ||
        !std::ranges::all_of(buffer.type.fields, isFloat, &experiment::Field::type))
      continue;
    buffer.copyBytes = roundUp(bytesKept, experiment::sizeOf(buffer.type));
    any = buffer.zeroFirst = true;
  }
  return any;
}

SpotCheck simulateSpread(Job job, SpotEffort effort, Executor& executor, const Control& control) {
  constexpr uint64_t mostBytesMade = uint64_t{2} << 30;
  uint64_t bytesMade = 0;
  for (const experiment::BufferPlan& buffer : job.subject.plan.buffers)
    if (needsMaking(buffer)) bytesMade = saturatingAdd(bytesMade, buffer.copyBytes);
  if (bytesMade > mostBytesMade) return {.note = "Its inputs pass 2 GiB, and making them again would take too long."};
  job.venue = cuda::Venue::Simulator;
  // The seconds only stop a machine that is far slower than usual.
  const auto [instructions, seconds] =
      std::array{std::pair{500'000U, 2.0}, std::pair{2'000'000U, 3.0}, std::pair{20'000'000U, 10.0}}.at(
          static_cast<size_t>(effort));
  job.options = {.timeoutSeconds = seconds, .mode = ChecksOnly{instructions}};
  try {
    Execution execution = executor.execute(job, control);
    Observations& seen = execution.observed;
    if (execution.failure && execution.failure->stage != DeviceFailure::Stage::Kernel)
      return {.note = "It refuses the launch."};
    const bool isWhole = seen.leftOut.empty() && !execution.failure;
    SpotCheck check{isWhole ? Checks::All : Checks::Spread, seen.leftOut};
    if (seen.blocksRun == 0 && !seen.leftOut.empty()) check.note = "There was time for only the start of one block.";
    check.waived = experiment::takeWaived(seen.findings, job.subject.plan.waivers);
    check.findings = std::move(seen.findings);
    return check;
  } catch (const Interrupted&) {
    throw;
  } catch (const std::exception&) {
    return {.note = resultOfException().message};
  }
}

}  // namespace

SpotCheck spotCheck(Job job, SpotEffort effort, Executor& executor, const Control& control) {
  // Zeros can cause what the real data would not, so only a clean glance is taken from them.
  if (Job abridged = job; effort == SpotEffort::Glance && abridgeFloats(abridged.subject.plan)) {
    SpotCheck check = simulateSpread(std::move(abridged), effort, executor, control);
    check.checks = std::min(check.checks, Checks::Spread);
    if (!hasError(check.findings)) return check;
  }
  return simulateSpread(std::move(job), effort, executor, control);
}

void takeSpotCheck(Result& result, SpotCheck check) {
  // A GPU has its own clocks.
  std::erase_if(check.findings, [](const Finding& finding) { return finding.kind == FindingKind::RoughEstimate; });
  // Whether a kernel ends, and how, is known better from its run on a GPU.
  if (result.status != Status::Fault && result.status != Status::Timeout)
    std::erase_if(check.findings, [](const Finding& finding) { return isHalt(finding.kind); });
  for (const Finding& finding : check.findings) result.status = std::min(result.status, statusOf(finding));
  // It has the place and the thread of what the GPU reported without them.
  std::erase_if(result.findings, [&](const Finding& reported) {
    const auto same = std::ranges::find(check.findings, reported.kind, &Finding::kind);
    if (reported.cudaError.empty() || same == check.findings.end()) return false;
    same->cudaError = reported.cudaError;
    return true;
  });
  result.findings.insert(result.findings.begin(), check.findings.begin(), check.findings.end());
  experiment::sortBySeverity(result.findings);
  // A short copy is only a warning, but it is the cause of what the kernel then reads.
  if (hasError(result.findings))
    std::ranges::stable_partition(result.findings,
                                  [](const Finding& finding) { return finding.kind == FindingKind::CopySize; });
  result.checks = check.checks;
  result.checksNote = std::move(check.note);
  result.waived = std::move(check.waived);
}

}  // namespace launchlab::engine
