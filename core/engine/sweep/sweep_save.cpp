#include "core/base/json_writer.h"
#include "core/base/output_file.h"
#include "core/base/text.h"
#include "core/engine/sweep/summary.h"
#include "core/engine/sweep/sweep_export.h"
#include "core/engine/sweep/sweep_file.h"
#include "core/experiment/unsaved_files.h"

namespace launchlab {
namespace {

constexpr auto linePerItem = JsonWriter::Layout::LinePerItem;

void writePointMembers(JsonWriter& json, const SweepResult& sweep, const SweepPoint& point) {
  json.key("values").beginObject();
  for (size_t axis = 0; axis < sweep.axes.size(); ++axis) json.key(sweep.axes[axis].name).number(point.values.at(axis));
  json.endObject();
  json.key("status").text(nameOf(point.status));
  json.key("time_us").numberOrNull(point.microseconds);
  json.key("timing").text(timingOf(sweep.origin));
  json.key("verified").text(nameOf(point.verified));
  if (!point.kind.empty()) json.key("kind").text(point.kind);
  if (!point.reason.empty()) json.key("reason").text(point.reason);
  if (point.lowerQuartile != 0 || point.upperQuartile != 0)
    json.key("time_quartiles_us").numbers(std::array{point.lowerQuartile, point.upperQuartile});
  if (point.samples != 0) json.key("samples").number(point.samples);
  if (!point.bottleneck.empty()) json.key("bottleneck").text(point.bottleneck);
  if (point.retimed) json.key("retimed").flag(true);
  if (point.tiesWithBest) json.key("ties_with_best").flag(true);
  if (!point.kernel.empty()) json.key("kernel").text(point.kernel);
  if (point.grid != Dim3{}) json.key("grid").numbers(point.grid);
  if (point.block != Dim3{}) json.key("block").numbers(point.block);
  if (point.shared != 0) json.key("shared").number(point.shared);
  if (point.registers != 0) json.key("registers").number(point.registers);
  if (point.occupancy != 0) json.key("occupancy").number(point.occupancy);
  if (!point.gpu.empty()) json.key("gpu").text(point.gpu);
}

void writeOrigin(JsonWriter& json, const SweepOrigin& origin) {
  json.key("device").textOrNull(origin.device);
  json.key("driver").textOrNull(origin.driver);
  json.key("compiler").textOrNull(origin.compiler);
  json.key("source_hash").textOrNull(origin.sourceHash);
  json.key("timing").text(timingOf(origin));
  json.key("size").text(sizeOf(origin));
  json.key("cache").text(origin.cache == CacheState::Warm ? "warm" : "cold");
}

/// A path that could be taken for a sample's name starts with a dot.
std::string storedName(const std::filesystem::path& experiment, const std::filesystem::path& folder) {
  if (!experiment.is_absolute() || folder.empty()) return experiment;
  const std::string path = pathFrom(folder, experiment);
  return path.ends_with(".toml") || path.starts_with("../") ? path : "./" + path;
}

void writeSpace(JsonWriter& json, const SweepResult& sweep, const std::filesystem::path& folder) {
  json.key("title").text(sweep.title);
  json.key("experiment").text(storedName(sweep.experiment, folder));
  json.key("experiment_text").text(sweep.experimentText);
  json.key("launch").numberOrNull(sweep.launch);
  json.key("parameters").beginObject();
  for (const auto& [name, value] : sweep.parameters) json.key(name).number(value);
  json.endObject();
  json.key("points_in_space").number(sweep.pointsInSpace);
  json.key("axes").beginList(linePerItem);
  for (const SweepAxis& axis : sweep.axes) {
    json.beginObject();
    json.key("name").text(axis.name);
    json.key("values").numbers(axis.values);
    json.endObject();
  }
  json.endList();
}

void writeBest(JsonWriter& json, const SweepResult& sweep) {
  if (!sweep.best) return json.null();
  json.beginObject();
  writePointMembers(json, sweep, sweep.points.at(*sweep.best));
  json.key("index").number(*sweep.best);
  json.key("code").text(sweep.bestCode);
  json.endObject();
}

}  // namespace

std::string sweepAsJson(const SweepResult& sweep, const std::filesystem::path& folder) {
  JsonWriter json;
  json.beginObject(linePerItem);
  json.key("format").number(sweepFormat);
  json.key("type").text("sweep");
  json.key("status").text(nameOf(sweepStatus(sweep)));
  json.key("message").text(sweepHeadline(sweep));
  writeOrigin(json, sweep.origin);
  json.key("state").text(nameOf(sweep.state));
  json.key("date").text(sweep.date);
  json.key("seconds").number(sweep.seconds);
  json.key("warnings").beginList(linePerItem);
  for (const std::string& warning : sweep.warnings) json.text(warning);
  json.endList();
  json.key("checks").text(nameOf(sweep.checks));
  json.key("baseline").textOrNull(sweep.baseline);
  json.key("timed_launches").beginList(linePerItem);
  for (const TimedLaunch& launch : sweep.timedLaunches) {
    json.beginObject();
    json.key("index").number(launch.index);
    json.key("kernel").text(launch.kernel);
    json.key("repeat").number(launch.repeat);
    json.endObject();
  }
  json.endList();
  writeSpace(json, sweep, folder);
  json.key("points").beginList(linePerItem);
  for (const SweepPoint& point : sweep.points) {
    json.beginObject();
    writePointMembers(json, sweep, point);
    json.endObject();
  }
  json.endList();
  writeBest(json.key("best"), sweep);
  json.endObject();
  return std::move(json).finish();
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

}  // namespace launchlab
