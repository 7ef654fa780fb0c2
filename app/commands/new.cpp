#include <fmt/core.h>

#include "app/captured_setup.h"
#include "app/commands/commands.h"
#include "app/output.h"
#include "app/overrides.h"
#include "core/base/error.h"
#include "core/base/files.h"
#include "core/base/json_output.h"
#include "core/base/text.h"
#include "core/engine/run/input_files.h"
#include "core/engine/worker/detect_environment.h"
#include "core/engine/worker/worker.h"
#include "core/experiment/check/guesses.h"
#include "core/experiment/data_paths.h"
#include "core/experiment/sample_index.h"

namespace launchlab {
namespace {

namespace fs = std::filesystem;

/// Returns where a file that it replaced was put; empty when there was none.
std::string saveDraft(const experiment::ExperimentFile& file, bool wasNamed) {
  if (!wasNamed) experiment::requireNoOtherExperiment(file);
  Paths inputs = engine::inputsOf({.file = file});
  std::erase(inputs, file.path);
  return OutputFile(file.path, OutputKind::Experiment, inputs).write(file.text);
}

/// Saves it, and lists the kernels of its program's first source. Returns what saveDraft does.
std::string saveCapture(experiment::DraftedExperiment& saved, const ChosenCapture& captured,
                        const Arguments& arguments) {
  const experiment::DraftOptions options = draftOptionsFrom(arguments.draft);
  const bool wasNamed = !options.output.empty();
  saved.kernels = experiment::listKernels({.source = arguments.experiment,
                                           .includeFolders = options.includeFolders,
                                           .compilerOptions = options.compilerOptions});
  const std::string name = "::" + captured.kernel.substr(0, captured.kernel.find_first_of("<("));
  for (experiment::ListedKernel& kernel : saved.kernels) kernel.drafted = name.ends_with("::" + kernel.name);
  const program::SavedCapture written = program::saveCaptured(
      captured.experiment.file, wasNamed ? options.output : fs::path(arguments.experiment).replace_extension(".toml"),
      wasNamed);
  saved.file = written.file;
  return written.kept;
}

std::string signatureOf(const experiment::ListedKernel& kernel) {
  return fmt::format("{}({})", kernel.name, joined(kernel.parameters, ", "));
}

std::string asJson(const experiment::DraftedExperiment& draft, const experiment::Experiment& experiment,
                   const std::string& kept, const std::optional<ChosenCapture>& captured) {
  Json json{{"format", 1},          {"status", "ok"},           {"output", draft.file.path.string()},
            {"kept", orNull(kept)}, {"kernels", Json::array()}, {"guesses", Json::array()}};
  for (const experiment::ListedKernel& kernel : draft.kernels)
    json["kernels"].push_back({{"name", kernel.name},
                               {"signature", signatureOf(kernel)},
                               {"file", kernel.file},
                               {"line", kernel.line},
                               {"drafted", kernel.drafted}});
  for (const experiment::Guess& guess : experiment.guesses)
    json["guesses"].push_back({{"key", guess.key}, {"reason", guess.reason}});
  json["captured"] = nullptr;
  if (captured)
    json["captured"] = {{"launch", captured->launch},
                        {"kernel", captured->kernel},
                        {"from_source", captured->experiment.compilesFromSource},
                        {"notes", captured->experiment.notes}};
  return dumpByLines(json);
}

std::string asText(const experiment::DraftedExperiment& draft, const experiment::Experiment& experiment,
                   const std::string& kept) {
  std::string text = "Kernels:\n";
  for (const experiment::ListedKernel& kernel : draft.kernels)
    text += fmt::format("  {}  {}:{}{}\n", signatureOf(kernel), fs::path(kernel.file).filename().string(), kernel.line,
                        kernel.drafted ? "" : "  (left out; --kernel takes it)");
  if (!experiment.guesses.empty()) text += "Guessed. What does your program have here?\n";
  for (const experiment::Guess& guess : experiment.guesses)
    text += fmt::format("  {}: {}\n", experiment::describeGuess(guess, experiment), guess.reason);
  text += fmt::format("Wrote {}{}. Next, give it to 'launchlab run' or 'launchlab open'.\n", draft.file.path.string(),
                      kept.empty() ? "" : ", and kept the old one as " + kept);
  return text;
}

}  // namespace

int newCommand(const Arguments& arguments) {
  if (lowerCase(arguments.experiment).ends_with(".toml"))
    throw InputError(arguments.experiment + ": this is an experiment already. 'new' takes a .cu or .ptx file.");
  experiment::refusePython(arguments.experiment);
  if (experiment::isSourceFile(arguments.draft.output))
    throw InputError(fmt::format("--output {}: an experiment's name ends in .toml.", arguments.draft.output));
  engine::Worker worker;
  const std::optional<ChosenCapture> captured =
      captureFrom(arguments, engine::detectEnvironment(worker, true), {}).chosen;
  experiment::DraftedExperiment draft;
  std::string kept = captured ? saveCapture(draft, *captured, arguments) : "";
  if (!captured) draft = experiment::draftExperiment(arguments.experiment, draftOptionsFrom(arguments.draft));
  const experiment::Experiment experiment = experiment::parseExperiment(draft.file);
  if (!captured) kept = saveDraft(draft.file, !arguments.draft.output.empty());
  printOutput(arguments.json ? asJson(draft, experiment, kept, captured) : asText(draft, experiment, kept));
  return 0;
}

}  // namespace launchlab
