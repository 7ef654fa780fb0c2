#include "core/report/program_report.h"

#include <fmt/core.h>

#include "core/base/csv.h"
#include "core/base/decoding.h"
#include "core/base/files.h"
#include "core/base/json_output.h"
#include "core/base/resource_limits.h"
#include "core/base/units.h"
#include "core/cuda/launch/cuda_error.h"
#include "core/program/judge_program.h"
#include "core/program/watch/judge_trace.h"
#include "core/report/json_report.h"
#include "core/report/safe_text.h"
#include "core/report/text_report.h"
#include "core/report/verdict.h"

namespace launchlab::report {
namespace {

Json stepAsJson(const program::Step& step) {
  constexpr std::array kinds{"allocate", "free",   "upload", "download", "copy",
                             "fill",     "launch", "wait",   "library",  "other"};
  return {{"kind", kinds.at(static_cast<size_t>(step.kind))},
          {"call", step.call},
          {"file", orNull(step.place.file)},
          {"line", step.place.line != 0 ? Json(step.place.line) : Json(nullptr)},
          {"count", step.count},
          {"bytes", step.bytes},
          {"buffer", orNull(step.buffer)},
          {"stream", step.stream},
          {"launch", orNull(step.launch)},
          {"cuda_error", orNull(step.error)}};
}

std::optional<int> ownExitStatus(const program::ProgramRun& run) {
  return program::endedByItself(run) ? std::optional(run.ending->exitStatus) : std::nullopt;
}

Json programPart(const program::ProgramRun& run) {
  const program::Ending ending = run.ending.value_or(program::Ending{});
  Json json{{"ran", run.ending.has_value()},
            {"exit_status", orNull(ownExitStatus(run))},
            {"signal", ending.signal != 0 && program::endedByItself(run) ? Json(ending.signal) : Json(nullptr)},
            {"output", decodeText(ending.output)},
            {"error_output", decodeText(ending.errorOutput)},
            {"output_matches", orNull(run.outputMatches)},
            {"summary", verificationSummary(run.result)},
            {"confined", run.wasConfined},
            {"compiler", orNull(run.build.compiler)},
            {"build_cached", run.build.wasCached},
            {"build_log", decodeText(run.build.log)},
            {"estimated_event_times", run.record.readEstimatedTimes},
            {"reused_launches", run.record.launchesReused},
            {"files", Json::array()},
            {"steps", Json::array()}};
  for (const program::WrittenFile& file : run.files)
    json["files"].push_back({{"name", file.name}, {"bytes", file.bytes}, {"hidden", file.isHidden()}});
  for (const program::Step& step : run.record.steps) json["steps"].push_back(stepAsJson(step));
  return json;
}

}  // namespace

std::string programAsText(const program::ProgramRun& run, bool filesWereSaved) {
  constexpr size_t mostFiles = 10;
  engine::Result shown = run.result;
  for (experiment::CheckedLaunch& launch : shown.launches) launch.kernel = program::shortKernelName(launch.kernel);
  // An error that the program got over is among the advice.
  if (shown.status == engine::Status::Ok) shown.cudaError = cuda::cuda_error::success;
  std::string text = resultAsText(shown);
  std::vector<std::string> files;
  for (const program::WrittenFile& file : run.files)
    if (files.size() < mostFiles)
      files.push_back(fmt::format("{} ({}{})", file.name, formatBytes(file.bytes),
                                  file.isHidden() ? "; hidden, so never kept" : ""));
  if (run.files.size() > mostFiles)
    files.push_back(fmt::format("and {} more", withCommas(run.files.size() - mostFiles)));
  if (!files.empty())
    text += fmt::format("\nIt wrote {}{}.\n", joined(files, ", "),
                        filesWereSaved || std::ranges::all_of(run.files, &program::WrittenFile::isHidden)
                            ? ""
                            : ", which only --save-outputs keeps");
  return printable(text);
}

std::string programAsJson(const program::ProgramRun& run) {
  Json json = Json::parse(resultAsJson(run.result));
  for (size_t index = 0; index < std::min(run.record.launches.size(), run.result.launches.size()); ++index) {
    const program::ProgramLaunch& launch = run.record.launches[index];
    json["launches"][index].update({{"count", launch.count},
                                    {"cuda_error", run.result.launches[index].cudaError},
                                    {"file", orNull(launch.place.file)},
                                    {"line", launch.place.line != 0 ? Json(launch.place.line) : Json(nullptr)}});
  }
  json["program"] = programPart(run);
  return dump(json);
}

void describeProgram(Report& report, const program::ProgramSources& sources, const program::ProgramRun& run) {
  const auto textOf = [&](const std::string& path) {
    const auto unsaved = sources.unsaved.find(canonicalName(path));
    return decodeText(unsaved != sources.unsaved.end() ? unsaved->second : readFile(path, sourceLimit));
  };
  const std::string first = run.build.userFiles.empty() ? canonicalName(sources.files[0]) : run.build.userFiles[0];
  report.title = sources.files[0].filename();
  report.result = run.result;
  report.compiler = run.build.compiler;
  report.sources = {first, textOf(first)};
  for (const std::string& path : run.build.userFiles)
    if (path != first) report.sources->headers[path] = textOf(path);
}

ProgramRow rowOf(std::string file, const program::ProgramRun& run) {
  const engine::Result& result = run.result;
  ProgramRow row{std::move(file), result.status, {.message = result.message}, ownExitStatus(run), run.outputMatches};
  const std::vector<cuda::Diagnostic>& diagnostics = run.build.diagnostics;
  if (!result.findings.empty() && result.findings[0].severity != Severity::Advice)
    row.cause = result.findings[0];
  else if (const auto error = std::ranges::find_if(diagnostics, &cuda::Diagnostic::isError); error != diagnostics.end())
    row.cause = {.message = error->message, .file = error->file, .line = error->line};
  if (row.cause.line == 0) row.cause.line.reset();
  if (row.cause.message.empty()) row.cause.message = headline(result) + ".";
  row.cause.message.resize(std::min(row.cause.message.size(), row.cause.message.find('\n')));
  return row;
}

std::string rowAsText(const ProgramRow& row) {
  std::string text = fmt::format("{:<13} {}", engine::nameOf(row.status), row.file);
  if (row.cause.line) text += fmt::format(", {}", placeOf(row.cause));
  if (row.cause.kind != FindingKind::None) text += fmt::format(" [{}]", nameOf(row.cause.kind));
  return printable(fmt::format("{}: {}\n", text, row.cause.message));
}

std::string rowsAsCsv(const std::vector<ProgramRow>& rows) {
  const auto number = [](std::optional<int> value) { return value ? std::to_string(*value) : ""; };
  std::string text = "file,status,cause,line,exit_status,output_matches,message\n";
  for (const ProgramRow& row : rows)
    text += fmt::format("{},{},{},{},{},{},{}\n", csvText(printable(row.file)), engine::nameOf(row.status),
                        nameOf(row.cause.kind), number(row.cause.line), number(row.exitStatus),
                        row.outputMatches ? fmt::format("{}", *row.outputMatches) : "",
                        csvText(printable(row.cause.message)));
  return text;
}

std::string rowsAsJson(const std::vector<ProgramRow>& rows, engine::Status overall) {
  Json json{{"format", 1}, {"status", engine::nameOf(overall)}, {"programs", Json::array()}};
  for (const ProgramRow& row : rows)
    json["programs"].push_back({{"file", row.file},
                                {"status", engine::nameOf(row.status)},
                                {"cause", orNull(nameOf(row.cause.kind))},
                                {"line", orNull(row.cause.line)},
                                {"exit_status", orNull(row.exitStatus)},
                                {"output_matches", orNull(row.outputMatches)},
                                {"message", row.cause.message}});
  return dump(json);
}

}  // namespace launchlab::report
