#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <limits>
#include <map>

#include "core/base/error.h"
#include "core/base/json_reader.h"
#include "core/base/resource_limits.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/engine/sweep/summary.h"
#include "core/engine/sweep/sweep_file.h"

namespace launchlab {
namespace {

/// Where each of an object's values starts, so that they can be read in any order. A null is left out.
class Members {
 public:
  explicit Members(JsonReader& json) : m_start(json) {
    json.object([&](std::string_view key) {
      if (json.acceptNull()) return;
      m_values.insert_or_assign(std::string(key), json);
      json.skip();
    });
  }

  [[nodiscard]] std::optional<JsonReader> find(const std::string& key) const {
    const auto found = m_values.find(key);
    return found != m_values.end() ? std::optional(found->second) : std::nullopt;
  }
  [[nodiscard]] JsonReader at(const std::string& key) const {
    if (!m_values.contains(key)) m_start.fail(fmt::format("\"{}\" is missing.", key));
    return m_values.at(key);
  }
  [[nodiscard]] std::string text(const std::string& key) const { return find(key) ? at(key).text() : ""; }

 private:
  JsonReader m_start;
  std::map<std::string, JsonReader> m_values;
};

template <class Enum>
Enum readName(JsonReader& json, Enum last) {
  const JsonReader start = json;
  const std::string name = json.text();
  for (int value = static_cast<int>(last); value >= 0; --value)
    if (name == nameOf(static_cast<Enum>(value))) return static_cast<Enum>(value);
  std::vector<std::string> names;
  for (int value = 0; value <= static_cast<int>(last); ++value) names.emplace_back(nameOf(static_cast<Enum>(value)));
  start.fail(fmt::format("expected one of {}.", joined(names, ", ")));
}

/// Whether it is `yes`.
bool readChoice(JsonReader json, std::string_view no, std::string_view yes) {
  const JsonReader start = json;
  const std::string name = json.text();
  if (name != no && name != yes) start.fail(fmt::format(R"(expected "{}" or "{}".)", no, yes));
  return name == yes;
}

template <class Number, size_t size>
std::array<Number, size> readNumbers(JsonReader& json, Number (JsonReader::*read)()) {
  const JsonReader start = json;
  std::array<Number, size> numbers{};
  size_t found = 0;
  json.list([&] { numbers[found++ % size] = (json.*read)(); });
  if (found != size) start.fail(fmt::format("expected a list of {} numbers.", size));
  return numbers;
}

/// Tells 1 from 1.0, and orders even a NaN.
using ValueKey = std::pair<size_t, uint64_t>;
ValueKey keyOf(const Scalar& value) {
  return {value.index(), std::visit([](auto number) { return std::bit_cast<uint64_t>(number); }, value)};
}

std::vector<ValueKey> sortedKeys(const SweepAxis& axis) {
  std::vector<ValueKey> keys(axis.values.size());
  std::ranges::transform(axis.values, keys.begin(), keyOf);
  std::ranges::sort(keys);
  return keys;
}

std::vector<SweepAxis> readAxes(JsonReader json) {
  std::vector<SweepAxis> axes;
  json.list([&] {
    const Members members(json);
    SweepAxis axis{members.at("name").text()};
    if (std::ranges::find(axes, axis.name, &SweepAxis::name) != axes.end())
      members.at("name").fail(fmt::format("there are two axes named '{}'.", axis.name));
    JsonReader values = members.at("values");
    values.list([&] { axis.values.push_back(values.scalar()); });
    const std::vector<ValueKey> keys = sortedKeys(axis);
    if (keys.empty() || std::ranges::adjacent_find(keys) != keys.end())
      members.at("values").fail(fmt::format("the axis '{}' needs at least one value, and each only once.", axis.name));
    axes.push_back(std::move(axis));
  });
  return axes;
}

class PointReader {
 public:
  explicit PointReader(const std::vector<SweepAxis>& axes) : m_axes(axes) {
    for (const SweepAxis& axis : axes) m_keys.push_back(sortedKeys(axis));
  }

