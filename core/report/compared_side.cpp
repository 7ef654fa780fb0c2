#include "core/report/compared_side.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/engine/run/profile_json.h"
#include "core/engine/sweep/summary.h"
#include "core/engine/sweep/sweep_file.h"
#include "core/program/simulated/totals.h"
#include "core/report/profile_report.h"

namespace launchlab::report {
namespace {

using SideFacts = decltype(ComparedSide::facts);

template <class Value>
Value memberOr(const JsonValue& object, std::string_view key, Value value) {
  object.read(key, value);
  return value;
}

void addLaunchFacts(SideFacts& facts, const std::string& prefix, const engine::SweepPoint& launch) {
  for (const auto& [name, value] :
       SideFacts{{"kernel", launch.kernel},
                 {"grid", formatDim(launch.grid)},
                 {"block", formatDim(launch.block)},
                 {"shared memory", formatBytes(launch.shared)},
                 {"registers", launch.registers != 0 ? withCommas(launch.registers) : "not known"},
                 {"spills", formatBytes(launch.spillBytes)},
                 {"occupancy", fmt::format("{:.0f}%", launch.occupancy * 100)}})
    facts.emplace_back(prefix + name, value);
}

void addProfileFacts(SideFacts& facts, const std::string& prefix, const engine::Profile& profile) {
  const auto count = [](double amount) { return withCommas(static_cast<uint64_t>(std::min(amount, 1e18))); };
  const auto bytes = [](double amount) { return formatBytes(static_cast<uint64_t>(std::min(amount, 1e18))); };
  for (const auto& [name, value] : SideFacts{{"limit", profile.bottleneck},
                                             {"operations", count(profile.operations.amount)},
                                             {"memory traffic", bytes(profile.memoryBytes.amount)},
                                             {"L2 traffic", bytes(profile.l2Bytes.amount)},
                                             {"spill traffic", bytes(profile.spillTraffic)},
                                             {"sectors", count(profile.sectors)},
                                             {"bank conflicts", count(profile.bankConflicts)}})
    facts.emplace_back(fmt::format("{}{} (estimated)", prefix, name), value);
}

/// Launches are matched by their order, since two sources need not name their kernels alike.
std::string prefixOf(size_t position) { return position == 0 ? "" : fmt::format("launch {}: ", position); }

void addRunsLaunch(ComparedSide& side, const JsonValue& json, size_t position) {
  const bool isEstimated = !json.at("timing").is("measured");
  if (position != 0 && isEstimated != side.isEstimated)
    json.at("timing").fail("the launches mix estimates with measurements.");
  side.isEstimated = isEstimated;
  side.isAtSimulatorSize = memberOr<std::string>(json, "estimated_size", "") == "simulator";
  const auto repeat = memberOr<uint64_t>(json, "repeat", 1);
  const double total = json.at("time_us").as<double>() * static_cast<double>(repeat);
  const auto [lower, upper] = memberOr(json, "time_quartiles_us", std::array<double, 2>{});
  side.time.microseconds += total;
  side.time.spread += std::max(upper - lower, 0.0) * static_cast<double>(repeat);
  const std::string prefix = prefixOf(position);
  addLaunchFacts(side.facts, prefix,
                 {.kernel = json.at("kernel").as<std::string>(),
                  .grid = json.at("grid").as<Dim3>(),
                  .block = json.at("block").as<Dim3>(),
                  .shared = memberOr<uint64_t>(json, "shared", 0) + memberOr<uint64_t>(json, "static_shared", 0),
                  .registers = memberOr<uint64_t>(json, "registers", 0),
                  .spillBytes = memberOr<uint64_t>(json, "spill_bytes", 0),
                  .occupancy = memberOr(json, "occupancy", 0.0)});
  side.facts.emplace_back(prefix + "repeats", withCommas(repeat));
  side.hasColdCache = memberOr<std::string>(json, "cache", "warm") == "cold";
  if (const std::optional<JsonValue> why = json.find("why"))
    addProfileFacts(side.facts, prefix, side.launches.emplace_back(engine::readProfile(*why), total).profile);
}

ComparedSide sideOfRun(const std::string& name, const JsonValue& file) {
  const auto status = file.at("status").as<std::string>();
  const auto isError = [](const JsonValue& finding) { return finding.at("severity").is("error"); };
  // An estimate alone is partial. So is a program that was cut short, whose time is that of only a part.
  if (status != "ok" &&
      (status != "partial" || file.find("program") || std::ranges::any_of(file.at("findings").items(), isError)))
    throw InputError(fmt::format("{}: its status is '{}', so its time does not count.", name, status));
  ComparedSide side{.name = name, .device = memberOr<std::string>(file, "device", "")};
  size_t timed = 0;
  for (const JsonValue& launch : file.at("launches").items()) {
    if (!launch.find("time_us"))
      throw InputError(
          fmt::format("{}: {} has no time. Compare what 'launchlab run --json' prints, without --no-timing.", name,
                      launch.at("kernel").as<std::string>()));
    addRunsLaunch(side, launch, timed++);
  }
  if (file.find("program") && timed >= program::Totals::mostLaunches)
    throw InputError(name + ": the program made more distinct launches than are listed, so its time is not whole.");
  if (side.time.microseconds == 0)
    throw InputError(name + ": no kernel took any time, so there is nothing to compare.");
  side.facts.emplace_back("verified", memberOr<std::string>(file, "verified", "none"));
  return side;
}

}  // namespace

ComparedSide sideOfSweep(const std::string& name, const engine::SweepResult& sweep) {
  if (!sweep.best) throw InputError(name + ": the sweep has no best point, so there is no time to compare.");
  if (sweep.state <= engine::SweepState::Stopped)
    throw InputError(name + ": the sweep did not reach its end, so its best point does not count. Resume it first.");
  const auto timeOf = [](const engine::SweepPoint& point) {
    return ComparedSide::Time{point.microseconds.value_or(0), std::max(point.upperQuartile - point.lowerQuartile, 0.0)};
  };
  const engine::SweepPoint& best = sweep.points.at(*sweep.best);
  ComparedSide side{name,
                    true,
                    sweep.origin.device,
                    sweep.origin.estimated,
                    sweep.origin.simulatorSize,
                    sweep.origin.cache == engine::CacheState::Cold,
                    timeOf(best)};
  side.facts = {{"best point", engine::describePoint(sweep.axes, best)},
                {"points", withCommas(sweep.points.size())},
                {"state", engine::nameOf(sweep.state)},
                {"compiler", sweep.origin.compiler},
                {"verified", engine::nameOf(best.verified)}};
  for (const auto& [parameter, value] : sweep.parameters)
    side.facts.emplace_back("parameter " + parameter, experiment::formatScalar(value));
  addLaunchFacts(side.facts, "", best);
  double modelled = 0;
  for (const engine::Profile& profile : best.profiles)
    modelled += profile.microseconds * static_cast<double>(profile.repeat);
  for (const engine::Profile& profile : best.profiles) {
    addProfileFacts(side.facts, prefixOf(side.launches.size()), profile);
    const double share = modelled > 0 ? profile.microseconds * static_cast<double>(profile.repeat) / modelled : 0;
    side.launches.push_back({profile, side.time.microseconds * share});
  }
  for (const engine::SweepPoint& point : sweep.points)
    if (point.microseconds) side.points[engine::describePoint(sweep.axes, point)] = timeOf(point);
  return side;
}

ComparedSide readSide(const std::string& name, std::string_view json) {
  const JsonValue file = JsonValue::parse(name, json);
  if (file.find("points")) return sideOfSweep(name, engine::parseSweep(name, json));
  if (!file.find("status") || !file.find("launches"))
    throw InputError(name + ": it is neither what 'launchlab run --json' prints nor a saved sweep.");
  if (memberOr<uint64_t>(file, "format", 1) != 1) file.at("format").fail("this needs a newer launchlab.");
  return sideOfRun(name, file);
}

}  // namespace launchlab::report
