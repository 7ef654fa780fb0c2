#include "app/captured_setup.h"

#include <fmt/core.h>

#include <algorithm>

#include "app/output.h"
#include "app/overrides.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/engine/sweep/edits.h"
#include "core/engine/worker/worker.h"
#include "core/program/watch/judge_trace.h"

namespace launchlab {
namespace {

/// Why the program's run gives no experiment that suits the arguments.
struct DraftInstead {
  std::string reason;
};

bool runsHostCode(const Arguments& arguments) {
  const Command command = arguments.command;
  return (command == Command::Run || command == Command::Sweep || command == Command::New ||
          command == Command::Debug) &&
         !arguments.program.drafts && experiment::isSourceFile(arguments.experiment) &&
         program::isWholeProgram(programSourcesFrom(arguments));
}

/// Nothing for one that needs other parameters.
std::optional<experiment::Scalar> plainValue(const std::string& text) {
  if (const auto real = text.find_first_of(".eE") != notFound ? parseNumber<double>(text) : std::nullopt) return *real;
  const experiment::Expression expression(text);
  if (!expression.names().empty()) return std::nullopt;
  return expression.evaluate({});
}

std::string whyNoLaunch(const program::ProgramRun& run, const std::string& kernel) {
  if (!run.build.failure.empty()) return "It does not build: " + run.build.failure;
  if (!run.result.message.empty()) return run.result.message;
  if (!run.record.launches.empty()) return fmt::format("It did not launch {}.", kernel);
  return fmt::format("It ended with status {} before it launched a kernel.", run.ending ? run.ending->exitStatus : 0);
}

int launchAskedFor(const Arguments& arguments, const program::ProgramRun& run) {
  const std::string& kernel = arguments.draft.kernel;
  const std::vector<int> named = kernel.empty() ? std::vector<int>() : program::launchesOfKernel(run, kernel);
  const size_t count = kernel.empty() ? run.record.launches.size() : named.size();
  if (count == 0) throw DraftInstead{whyNoLaunch(run, kernel)};
  const std::optional<int> index = arguments.launch.index;
  if (!index) return program::defaultLaunch(run, named).value();
  if (*index < 0 || static_cast<size_t>(*index) >= count)
    throw InputError(fmt::format("--launch {}: the launches of {} are numbered 0 to {}.", *index,
                                 kernel.empty() ? arguments.experiment : kernel, count - 1));
  return kernel.empty() ? *index : named[*index];
}

/// The data is the run's own, so what sizes it cannot change, and a name that the launch lacks may be a draft's.
void requireSuitable(const Arguments& arguments, const ChosenCapture& chosen,
                     const std::vector<program::SetConstant>& constants) {
  const experiment::Experiment experiment = experiment::parseExperiment(chosen.experiment.file);
  const std::set<std::string> problem = experiment::problemParameters(experiment);
  for (const program::SetConstant& constant : constants)
    if (const experiment::Formula* formula = experiment::findFormula(experiment.params, constant.name);
        formula != nullptr && static_cast<float>(experiment::numberOf(*formula->literal)) !=
                                  static_cast<float>(experiment::numberOf(constant.value)))
      throw DraftInstead{fmt::format("It gives {} a value of its own.", constant.name)};
  const auto requireChangeable = [&](const std::string& name, bool isKnown) {
    if (problem.contains(name))
      throw DraftInstead{fmt::format("Its real data has one size, which {} would change.", name)};
    if (!isKnown) throw DraftInstead{fmt::format("Its launch of {} has no parameter {}.", chosen.kernel, name)};
  };
  for (const std::string& assignment : chosen.assignments) {
    const std::string name = nameAndValue("--set", assignment).first;
    requireChangeable(name, experiment::findFormula(experiment.params, name) != nullptr);
  }
  for (const std::string& axis : arguments.sweep.axes) {
    const std::string name = engine::fullName(experiment, nameAndValue("--over", axis).first);
    requireChangeable(name, std::ranges::count(engine::sweepableNames(experiment), name) != 0);
  }
}

void tellOfCapture(const ChosenCapture& chosen, const program::ProgramRun& run) {
  const program::ProgramLaunch& launch = run.record.launches[chosen.launch];
  std::string text = fmt::format(
      "The program ran ({}). This is its launch {}, {}, alone and with its real data.{}\n", nameOf(run.result.status),
      chosen.launch, launchAsCode(chosen.kernel, launch.config),
      run.record.launches.size() > 1 ? fmt::format(" --launch takes 0 to {}.", run.record.launches.size() - 1) : "");
  if (!run.files.empty()) text += "The files that the program wrote are kept only from a run of all of it.\n";
  for (const std::string& note : chosen.experiment.notes) text += note + "\n";
  printRemark(text);
}

ChosenCapture runAndCapture(const Arguments& arguments, const cuda::Environment& environment,
                            const engine::Control& control, engine::Result& verdict) {
  program::ProgramRequest request = programRequestFrom(arguments, environment);
  // Only the simulator sees what a launch found in memory.
  request.device.ordinal = -1;
  request.device.host.clear();
  if (arguments.draft.kernel.empty()) request.launchToKeep = arguments.launch.index;
  ChosenCapture chosen;
  std::vector<program::SetConstant> constants;
  for (const std::string& assignment : arguments.parameters) {
    const auto [name, text] = nameAndValue("--set", assignment);
    const auto value =
        experiment::withPlace("--set " + assignment, [&, &written = text] { return plainValue(written); });
    if (const auto constant = value ? program::setHostConstant(request.sources, name, *value) : std::nullopt)
      constants.push_back(*constant);
    else
      chosen.assignments.push_back(assignment);
  }
  const program::ProgramRun run = program::runProgram(request, control);
  if (run.result.status == engine::Status::Stopped) throw engine::Interrupted(false, {});
  if (run.record.gaveWork() || !program::needsDraft(run)) verdict = run.result;
  chosen.launch = launchAskedFor(arguments, run);
  chosen.kernel = program::shortKernelName(run.record.launches[chosen.launch].kernel);
  try {
    engine::Worker compiler;
    chosen.experiment = program::captureLaunch(request, run, chosen.launch, compiler, control, constants);
  } catch (const UnsupportedError& error) {
    throw DraftInstead{error.what()};
  }
  requireSuitable(arguments, chosen, constants);
  tellOfCapture(chosen, run);
  return chosen;
}

/// Where the flags change a launch that failed, they may mend it, and with it all that came after.
Findings errorsThatStand(const ProgramCapture& capture, const Arguments& arguments) {
  const bool changes = capture.chosen && (changesLaunch(arguments.launch) || !capture.chosen->assignments.empty());
  Findings errors;
  bool mayBeMended = false;
  for (Finding finding : capture.verdict.findings) {
    if (!finding.isError()) continue;
    const bool isOfChosen = capture.chosen && finding.launch == capture.chosen->launch;
    mayBeMended = mayBeMended || (isOfChosen && changes);
    if (mayBeMended && (isOfChosen || !finding.launch || finding.kind == FindingKind::UninitializedRead)) continue;
    if (mayBeMended) {
      finding.severity = Severity::Warning;
      finding.message += " That is in another launch, and may or may not follow from the one that was changed.";
    }
    finding.launch = isOfChosen ? std::optional(0) : std::nullopt;
    errors.push_back(std::move(finding));
  }
  return errors;
}

}  // namespace

ProgramCapture captureFrom(const Arguments& arguments, const cuda::Environment& environment,
                           const std::stop_token& stop) {
  ProgramCapture capture;
  if (!runsHostCode(arguments)) return capture;
  try {
    capture.chosen = runAndCapture(arguments, environment, {.stop = stop}, capture.verdict);
  } catch (const DraftInstead& instead) {
    printRemark(fmt::format("{}: this is a draft from its host code, and not from a run. {}\n", arguments.experiment,
                            instead.reason));
  } catch (const engine::Interrupted&) {
    throw UnsupportedError("The program was stopped before its launch was at hand.");
  }
  return capture;
}

void countProgramsFailure(engine::Result& result, const ProgramCapture& capture, const Arguments& arguments) {
  using engine::Status;
  const engine::Result& whole = capture.verdict;
  const bool isOpen = whole.status == Status::Partial || whole.status == Status::Unsupported;
  if (isOpen && capture.chosen && result.status == Status::Ok && !arguments.launch.index &&
      !changesLaunch(arguments.launch)) {
    result.status = Status::Partial;
    result.findings.push_back({FindingKind::ProgramFailed, Severity::Warning,
                               fmt::format("This launch shows no error, but the whole program ends as '{}'. {}",
                                           nameOf(whole.status), whole.message)});
  }
  if (whole.status < Status::Rejected || whole.status >= Status::Partial || result.status < Status::Rejected) return;
  Findings errors = errorsThatStand(capture, arguments);
  if (!std::ranges::all_of(errors, &Finding::isError)) result.status = std::min(result.status, Status::Partial);
  if (errors.empty() && result.status == Status::Ok)
    errors = {{FindingKind::ProgramFailed, Severity::Warning,
               fmt::format("Only this launch was changed. As it is written, the program still ends as '{}'.",
                           nameOf(whole.status))}};
  // The launch's own result says it too, with fixes that suit the experiment.
  std::erase_if(errors, [&](const Finding& error) {
    return std::ranges::any_of(result.findings, [&](const Finding& own) {
      return own.isError() && own.kind == error.kind && (error.launch || own.line == error.line);
    });
  });
  const Status before = result.status;
  for (const Finding& error : errors) result.status = std::min(result.status, engine::statusOf(error));
  if (result.status != before && before >= Status::Partial) {
    result.program = whole.program;
    result.program->summary += capture.chosen ? " Alone, the launch that was chosen shows no error."
                                              : " The launches that are listed are those of its draft.";
    result.cudaError = whole.cudaError;
  }
  result.findings.insert(result.findings.end(), errors.begin(), errors.end());
  experiment::sortBySeverity(result.findings);
}

}  // namespace launchlab