  SweepPoint read(JsonReader& json) {
    const JsonReader start = json;
    SweepPoint point;
    point.values.resize(m_axes.size());
    m_given.assign(m_axes.size(), false);
    bool hasStatus = false;
    json.object([&](std::string_view key) {
      if (json.acceptNull()) return;
      hasStatus = hasStatus || key == "status";
      readMember(json, key, point);
    });
    if (!hasStatus) start.fail("this point has no \"status\".");
    for (size_t axis = 0; axis < m_axes.size(); ++axis)
      if (!m_given[axis]) start.fail(fmt::format("this point has no value for '{}'.", m_axes[axis].name));
    // So that nothing can rank a failed point.
    if (point.status != Status::Ok) point.microseconds.reset();
    return point;
  }

 private:
  void readMember(JsonReader& json, std::string_view key, SweepPoint& point) {
    if (key == "values")
      json.object([&](std::string_view name) { readValue(json, name, point); });
    else if (key == "status")
      point.status = readName(json, Status::Ok);
    else if (key == "time_us")
      point.microseconds = json.amount();
    else if (key == "verified")
      point.verified = readName(json, Verified::Full);
    else if (key == "kind")
      point.kind = json.text();
    else if (key == "reason")
      point.reason = json.text();
    else if (key == "time_quartiles_us")
      std::tie(point.lowerQuartile, point.upperQuartile) =
          std::tuple_cat(readNumbers<double, 2>(json, &JsonReader::amount));
    else if (key == "samples")
      point.samples = json.count();
    else if (key == "bottleneck")
      point.bottleneck = json.text();
    else if (key == "retimed")
      point.retimed = json.flag();
    else if (key == "ties_with_best")
      point.tiesWithBest = json.flag();
    else if (key == "kernel")
      point.kernel = json.text();
    else if (key == "gpu")
      point.gpu = json.text();
    else if (key == "grid")
      point.grid = readNumbers<uint64_t, 3>(json, &JsonReader::count);
    else if (key == "block")
      point.block = readNumbers<uint64_t, 3>(json, &JsonReader::count);
    else if (key == "shared")
      point.shared = json.count();
    else if (key == "registers")
      point.registers = json.count();
    else if (key == "occupancy")
      point.occupancy = json.amount();
    else
      json.skip();
  }

  void readValue(JsonReader& json, std::string_view name, SweepPoint& point) {
    const JsonReader start = json;
    const size_t axis = std::ranges::find(m_axes, name, &SweepAxis::name) - m_axes.begin();
    if (axis == m_axes.size()) start.fail(fmt::format("'{}' is not one of the axes.", name));
    point.values[axis] = json.scalar();
    if (!std::ranges::binary_search(m_keys[axis], keyOf(point.values[axis])))
      start.fail(fmt::format("{} is not one of the values of the axis '{}'.", formatScalar(point.values[axis]), name));
    m_given[axis] = true;
  }

