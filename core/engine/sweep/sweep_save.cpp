#include <cmath>

#include "core/base/output_file.h"
#include "core/base/text.h"
#include "core/engine/run/profile_json.h"
#include "core/engine/sweep/point_json.h"
#include "core/engine/sweep/summary.h"
#include "core/engine/sweep/sweep_file.h"

namespace launchlab::engine {
namespace {

/// What JSON has no number for is the text "inf", "-inf" or "nan".
Json scalarAsJson(const experiment::Scalar& value) {
  if (const auto* whole = std::get_if<int64_t>(&value)) return *whole;
  const double real = std::get<double>(value);
  if (std::isinf(real)) return real > 0 ? "inf" : "-inf";
  return std::isnan(real) ? Json("nan") : Json(real);
}

Json pointAsJson(const SweepResult& sweep, const SweepPoint& point) {
  Json json = Json::object();
  json.get_ref<Json::object_t&>().reserve(20);  // to grow, it copies all that it holds
  json["values"] = valuesAsJson(sweep, point);
  json["status"] = nameOf(point.status);
  json["time_us"] = orNull(point.microseconds);
  json["timing"] = timingOf(sweep.origin);
  json["verified"] = nameOf(point.verified);
  if (point.lowerQuartile != 0 || point.upperQuartile != 0)
    json["time_quartiles_us"] = {point.lowerQuartile, point.upperQuartile};
  forOptionalMembers(point, [&]<class T>(const char* key, const T& value) {
    if (value != T{}) json[key] = value;
  });
  for (const Profile& profile : point.profiles)
    json["why"].push_back(profileAsJson(profile, measuredLaunchTime(sweep.origin, point)));
  return json;
}

/// A path that could be taken for a sample's name starts with a dot.
std::string storedName(const std::filesystem::path& experiment, const std::filesystem::path& folder) {
  if (!experiment.is_absolute() || folder.empty()) return experiment;
  const std::string path = pathFrom(folder, experiment);
  return path.ends_with(".toml") || path.starts_with("../") ? path : "./" + path;
}

}  // namespace

Json valuesAsJson(const SweepResult& sweep, const SweepPoint& point) {
  Json values = Json::object();
  for (size_t axis = 0; axis < sweep.axes.size(); ++axis)
    values[sweep.axes[axis].name] = scalarAsJson(point.values.at(axis));
  return values;
}

std::string sweepAsJson(const SweepResult& sweep, const std::filesystem::path& folder) {
  const SweepOrigin& origin = sweep.origin;
  Json json{{"format", sweepFormat},
            {"type", "sweep"},
            {"status", nameOf(sweepStatus(sweep))},
            {"message", sweepHeadline(sweep)},
            {"device", orNull(origin.device)},
            {"driver", orNull(origin.driver)},
            {"compiler", orNull(origin.compiler)},
            {"source_hash", orNull(origin.sourceHash)},
            {"timing", timingOf(origin)},
            {"size", sizeOf(origin)},
            {"cache", origin.cache == CacheState::Warm ? "warm" : "cold"},
            {"state", nameOf(sweep.state)},
            {"date", sweep.date},
            {"seconds", sweep.seconds},
            {"warnings", sweep.warnings},
            {"checks", nameOf(sweep.checks)},
            {"baseline", orNull(sweep.baseline)},
            {"timed_launches", Json::array()},
            {"title", sweep.title},
            {"experiment", storedName(sweep.experiment, folder)},
            {"experiment_text", sweep.experimentText},
            {"launch", orNull(sweep.launch)},
            {"parameters", Json::object()},
            {"points_in_space", sweep.pointsInSpace},
            {"axes", Json::array()},
            {"points", Json::array()},
            {"best", nullptr}};
  for (const TimedLaunch& launch : sweep.timedLaunches)
    json["timed_launches"].push_back({{"index", launch.index}, {"kernel", launch.kernel}, {"repeat", launch.repeat}});
  for (const auto& [name, value] : sweep.parameters) json["parameters"][name] = scalarAsJson(value);
  for (const SweepAxis& axis : sweep.axes) {
    Json values = Json::array();
    for (const experiment::Scalar& value : axis.values) values.push_back(scalarAsJson(value));
    json["axes"].push_back({{"name", axis.name}, {"values", std::move(values)}});
  }
  if (sweep.best) {
    json["best"] = pointAsJson(sweep, sweep.points.at(*sweep.best));
    json["best"].update({{"index", *sweep.best}, {"code", sweep.bestCode}});
  }
  return dumpByLines(json,
                     {"points", sweep.points.size(), [&](size_t i) { return pointAsJson(sweep, sweep.points[i]); }});
}

OutputKind kindOfSweepFile(const std::filesystem::path& path) {
  const std::string name = withoutKeptEnding(lowerCase(path.filename().string()));
  if (name.ends_with(".csv")) return OutputKind::SweepTable;
  return name.ends_with(".t4.json") ? OutputKind::SweepT4 : OutputKind::Sweep;
}

bool isJsonName(const std::filesystem::path& path) {
  return withoutKeptEnding(lowerCase(path.filename().string())).ends_with(".json");
}

std::string sweepFileContents(const SweepResult& sweep, const std::filesystem::path& path) {
  const OutputKind kind = kindOfSweepFile(path);
  if (kind == OutputKind::SweepTable) return sweepAsCsv(sweep);
  if (kind == OutputKind::SweepT4) return sweepAsT4(sweep);
  std::error_code ignored;
  if (std::filesystem::is_other(path, ignored)) return sweepAsJson(sweep, ".");
  return sweepAsJson(sweep, std::filesystem::path(canonicalName(path)).parent_path());
}

}  // namespace launchlab::engine
