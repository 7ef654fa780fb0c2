#include "core/report/text_report.h"

#include <fmt/core.h>

#include "core/base/text.h"
#include "core/base/units.h"
#include "core/cuda/device/catalogue.h"
#include "core/cuda/device/own_cards.h"
#include "core/cuda/launch/cuda_error.h"
#include "core/report/profile_report.h"
#include "core/report/repeats.h"
#include "core/report/verdict.h"

namespace launchlab::report {
namespace {

/// One launch's time in full, or the range of several launches' times.
std::string timesAsText(const SameLaunches& launches, const engine::Result& result) {
  std::vector<const engine::Timing*> timings;
  std::vector<const engine::Estimate*> estimates;
  for (const experiment::CheckedLaunch* launch : launches) {
    if (const auto found = result.execution.timings.find(launch->index); found != result.execution.timings.end())
      timings.push_back(&found->second);
    if (const auto found = result.execution.estimates.find(launch->index); found != result.execution.estimates.end())
      estimates.push_back(&found->second);
  }
  const auto from = [](double least, double most) {
    return formatTime(least) == formatTime(most) ? "" : formatTime(least) + " to ";
  };
  std::string text;
  if (!timings.empty()) {
    const auto [least, most] =
        std::ranges::minmax(timings, {}, [](const engine::Timing* one) { return one->spread.median; });
    text += fmt::format("  measured {}{}\n", from(least->spread.median, most->spread.median), describeTiming(*most));
  }
  if (!estimates.empty()) {
    const auto [least, most] = std::ranges::minmax(estimates, {}, &engine::Estimate::microseconds);
    text += fmt::format("  about {}{}\n", from(least->microseconds, most->microseconds),
                        describeEstimate(*most, result.estimatedSize));
  }
  return text;
}

std::string launchesAsText(const SameLaunches& launches, const engine::Result& result) {
  const experiment::CheckedLaunch& launch = *launches[0];
  std::string text = launchAsCode(launch.kernel, launch.config);
  if (launches.size() > 1) text += fmt::format(", {} times. Each:", withCommas(launches.size()));
  text += "\n  ";
  if (launch.facts.registers != 0)
    text += fmt::format("{}{} a thread; ", launch.facts.registersEstimated ? "an estimated " : "",
                        counted(launch.facts.registers, "register"));
  return text + describeOccupancy(launch) + "\n" + timesAsText(launches, result);
}

std::string findingAsText(const Finding& finding, const engine::Result& result) {
  const std::string where = whereItHappened(finding, result);
  return fmt::format("{} [{}]{}: {}\n{}", nameOf(finding.severity), nameOf(finding.kind),
                     where.empty() ? "" : " " + where, finding.message, fixesAsText(finding));
}

std::string deviceAsText(const std::string& label, const cuda::Device& device) {
  return fmt::format("  {:<36} {:>5} {:>4} {:>9} {:>8} {:>14}\n", label, device.capability(), device.sms,
                     formatBytes(device.memoryBytes), withCommas(device.limits.threadsPerBlock),
                     withCommas(device.limits.sharedPerBlockOptIn));
}

const char* whatWasDone(const engine::Result& result) {
  if (result.origin != engine::Origin::Prediction) return "Run on";
  const bool wasCutShort =
      result.runRequested && (result.status == engine::Status::Unsupported || result.status == engine::Status::Stopped);
  return wasCutShort ? "No kernel ran to its end; judged against" : "Nothing was run; judged against";
}

}  // namespace

std::string fixesAsText(const Finding& finding) {
  std::string text;
  for (const Fix& fix : finding.fixes) {
    text += fmt::format("  fix: {}\n", fix.label);
    if (fix.code.empty()) continue;
    for (const std::string_view line : split(trimmed(fix.code), '\n')) text += fmt::format("       {}\n", line);
  }
  return text;
}

std::string resultAsText(const engine::Result& result) {
  std::string text = fmt::format("{}: {}", engine::nameOf(result.status), headline(result));
  if (result.cudaError && *result.cudaError != cuda::cuda_error::success)
    text += fmt::format(" ({})", *result.cudaError);
  text += ".\n";
  if (!result.message.empty()) text += result.message + "\n";
  if (result.device)
    text += fmt::format("{} the {} ({}).\n", whatWasDone(result), result.device->name,
                        result.device->venue() == cuda::Venue::Gpu ? result.device->id() : "simulated");
  if (const std::string summary = verificationSummary(result); !summary.empty()) text += summary + "\n";
  if (!result.launches.empty()) text += "\n";
  for (const SameLaunches& launches : groupedLaunches(result)) text += launchesAsText(launches, result);
  // What is wrong matters more than why it is slow.
  if (const engine::Profile* profile = costliestProfile(result); profile != nullptr && !hasError(result.findings))
    text += "\n" + profileAsText(*profile, result.measuredMicroseconds(profile->launch));
  if (!result.findings.empty()) text += "\n";
  for (const Finding& finding : findingsOnce(result.findings, result)) text += findingAsText(finding, result);
  if (!result.waived.empty()) text += "\n";
  for (const Finding& finding : findingsOnce(result.waived, result))
    text += fmt::format("waived [{}] {}: {}\n", nameOf(finding.kind), placeOf(finding), finding.message);
  if (!result.execution.printed.empty() && !result.program)
    text += "\nThe kernels printed:\n" + result.execution.printed;
  return text.ends_with('\n') ? text : text + "\n";
}

std::string devicesAsText(const cuda::Environment& environment) {
  const auto heading = [](std::string_view title) {
    return fmt::format("{:<38} {:>5} {:>4} {:>9} {:>8} {:>14}\n", title, "CC", "SMs", "Memory", "Threads",
                       "Shared/block");
  };
  std::string text = environment.driver.gpus.empty() ? environment.driver.problem + "\n" : heading("Detected");
  for (const cuda::Device& gpu : environment.driver.gpus) text += deviceAsText(gpu.id() + "  " + gpu.name, gpu);
  if (!environment.compilerProblem.empty())
    text += (environment.hosts.empty() ? "" : "On this machine: ") + environment.compilerProblem + "\n";
  for (const cuda::RemoteHost& host : environment.hosts)
    if (!host.problem.empty()) text += host.problem + "\n";
  const cuda::OwnCards own = cuda::loadOwnCards();
  if (!own.cards.empty() || !own.problems.empty()) text += "\n" + heading("Your cards");
  for (const cuda::Device& card : own.devices()) text += deviceAsText(card.name, card);
  for (const std::string& problem : own.problems) text += problem + "\n";
  text += "\n" + heading("Catalogue");
  for (const cuda::Device& card : cuda::catalogueCards()) text += deviceAsText(card.name, card);
  return text + fmt::format("\n--device takes a name, enough of its words, or an architecture from {} to {}.\n",
                            cuda::catalogueArchitectures().front().name, cuda::catalogueArchitectures().back().name);
}

std::string samplesAsText(const std::vector<experiment::Sample>& samples) {
  std::string text;
  for (const experiment::Sample& sample : samples) {
    text += fmt::format("{}{}: {}\n", text.empty() ? "" : "\n", sample.title, sample.summary);
    for (const experiment::Scenario& scenario : sample.scenarios)
      text += fmt::format("  {:<28} {}\n", scenario.name, scenario.finding.empty() ? "works" : scenario.finding);
  }
  return text;
}

}  // namespace launchlab::report