  const std::vector<SweepAxis>& m_axes;
  std::vector<std::vector<ValueKey>> m_keys;
  std::vector<bool> m_given;
};

InputError notASweep(const std::string& fileName, std::string_view cause) {
  return InputError{
      fmt::format("{}: not a saved sweep: {}. 'launchlab sweep --output FILE.json' saves one.", fileName, cause)};
}

void checkIdentity(const Members& file, const std::string& fileName) {
  if (auto type = file.find("type"); !type || type->peek() != '"' || type->text() != "sweep") {
    if (file.find("results")) throw notASweep(fileName, "it is a T4 file, which launchlab writes but does not read");
    if (file.find("launches")) throw notASweep(fileName, "it is the result of a run or a check");
    throw notASweep(fileName, R"(it does not say "type": "sweep")");
  }
  const uint64_t format = file.at("format").count();
  if (format == 0) file.at("format").fail("there is no format 0.");
  if (format > sweepFormat)
    file.at("format").fail(
        fmt::format("format {} needs a newer launchlab; this one reads up to format {}.", format, sweepFormat));
}

SweepOrigin readOrigin(const Members& file) {
  const bool cold = file.find("cache") && readChoice(file.at("cache"), "warm", "cold");
  return {.device = file.text("device"),
          .driver = file.text("driver"),
          .compiler = file.text("compiler"),
          .sourceHash = file.text("source_hash"),
          .estimated = readChoice(file.at("timing"), "measured", "estimated"),
          .cache = cold ? CacheState::Cold : CacheState::Warm,
          .simulatorSize = file.find("size") && readChoice(file.at("size"), "full", "simulator")};
}

void readBest(JsonReader json, SweepResult& sweep) {
  const Members best(json);
  const uint64_t index = best.at("index").count();
  if (index >= sweep.points.size())
    best.at("index").fail(fmt::format("the best point is number {}, but the sweep has {}.", index,
                                      counted(sweep.points.size(), "point")));
  if (!sweep.points[index].microseconds)
    best.at("index").fail(fmt::format("the best point, number {}, is not an ok point with a time.", index));
  sweep.best = index;
  sweep.bestCode = best.text("code");
}

void readVerification(const Members& file, SweepResult& sweep) {
  if (auto json = file.find("timed_launches"))
    json->list([&] {
      const Members launch(*json);
      sweep.timedLaunches.push_back({launch.at("index").count(), launch.text("kernel"), launch.at("repeat").count()});
    });
  if (auto json = file.find("checks")) {
    sweep.checks = readName(*json, Checks::All);
    sweep.baseline = file.text("baseline");
  } else if (contains(sweep.experimentText, "\"baseline\"") || contains(sweep.experimentText, "'baseline'")) {
    sweep.baseline = "the baseline";  // the first files of this format have neither key
  }
}

SweepResult readSweep(const Members& file) {
  SweepResult sweep{.title = file.text("title"),
                    .experiment = file.text("experiment"),
                    .experimentText = file.text("experiment_text"),
                    .origin = readOrigin(file),
                    .date = file.text("date"),
                    .axes = readAxes(file.at("axes"))};
  if (auto json = file.find("launch")) {
    const uint64_t launch = json->count();
    if (launch > std::numeric_limits<int>::max()) file.at("launch").fail("no experiment has so many launches.");
    sweep.launch = static_cast<int>(launch);
  }
  if (auto json = file.find("parameters"))
    json->object([&](std::string_view name) { sweep.parameters[std::string(name)] = json->scalar(); });
  if (auto json = file.find("seconds")) sweep.seconds = json->amount();
  if (auto json = file.find("warnings")) json->list([&] { sweep.warnings.push_back(json->text()); });
  readVerification(file, sweep);
  JsonReader state = file.at("state");
  sweep.state = readName(state, SweepState::Finished);

  PointReader reader(sweep.axes);
  JsonReader points = file.at("points");
  points.list([&] { sweep.points.push_back(reader.read(points)); });
  sweep.pointsInSpace = file.find("points_in_space") ? file.at("points_in_space").count() : sweep.points.size();
  if (const auto best = file.find("best")) readBest(*best, sweep);
  return sweep;
}

}  // namespace

SweepResult loadSweep(const std::filesystem::path& path) {
  return parseSweep(path.string(), readFile(path, savedSweepLimit));
}

SweepResult parseSweep(const std::string& fileName, std::string_view text) {
  JsonReader json(fileName, withoutByteOrderMark(text));
  if (json.peek() != '{') throw notASweep(fileName, trimmed(text).empty() ? "it is empty" : "it is not a JSON object");
  const Members file(json);
  json.finish();
  checkIdentity(file, fileName);
  return readSweep(file);
}

}  // namespace launchlab
