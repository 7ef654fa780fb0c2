#include "core/engine/explain.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/cuda/launch/cuda_error.h"
#include "core/experiment/draft/fragment.h"
#include "core/experiment/edit.h"
#include "core/experiment/fragment/pasted_memory.h"
#include "core/experiment/fragment/pasted_text.h"

namespace launchlab::engine {
namespace {

constexpr size_t longestText = 1 << 20;

PastedLaunch readLaunch(const experiment::FragmentLaunch& found) {
  PastedLaunch launch{.kernel = found.kernel.substr(0, found.kernel.find('<')), .unknownNames = found.unknownNames};
  std::optional<std::string> unknown;
  const auto take = [&](const experiment::FragmentValue& value) {
    if (!value.value && !unknown) unknown = value.written;
    return value.value.value_or(0);
  };
  const LaunchConfig config{.grid = {take(found.grid[0]), take(found.grid[1]), take(found.grid[2])},
                            .block = {take(found.block[0]), take(found.block[1]), take(found.block[2])},
                            .shared = take(found.shared),
                            .optIn = found.optIn};
  if (!unknown) {
    launch.config = config;
    launch.unknownNames.clear();
  } else if (launch.unknownNames.empty()) {
    launch.problem = fmt::format("'{}' cannot be worked out. Write a number in its place.", unknown->substr(0, 200));
  } else {
    launch.problem = fmt::format("The text gives no value for {}.", joined(launch.unknownNames, ", "));
  }
  return launch;
}

Result judge(const PastedLaunch& launch, const cuda::Device& device, int runtime) {
  Result prediction = predictedResult(experiment::checkLaunch({*launch.config, {}, &device}, runtime), device);
  for (experiment::CheckedLaunch& checked : prediction.launches) checked.kernel = launch.kernel;
  for (Finding& finding : prediction.findings)
    for (Fix& fix : finding.fixes)
      for (const std::string_view use : {"kernel<<<", "kernel, cudaFunc"})
        if (const size_t at = fix.code.find(use); at != std::string::npos) fix.code.replace(at, 6, launch.kernel);
  return prediction;
}

/// A cause that the pasted code really has comes before the merely possible ones.
void putEvidentCausesFirst(experiment::KnownError& error, const Explanation& found) {
  std::stable_partition(error.causes.begin(), error.causes.end(), [&](experiment::Cause& cause) {
    const FindingKind kind = findingKindNamed(cause.finding);
    const auto shows = [&](const Finding& finding) { return finding.isError() && finding.kind == kind; };
    if (std::ranges::any_of(found.findings, shows)) {
      cause.evidence = "The pasted code has this mistake.";
      return true;
    }
    for (const PastedLaunch& launch : found.launches) {
      if (!hasKind(launch.prediction.findings, kind)) continue;
      cause.evidence = fmt::format("The pasted launch of {} has this mistake.", launch.kernel);
      return true;
    }
    return false;
  });
}

}  // namespace

Edits PastedLaunch::editsFor(int launch) const {
  return {experiment::launchEdit(launch, "grid", experiment::tomlDim(config->grid)),
          experiment::launchEdit(launch, "block", experiment::tomlDim(config->block)),
          experiment::launchEdit(launch, "shared", experiment::tomlCount(config->shared)),
          experiment::launchEdit(launch, "opt_in", config->optIn ? "true" : "false")};
}

Explanation explain(std::string_view pasted, const ExplainOptions& options) {
  if (pasted.size() > longestText)
    throw InputError(fmt::format("The text is over {}. Paste only the part that matters.", formatBytes(longestText)));
  const std::string text = experiment::tidied(pasted);
  Explanation found{.query = experiment::readDeviceQuery(text), .device = options.device};
  if (!options.deviceIsChosen && !found.query.cards.empty()) found.device = found.query.cards[0].device();

  int runtime = options.runtimeIsChosen ? options.runtime : 0;
  if (runtime == 0 && found.query.runtime != 0) runtime = std::clamp(found.query.runtime, 12, 13);
  found.errors = experiment::errorsIn(text, runtime);
  for (const experiment::KnownError& error : found.errors)
    if (!options.runtimeIsChosen && error.name == cuda::cuda_error::invalidConfiguration) runtime = 12;
  found.runtime = runtime != 0 ? runtime : options.runtime;

  const std::string code = experiment::codeIn(text);
  const std::string python = contains(text, "<<<") ? "" : experiment::pythonLaunchesAsCpp(text, options.given);
  if (python.empty() && experiment::holdsWholeKernel(code)) found.source = code;
  const experiment::Fragment fragment = experiment::readFragment(python.empty() ? code : python, options.given);
  found.findings = experiment::judgeMemoryCalls(fragment.memoryCalls, found.device);
  found.memoryCalls = std::ranges::count_if(fragment.memoryCalls, [](const experiment::MemoryCall& call) {
    return call.kind != experiment::MemoryCall::Kind::Argument;
  });
  for (const experiment::FragmentLaunch& one : fragment.launches) {
    PastedLaunch launch = readLaunch(one);
    const auto isSame = [&](const PastedLaunch& other) {
      return other.kernel == launch.kernel && other.config == launch.config && other.problem == launch.problem;
    };
    if (std::any_of(found.launches.begin(), found.launches.end(), isSame)) continue;
    if (launch.config) launch.prediction = judge(launch, found.device, found.runtime);
    found.launches.push_back(std::move(launch));
  }
  for (experiment::KnownError& error : found.errors) putEvidentCausesFirst(error, found);
  return found;
}

std::vector<int64_t> parseGivenValue(const std::string& name, std::string_view text) {
  const auto fail = [&](std::string_view why) { return InputError(fmt::format("{}: '{}' {}", name, text, why)); };
  std::vector<int64_t> numbers;
  const std::vector<std::string_view> parts = split(text, ',');
  for (const std::string_view part : parts) {
    if (parts.size() > 1 && part.size() > 1 && part[0] == '0')
      throw fail("has a comma, which separates the axes of a dim3. Write a number without one.");
    std::optional<int64_t> number = parseNumber<int64_t>(trimmed(part));
    if (!number && !trimmed(part).empty() && part.size() < 100) {
      const auto launches = experiment::readFragment(fmt::format("k<<<1, 1, ({})>>>();", part), {}).launches;
      if (launches.size() == 1 && launches[0].shared.value) number = static_cast<int64_t>(*launches[0].shared.value);
    }
    if (!number || parts.size() > 3) throw fail("is not a whole number, or up to three with commas between them.");
    numbers.push_back(*number);
  }
  return numbers;
}

}  // namespace launchlab::engine
