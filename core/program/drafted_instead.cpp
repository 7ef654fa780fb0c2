#include <fmt/core.h>

#include "core/base/text.h"
#include "core/program/build/staged_sources.h"
#include "core/program/judge_program.h"

namespace launchlab::program {
namespace {

/// Then it may well build on its author's machine.
bool lacksAFile(const BuiltProgram& build) {
  return contains(build.log, "No such file or directory") || contains(build.log, "undefined reference to");
}

const char* whyDrafted(const ProgramRun& run) {
  if (!run.ending) return run.build.failure.empty() ? "The program could not be run" : "The program does not build";
  return "The program launched no kernel";
}

}  // namespace

bool needsDraft(const ProgramRun& run) {
  if (run.result.status == engine::Status::Stopped) return false;
  // A draft would read the header that the build was refused.
  if (!run.ending) return !contains(run.build.log, refusedHeaderWords);
  if (!endedByItself(run)) return false;
  // It had all that it needed, and simply launches nothing with these arguments.
  if (run.result.status == engine::Status::Ok && (!run.record.steps.empty() || run.result.program->passedItsCheck))
    return false;
  return !run.record.gaveWork() && !hasError(run.result.findings);
}

void takeDraft(ProgramRun& run, engine::Result drafted) {
  using engine::Status;
  engine::Result& result = run.result;
  if (drafted.status < Status::Rejected) return;
  const bool isOwnMistake = result.status == Status::Invalid && (hasError(result.findings) || !lacksAFile(run.build));
  const bool foundError = drafted.status < Status::Partial;
  if (isOwnMistake && !foundError) return;
  const std::string summary = result.program ? result.program->summary + " " : "";
  drafted.program = {fmt::format("{}; as read from its source, its launches {}", whyDrafted(run),
                                 foundError ? "have an error" : "showed no error"),
                     summary + "The launches and their data are a draft from the host code.",
                     result.program ? result.program->output : ""};
  drafted.message = result.message;
  drafted.status = hasError(result.findings) ? result.status : std::min(drafted.status, Status::Partial);
  drafted.findings.insert(drafted.findings.begin(), result.findings.begin(), result.findings.end());
  experiment::sortBySeverity(drafted.findings);
  result = std::move(drafted);
}

}  // namespace launchlab::program
