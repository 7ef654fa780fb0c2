#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "core/base/error.h"
#include "core/base/json_input.h"
#include "core/base/resource_limits.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/engine/run/profile_json.h"
#include "core/engine/sweep/point_json.h"
#include "core/engine/sweep/summary.h"
#include "core/engine/sweep/sweep_file.h"

namespace launchlab::engine {
namespace {

template <class Enum>
Enum readName(const JsonValue& json, Enum last) {
  for (int value = static_cast<int>(last); value >= 0; --value)
    if (json.is(nameOf(static_cast<Enum>(value)))) return static_cast<Enum>(value);
  std::vector<std::string> names;
  for (int value = 0; value <= static_cast<int>(last); ++value) names.emplace_back(nameOf(static_cast<Enum>(value)));
  json.fail(fmt::format("expected one of {}.", joined(names, ", ")));
}

/// Whether it is `yes`.
bool readChoice(const JsonValue& json, std::string_view no, std::string_view yes) {
  if (!json.is(no) && !json.is(yes)) json.fail(fmt::format(R"(expected "{}" or "{}".)", no, yes));
  return json.is(yes);
}

/// Tells 1 from 1.0, and orders even a NaN.
using ValueKey = std::pair<size_t, uint64_t>;
ValueKey keyOf(const experiment::Scalar& value) {
  return {value.index(), std::visit([](auto number) { return std::bit_cast<uint64_t>(number); }, value)};
}

/// Returns each axis's values in order, for points to be looked up among.
std::vector<std::vector<ValueKey>> readAxes(const JsonValue& list, std::vector<SweepAxis>& axes) {
  std::vector<std::vector<ValueKey>> allKeys;
  for (const JsonValue& json : list.items()) {
    SweepAxis axis{json.at("name").as<std::string>(), json.at("values").as<std::vector<experiment::Scalar>>()};
    if (std::ranges::find(axes, axis.name, &SweepAxis::name) != axes.end())
      json.at("name").fail(fmt::format("there are two axes named '{}'.", axis.name));
    std::vector<ValueKey>& keys = allKeys.emplace_back(axis.values.size());
    std::ranges::transform(axis.values, keys.begin(), keyOf);
    std::ranges::sort(keys);
    if (keys.empty() || std::ranges::adjacent_find(keys) != keys.end())
      json.at("values").fail(fmt::format("the axis '{}' needs at least one value, and each only once.", axis.name));
    axes.push_back(std::move(axis));
  }
  return allKeys;
}

SweepPoint readPoint(const JsonValue& json, const std::vector<SweepAxis>& axes,
                     const std::vector<std::vector<ValueKey>>& keys) {
  const std::optional<JsonValue> status = json.find("status");
  if (!status) json.fail("this point has no \"status\".");
  SweepPoint point{.status = readName(*status, Status::Ok)};
  const std::optional<JsonValue> values = json.find("values");
  if (values)
    for (const auto& [name, value] : values->members())
      if (std::ranges::find(axes, name, &SweepAxis::name) == axes.end())
        value.fail(fmt::format("'{}' is not one of the axes.", name));
  for (size_t axis = 0; axis < axes.size(); ++axis) {
    const std::string& name = axes[axis].name;
    const std::optional<JsonValue> value = values ? values->find(name) : std::nullopt;
    if (!value) json.fail(fmt::format("this point has no value for '{}'.", name));
    value->read(point.values.emplace_back());
    if (!std::ranges::binary_search(keys[axis], keyOf(point.values[axis])))
      value->fail(fmt::format("{} is not one of the values of the axis '{}'.",
                              experiment::formatScalar(point.values[axis]), name));
  }
  // So that nothing can rank a failed point.
  if (point.status == Status::Ok) json.read("time_us", point.microseconds);
  if (const auto verified = json.find("verified")) point.verified = readName(*verified, Verified::Full);
  if (const auto quartiles = json.find("time_quartiles_us"))
    std::tie(point.lowerQuartile, point.upperQuartile) = std::tuple_cat(quartiles->as<std::array<double, 2>>());
  forOptionalMembers(point, [&](std::string_view key, auto& member) { json.read(key, member); });
  if (const auto why = json.find("why"))
    std::ranges::transform(why->items(), std::back_inserter(point.profiles), readProfile);
  return point;
}

InputError notASweep(const std::string& fileName, std::string_view cause) {
  return InputError{
      fmt::format("{}: not a saved sweep: {}. 'launchlab sweep --output FILE.json' saves one.", fileName, cause)};
}

void checkIdentity(const JsonValue& file, const std::string& fileName) {
  if (const auto type = file.find("type"); !type || !type->is("sweep")) {
    if (file.find("results")) throw notASweep(fileName, "it is a T4 file, which launchlab writes but does not read");
    if (file.find("launches")) throw notASweep(fileName, "it is the result of a run or a check");
    throw notASweep(fileName, R"(it does not say "type": "sweep")");
  }
  const auto format = file.at("format").as<uint64_t>();
  if (format == 0) file.at("format").fail("there is no format 0.");
  if (format > sweepFormat)
    file.at("format").fail(
        fmt::format("format {} needs a newer launchlab; this one reads up to format {}.", format, sweepFormat));
}

std::string textOf(const JsonValue& object, std::string_view key) {
  const std::optional<JsonValue> member = object.find(key);
  return member ? member->as<std::string>() : "";
}

SweepOrigin readOrigin(const JsonValue& file) {
  const bool cold = file.find("cache") && readChoice(file.at("cache"), "warm", "cold");
  return {.device = textOf(file, "device"),
          .driver = textOf(file, "driver"),
          .compiler = textOf(file, "compiler"),
          .sourceHash = textOf(file, "source_hash"),
          .estimated = readChoice(file.at("timing"), "measured", "estimated"),
          .cache = cold ? CacheState::Cold : CacheState::Warm,
          .simulatorSize = file.find("size") && readChoice(file.at("size"), "full", "simulator")};
}

void readBest(const JsonValue& best, SweepResult& sweep) {
  const auto index = best.at("index").as<uint64_t>();
  if (index >= sweep.points.size())
    best.at("index").fail(fmt::format("the best point is number {}, but the sweep has {}.", index,
                                      counted(sweep.points.size(), "point")));
  if (!sweep.points[index].microseconds)
    best.at("index").fail(fmt::format("the best point, number {}, is not an ok point with a time.", index));
  sweep.best = index;
  sweep.bestCode = textOf(best, "code");
}

void readVerification(const JsonValue& file, SweepResult& sweep) {
  if (const auto json = file.find("timed_launches"))
    for (const JsonValue& launch : json->items())
      sweep.timedLaunches.push_back(
          {launch.at("index").as<uint64_t>(), textOf(launch, "kernel"), launch.at("repeat").as<uint64_t>()});
  if (const auto json = file.find("checks")) {
    sweep.checks = readName(*json, Checks::All);
    sweep.baseline = textOf(file, "baseline");
  } else if (contains(sweep.experimentText, "\"baseline\"") || contains(sweep.experimentText, "'baseline'")) {
    sweep.baseline = "the baseline";  // the first files of this format have neither key
  }
}

SweepResult readSweep(const JsonValue& file) {
  SweepResult sweep{.title = textOf(file, "title"),
                    .experiment = textOf(file, "experiment"),
                    .experimentText = textOf(file, "experiment_text"),
                    .origin = readOrigin(file),
                    .date = textOf(file, "date"),
                    .state = readName(file.at("state"), SweepState::Finished)};
  file.read("launch", sweep.launch);
  if (const auto parameters = file.find("parameters"))
    for (const auto& [name, value] : parameters->members()) value.read(sweep.parameters[std::string(name)]);
  file.read("seconds", sweep.seconds);
  file.read("warnings", sweep.warnings);
  readVerification(file, sweep);
  const std::vector<std::vector<ValueKey>> keys = readAxes(file.at("axes"), sweep.axes);
  const std::vector<JsonValue> points = file.at("points").items();
  sweep.points.reserve(points.size());
  for (const JsonValue& point : points) sweep.points.push_back(readPoint(point, sweep.axes, keys));
  sweep.pointsInSpace = points.size();
  file.read("points_in_space", sweep.pointsInSpace);
  if (const auto best = file.find("best")) readBest(*best, sweep);
  return sweep;
}

}  // namespace

SweepResult loadSweep(const std::filesystem::path& path) {
  return parseSweep(path.string(), readFile(path, savedSweepLimit));
}

SweepResult parseSweep(const std::string& fileName, std::string_view text) {
  if (const std::string_view body = trimmed(withoutByteOrderMark(text)); !body.starts_with('{'))
    throw notASweep(fileName, body.empty() ? "it is empty" : "it is not a JSON object");
  const JsonValue file = JsonValue::parse(fileName, text);
  checkIdentity(file, fileName);
  return readSweep(file);
}

}  // namespace launchlab::engine
