#include "core/engine/sweep/provenance.h"

#include <fmt/chrono.h>

#include "core/base/decoding.h"
#include "core/base/error.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/cuda/compile/source_files.h"
#include "core/engine/run/input_files.h"
#include "core/engine/sweep/sweep_file.h"
#include "core/engine/sweep/sweep_gpus.h"
#include "core/experiment/check/guesses.h"
#include "core/experiment/edit.h"
#include "core/experiment/sample_index.h"

namespace launchlab::engine {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t mostPointsTriedWhole = 1'000'000;
/// Counting means trying `where` on each.
constexpr uint64_t mostPointsCounted = 100'000;

std::string nameOrPath(const fs::path& experiment) {
  std::error_code ignored;
  for (const experiment::Sample& sample : experiment::builtInSamples())
    for (const experiment::Scenario& scenario : sample.scenarios)
      if (fs::equivalent(scenario.path, experiment, ignored)) return scenario.name;
  return fs::path(canonicalName(fs::absolute(experiment).parent_path())) / experiment.filename();
}

uint64_t countPoints(const SweepSpace& space, const experiment::Setup& setup, const SweepOptions& options) {
  const std::string file = setup.file.path;
  if (space.combinations() > mostPointsTriedWhole && options.budgetPoints == 0 && options.budgetSeconds == 0)
    throw InputError(
        fmt::format("{}: [sweep] has {} points, and at most {} can be tried whole. Give a budget in "
                    "seconds or points, and a search will choose among them.",
                    file, withCommas(space.combinations()), withCommas(mostPointsTriedWhole)));
  if (space.combinations() > mostPointsCounted) return space.combinations();
  uint64_t count = 0;
  for (uint64_t number = 0; number < space.combinations(); ++number) count += space.allows(number) ? 1 : 0;
  if (count == 0) throw InputError(file + ": sweep.where: it drops every point.");
  return count;
}

/// Where the source lies changes no time, and its contents are compared by their hash.
bool isSameExperiment(const std::string& first, const std::string& second) {
  const Edits anywhere{{{}, "source", "''"}};
  return first == second || experiment::withEdits(first, anywhere) == experiment::withEdits(second, anywhere);
}

/// Empty when the earlier times hold now.
std::string whatChanged(const SweepResult& earlier, const SweepResult& now) {
  const auto how = [](const SweepOrigin& origin) {
    return fmt::format("{} the {}", origin.estimated ? "estimated for" : "measured on", origin.device);
  };
  if (how(earlier.origin) != how(now.origin))
    return fmt::format("it was {}, and this would be {}", how(earlier.origin), how(now.origin));
  if (earlier.origin.sourceHash != now.origin.sourceHash) return "the kernel's source or a data file has changed";
  if (earlier.origin.cache != now.origin.cache) return "it was timed with the cache in another state";
  if (earlier.axes != now.axes) return "its axes are different";
  if (!isSameExperiment(earlier.experimentText, now.experimentText) || earlier.launch != now.launch)
    return "the experiment has changed";
  return {};
}

/// Whether the experiment is there, or for a draft that nobody saved, its source.
bool isPlaceOf(const SweepResult& sweep, const fs::path& experiment) {
  std::error_code ignored;
  if (fs::exists(experiment, ignored)) return fs::is_regular_file(experiment, ignored);
  try {
    const fs::path source = experiment::parseExperiment({experiment, sweep.experimentText}).source;
    return source.string().starts_with(experiment.parent_path().string()) && fs::exists(source, ignored);
  } catch (const InputError&) {
    return false;
  }
}

/// An absolute path still names the original after its folder was copied. The copy has the same text, at the end of
/// the same path, in a folder that holds the sweep.
std::optional<fs::path> copyNear(const SweepResult& sweep, const fs::path& folder) {
  const fs::path named = sweep.experiment;
  const auto isCopy = [&](const fs::path& place) {
    std::error_code ignored;
    if (!fs::is_regular_file(place, ignored)) return false;
    const std::string text = readFile(place);
    return decodeText(text) == decodeText(sweep.experimentText) || !fs::is_regular_file(named, ignored) ||
           text == readFile(named);
  };
  for (const fs::path& start : {folder, folder.parent_path()})
    for (fs::path above = named.parent_path(); above.has_relative_path(); above = above.parent_path())
      if (fs::path place = start / named.lexically_relative(above); isCopy(place)) return place;
  return std::nullopt;
}

std::string locateExperiment(const SweepResult& sweep, const fs::path& folder) {
  const fs::path named = sweep.experiment;
  if (named.is_absolute()) return copyNear(sweep, folder).value_or(named);
  if (!sweep.experiment.ends_with(".toml") && !sweep.experiment.starts_with('.')) return named;
  const fs::path stored = (folder / named).lexically_normal();
  if (isPlaceOf(sweep, stored)) return stored;
  // The sweep may have been moved by itself.
  if (std::error_code ignored; fs::is_regular_file(folder / named.filename(), ignored))
    return folder / named.filename();
  const fs::path fromHere = fs::absolute(named).lexically_normal();
  return isPlaceOf(sweep, fromHere) ? fromHere : stored;
}

}  // namespace

