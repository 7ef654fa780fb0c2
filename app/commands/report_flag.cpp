#include "app/commands/report_flag.h"

#include "app/output.h"
#include "app/print_result.h"
#include "core/cuda/compile/source_files.h"
#include "core/engine/run/input_files.h"
#include "core/experiment/sources.h"

namespace launchlab {

std::optional<Report> beginReportIfAsked(const Arguments& arguments, const Environment& environment, const Setup& setup,
                                         Executor& executor) {
  if (arguments.report.empty()) return std::nullopt;
  reportFile(arguments.report, inputsOf(setup));
  Report report = beginReport(environment, setup);
  if (!report.experiment || report.experiment->recorded) return report;
  try {
    const Sources sources = loadSources(*report.experiment);
    report.sources = compiledPartOf(sources, nullptr);
    if (!report.plan) return report;
    const int architecture = setup.device.architecture;
    executor.aimAt(setup.device);
    const Program program =
        executor.compile(compileRequest(*report.experiment, *report.plan, sources, architecture), {});
    report.compiler = program.compiler;
    report.sources = compiledPartOf(sources, &program);
  } catch (const std::exception&) {
    return report;  // the check meets the same problem, and its result says so
  }
  return report;
}

int reportAndPrint(const Result& result, std::optional<Report> report, const Arguments& arguments) {
  if (report) {
    report->result = result;
    OutputFile file = reportFile(arguments.report, {});
    saveAndTell(file, reportFileContents(*report, file.path()));
  }
  return printResult(result, arguments.json);
}

}  // namespace launchlab
