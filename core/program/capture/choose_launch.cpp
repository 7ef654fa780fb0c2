#include <algorithm>
#include <numeric>
#include <tuple>

#include "core/base/text.h"
#include "core/program/capture/captured_experiment.h"
#include "core/program/capture/written_launch.h"

namespace launchlab::program {
namespace {

/// More is a better default. One that CUDA refused, in a program that then went on, is the worst.
std::tuple<bool, bool, double> weightOf(const ProgramLaunch& launch, bool allHaveTimes) {
  const bool isOwn = !launch.kernel.starts_with("cub::") && !launch.kernel.starts_with("thrust::");
  auto work = static_cast<double>(volume(launch.config.grid)) * static_cast<double>(volume(launch.config.block));
  if (allHaveTimes && launch.estimate) work = launch.estimate->microseconds;
  if (allHaveTimes && launch.timing) work = launch.timing->spread.median;
  return {launch.error.empty(), isOwn, work * static_cast<double>(launch.count)};
}

}  // namespace

std::optional<int> defaultLaunch(const ProgramRun& run, std::vector<int> among) {
  const std::vector<ProgramLaunch>& launches = run.record.launches;
  if (among.empty()) {
    among.resize(launches.size());
    std::iota(among.begin(), among.end(), 0);
  }
  if (among.empty()) return std::nullopt;
  for (const Finding& finding : run.result.findings)
    if (finding.isError() && finding.launch && std::ranges::count(among, *finding.launch) != 0) return finding.launch;
  const bool allHaveTimes = std::ranges::all_of(among, [&](int index) {
    return launches[index].timing || launches[index].estimate || !launches[index].error.empty();
  });
  // Of equals the first: after a warm-up the outputs are right already, so a launch that wrote nothing would pass.
  return *std::ranges::max_element(among, {}, [&](int index) { return weightOf(launches[index], allHaveTimes); });
}

std::vector<int> launchesOfKernel(const ProgramRun& run, const std::string& kernel) {
  const std::string wanted = "::" + replacedAll(kernel, " ", "");
  std::vector<int> found;
  for (int index = 0; const ProgramLaunch& launch : run.record.launches) {
    const std::string whole = "::" + replacedAll(capture::withoutUnnamedScopes(launch.kernel), " ", "");
    if (whole.ends_with(wanted) || whole.substr(0, whole.find_first_of("<(")).ends_with(wanted)) found.push_back(index);
    ++index;
  }
  return found;
}

}  // namespace launchlab::program