// The loaded sources name their headers by path, so the files themselves are hashed.
std::string sourceHashOf(const cuda::Sources& sources, const experiment::Plan& plan,
                         const experiment::UnsavedFiles& unsaved) {
  std::multiset<std::string> others;
  for (const std::string& path : cuda::headerFilesOf(sources))
    others.insert(contentHash(experiment::readSource(path, unsaved)));
  for (const auto& [path, file] : readDataFiles(plan)) others.insert(file.hash);
  return contentHash(experiment::readSource(sources.path, unsaved) + joined({others.begin(), others.end()}, ""));
}

SweepResult startingResult(const SweepRequest& request, const experiment::Setup& setup, const SweepSpace& space,
                           const cuda::Sources& sources) {
  const experiment::Experiment experiment = setup.experiment();
  const int driver = hostOf(setup.device, request.environment).driverVersion;
  const bool measured = setup.device.venue() == cuda::Venue::Gpu;
  // GCC 12 destroys a nested aggregate twice when a later initialiser throws.
  const uint64_t points = countPoints(space, setup, request.options);
  const std::string sourceHash = sourceHashOf(sources, setup.plan(experiment), setup.unsaved);
  SweepResult result{.title = experiment.title,
                     .experiment = nameOrPath(setup.file.path),
                     .experimentText = decodeText(experiment::withEdits(setup.file.text, setup.edits)),
                     .launch = request.options.launch,
                     .origin = {.device = setup.device.name,
                                .driver = measured ? driverText(driver) : "",
                                .sourceHash = sourceHash,
                                .estimated = !measured,
                                .cache = request.options.cache},
                     .date = fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr))),
                     .axes = space.axes(),
                     .pointsInSpace = points};
  if (const std::optional<Finding> guessed = experiment::guessWarning(experiment))
    result.warnings.push_back(guessed->message);
  if (!request.earlier) return result;

  const SweepResult& earlier = *request.earlier;
  if (const std::string change = whatChanged(earlier, result); !change.empty())
    throw InputError(fmt::format("The earlier sweep cannot be resumed: {}.", change));
  result.origin = earlier.origin;
  result.date = earlier.date;
  result.seconds = earlier.seconds;
  result.points = earlier.points;
  for (SweepPoint& point : result.points) point.retimed = point.tiesWithBest = false;
  return result;
}

SweepResult openSweep(const fs::path& file) {
  SweepResult sweep = loadSweep(file);
  sweep.experiment = locateExperiment(sweep, fs::path(canonicalName(file)).parent_path());
  return sweep;
}

experiment::ExperimentFile experimentNamedBy(const SweepResult& sweep) {
  std::error_code ignored;
  if (sweep.experiment.ends_with(".toml") && !fs::exists(sweep.experiment, ignored)) {
    experiment::ExperimentFile copy{sweep.experiment, sweep.experimentText};
    if (fs::exists(experiment::parseExperiment(copy).source, ignored)) return copy;
  }
  return experiment::loadExperiment(sweep.experiment);
}

}  // namespace launchlab::engine
