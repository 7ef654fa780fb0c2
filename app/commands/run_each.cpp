#include "app/commands/run_program.h"
#include "app/output.h"
#include "app/overrides.h"
#include "core/base/error.h"
#include "core/base/interrupt.h"
#include "core/base/parallel.h"
#include "core/base/resource_limits.h"
#include "core/report/program_report.h"

namespace launchlab {
namespace {

program::ProgramRequest requestForOne(program::ProgramRequest request, const std::filesystem::path& file) {
  request.sources.files = {file};
  return request;
}

/// Builds take most of the time and can share the cores, whereas runs would spend each other's time limits.
void buildAhead(const program::ProgramRequest& request, const Paths& files, const std::stop_token& stop) {
  parallelFor(files.size(), 1, [&](size_t index, size_t /*end*/) {
    try {
      program::buildProgram(requestForOne(request, files[index]).sources, request.device, request.trusted, stop);
    } catch (const std::exception&) {
      return;  // its run meets the same problem, and its row says so
    }
  });
}

/// A failure outranks what is not known.
engine::Status worstOf(const std::vector<report::ProgramRow>& rows) {
  const auto rank = [](engine::Status status) { return std::pair(engine::exitCodeOf(status) == 3 ? 1 : 0, status); };
  engine::Status worst = engine::Status::Ok;
  for (const report::ProgramRow& row : rows)
    if (row.status != engine::Status::Ok && (worst == engine::Status::Ok || rank(row.status) < rank(worst)))
      worst = row.status;
  return worst;
}

}  // namespace

int runEachCommand(const Arguments& arguments) {
  if (arguments.program.drafts || isAboutALaunch(arguments) || !arguments.report.empty() ||
      !arguments.run.outputFolder.empty())
    throw InputError("--each runs programs as they are written. It takes no flag about a launch, report or outputs.");
  const std::stop_token stop = stopOnInterrupt();
  const cuda::Environment environment = environmentForPrograms(arguments);
  program::ProgramRequest request = programRequestFrom(arguments, environment);
  const Paths files = request.sources.files;
  Paths inputs = files;
  if (const std::string& expected = arguments.program.expectedOutput; !expected.empty())
    request.expectedOutput = readFile(inputs.emplace_back(expected), textLimit);
  std::optional<OutputFile> table;
  if (!arguments.program.table.empty()) table.emplace(arguments.program.table, OutputKind::ProgramTable, inputs);

  buildAhead(request, files, stop);
  std::vector<report::ProgramRow> rows;
  for (const std::filesystem::path& file : files) {
    const program::ProgramRun run = stop.stop_requested()
                                        ? program::ProgramRun{{engine::Status::Stopped}}
                                        : runOrDraft(requestForOne(request, file), arguments, environment, stop);
    // Each gets the same input, and those before it have taken this much.
    if (run.ending && run.ending->input.size() > request.input.text.size()) request.input.text = run.ending->input;
    rows.push_back(report::rowOf(file, run));
    if (!arguments.json) printOutput(report::rowAsText(rows.back()));
  }
  if (table) saveAndTell(*table, report::rowsAsCsv(rows));
  if (arguments.json) printOutput(report::rowsAsJson(rows, worstOf(rows)));
  return engine::exitCodeOf(worstOf(rows));
}

}  // namespace launchlab
