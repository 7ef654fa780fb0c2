#include "core/engine/sweep/point_json.h"
#include "core/engine/sweep/summary.h"
#include "core/engine/sweep/sweep_file.h"

namespace launchlab::engine {
namespace {

const char* invalidityOf(Status status) {
  switch (status) {
    case Status::Ok: return "correct";
    case Status::Invalid: return "compile";
    case Status::Rejected: return "constraints";
    case Status::Timeout: return "timeout";
    case Status::WrongResult:
    case Status::Hazard: return "correctness";
    default: return "runtime";
  }
}

Json resultOfPoint(const SweepResult& sweep, const SweepPoint& point) {
  // Under its own name, an estimate cannot be read as a measurement by a tool that ignores the metadata.
  const char* objective = sweep.origin.estimated ? "estimated_time" : "time";
  Json measurements = Json::array();
  const auto measure = [&](const char* name, const Json& value, const char* unit) {
    measurements.push_back({{"name", name}, {"value", value}, {"unit", unit}});
  };
  if (point.microseconds) measure(objective, *point.microseconds / 1000, "ms");
  if (point.registers != 0) measure("registers", point.registers, "");
  if (!point.kernel.empty()) measure("occupancy", point.occupancy, "");
  Json result{{"configuration", valuesAsJson(sweep, point)},
              {"times", {{"runtimes", Json::array()}}},  // a sweep keeps the median and quartiles, not each sample
              {"invalidity", invalidityOf(point.status)},
              {"correctness", point.status == Status::Ok ? 1 : 0},
              {"objectives", Json::array({objective})},
              {"measurements", std::move(measurements)},
              {"status", nameOf(point.status)},
              {"verified", nameOf(point.verified)}};
  if (!point.reason.empty()) result["reason"] = point.reason;
  return result;
}

}  // namespace

std::string sweepAsT4(const SweepResult& sweep) {
  const SweepOrigin& origin = sweep.origin;
  const Json metadata{{"timeunit", "milliseconds"},  {"tuner", "launchlab"},
                      {"timing", timingOf(origin)},  {"size", sizeOf(origin)},
                      {"title", sweep.title},        {"date", sweep.date},
                      {"device", origin.device},     {"driver", orNull(origin.driver)},
                      {"compiler", origin.compiler}, {"source_hash", origin.sourceHash}};
  return dumpByLines({{"schema_version", "1.0.0"}, {"metadata", metadata}, {"results", Json::array()}},
                     {"results", sweep.points.size(), [&](size_t i) { return resultOfPoint(sweep, sweep.points[i]); }});
}

}  // namespace launchlab::engine
