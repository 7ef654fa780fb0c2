#include "app/commands/report_flag.h"

#include "app/output.h"
#include "core/cuda/compile/source_files.h"
#include "core/engine/run/input_files.h"
#include "core/experiment/sources.h"

namespace launchlab {

std::optional<report::Report> beginReportIfAsked(const Arguments& arguments, const cuda::Environment& environment,
                                                 const experiment::Setup& setup, engine::Executor& executor) {
  if (arguments.report.empty()) return std::nullopt;
  report::reportFile(arguments.report, engine::inputsOf(setup));
  report::Report report = report::beginReport(environment, setup);
  if (!report.experiment || report.experiment->recorded) return report;
  try {
    const cuda::Sources sources = experiment::loadSources(*report.experiment);
    report.sources = cuda::compiledPartOf(sources, nullptr);
    if (!report.plan) return report;
    const int architecture = setup.device.architecture;
    executor.aimAt(setup.device);
    const cuda::Program program =
        executor.compile(experiment::compileRequest(*report.experiment, *report.plan, sources, architecture), {});
    report.compiler = program.compiler;
    report.sources = cuda::compiledPartOf(sources, &program);
  } catch (const std::exception&) {
    return report;  // the check meets the same problem, and its result says so
  }
  return report;
}

int reportAndPrint(const engine::Result& result, std::optional<report::Report> report, const Arguments& arguments) {
  if (report) {
    report->result = result;
    OutputFile file = report::reportFile(arguments.report, {});
    saveAndTell(file, report::reportFileContents(*report, file.path()));
  }
  return printResult(result, arguments.json);
}

}  // namespace launchlab
