#include "core/base/json_writer.h"
#include "core/engine/sweep/summary.h"
#include "core/engine/sweep/sweep_export.h"

namespace launchlab {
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

void writeMeasurement(JsonWriter& json, std::string_view name, auto value, std::string_view unit) {
  json.beginObject();
  json.key("name").text(name);
  json.key("value").number(value);
  json.key("unit").text(unit);
  json.endObject();
}

void writeResult(JsonWriter& json, const SweepResult& sweep, const SweepPoint& point) {
  // Under its own name, an estimate cannot be read as a measurement by a tool that ignores the metadata.
  const char* objective = sweep.origin.estimated ? "estimated_time" : "time";
  json.beginObject();
  json.key("configuration").beginObject();
  for (size_t axis = 0; axis < sweep.axes.size(); ++axis) json.key(sweep.axes[axis].name).number(point.values.at(axis));
  json.endObject();
  // A sweep keeps the median and quartiles, not each sample.
  json.key("times").beginObject();
  json.key("runtimes").beginList();
  json.endList();
  json.endObject();
  json.key("invalidity").text(invalidityOf(point.status));
  json.key("correctness").number(point.status == Status::Ok ? 1 : 0);
  json.key("objectives").beginList();
  json.text(objective);
  json.endList();
  json.key("measurements").beginList();
  if (point.microseconds) writeMeasurement(json, objective, *point.microseconds / 1000, "ms");
  if (point.registers != 0) writeMeasurement(json, "registers", point.registers, "");
  if (!point.kernel.empty()) writeMeasurement(json, "occupancy", point.occupancy, "");
  json.endList();
  json.key("status").text(nameOf(point.status));
  json.key("verified").text(nameOf(point.verified));
  if (!point.reason.empty()) json.key("reason").text(point.reason);
  json.endObject();
}

}  // namespace

std::string sweepAsT4(const SweepResult& sweep) {
  JsonWriter json;
  json.beginObject(JsonWriter::Layout::LinePerItem);
  json.key("schema_version").text("1.0.0");
  json.key("metadata").beginObject(JsonWriter::Layout::LinePerItem);
  json.key("timeunit").text("milliseconds");
  json.key("tuner").text("launchlab");
  json.key("timing").text(timingOf(sweep.origin));
  json.key("size").text(sizeOf(sweep.origin));
  json.key("title").text(sweep.title);
  json.key("date").text(sweep.date);
  json.key("device").text(sweep.origin.device);
  json.key("driver").textOrNull(sweep.origin.driver);
  json.key("compiler").text(sweep.origin.compiler);
  json.key("source_hash").text(sweep.origin.sourceHash);
  json.endObject();
  json.key("results").beginList(JsonWriter::Layout::LinePerItem);
  for (const SweepPoint& point : sweep.points) writeResult(json, sweep, point);
  json.endList();
  json.endObject();
  return std::move(json).finish();
}

}  // namespace launchlab
