#include <fmt/core.h>

#include "app/commands/commands.h"
#include "app/output.h"
#include "app/overrides.h"
#include "core/base/error.h"
#include "core/base/files.h"
#include "core/base/json_output.h"
#include "core/base/text.h"
#include "core/engine/run/input_files.h"
#include "core/experiment/check/guesses.h"

namespace launchlab {
namespace {

namespace fs = std::filesystem;

/// Returns where a file that it replaced was put; empty when there was none.
std::string saveDraft(const experiment::ExperimentFile& file, bool wasNamed) {
  std::error_code ignored;
  if (!wasNamed && fs::is_regular_file(file.path, ignored))
    if (const std::string old = readFile(file.path); !old.empty() && old != file.text)
      throw InputError(fmt::format("{}: it is already there. Name it with --output to replace it, or name another.",
                                   file.path.string()));
  Paths inputs = engine::inputsOf({.file = file});
  std::erase(inputs, file.path);
  return OutputFile(file.path, OutputKind::Experiment, inputs).write(file.text);
}

std::string signatureOf(const experiment::ListedKernel& kernel) {
  return fmt::format("{}({})", kernel.name, joined(kernel.parameters, ", "));
}

std::string asJson(const experiment::DraftedExperiment& draft, const experiment::Experiment& experiment,
                   const std::string& kept) {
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
  if (experiment::isSourceFile(arguments.draft.output))
    throw InputError(fmt::format("--output {}: an experiment's name ends in .toml.", arguments.draft.output));
  const experiment::DraftedExperiment draft =
      experiment::draftExperiment(arguments.experiment, draftOptionsFrom(arguments.draft));
  const experiment::Experiment experiment = experiment::parseExperiment(draft.file);
  const std::string kept = saveDraft(draft.file, !arguments.draft.output.empty());
  printOutput(arguments.json ? asJson(draft, experiment, kept) : asText(draft, experiment, kept));
  return 0;
}

}  // namespace launchlab
