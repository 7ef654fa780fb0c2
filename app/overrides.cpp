#include "app/overrides.h"

#include <fmt/core.h>
#include <unistd.h>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/cuda/device/environment.h"
#include "core/experiment/sample_index.h"
#include "core/experiment/sources.h"

namespace launchlab {
namespace {

/// The file or sample that was named, or a draft when that is a source file.
experiment::ExperimentFile experimentFrom(const Arguments& arguments) {
  const DraftFlags& flags = arguments.draft;
  if (experiment::isSourceFile(arguments.experiment))
    return experiment::draftExperiment(arguments.experiment, draftOptionsFrom(flags)).file;
  if (!flags.kernel.empty() || !flags.includeFolders.empty() || !flags.compilerOptions.empty())
    throw InputError(
        "--kernel, --include and --option go with a .cu file. An experiment has [[launch]] and [compiler].");
  return experiment::loadExperiment(arguments.experiment);
}

int chosenLaunch(const LaunchFlags& flags, const experiment::Setup& setup) {
  const experiment::Experiment experiment = setup.experiment();
  const auto count = static_cast<int>(experiment.launches.size());
  if (!flags.index) return count == 1 ? 0 : setup.plan(experiment).mainLaunch;
  if (*flags.index < 0 || *flags.index >= count)
    throw InputError(fmt::format("--launch {}: the launches of {} are numbered 0 to {}.", *flags.index,
                                 setup.file.path.string(), count - 1));
  return *flags.index;
}

}  // namespace

Edits launchEdits(const LaunchFlags& flags, int index) {
  Edits edits;
  for (const auto& [key, size] : {std::pair{"grid", flags.grid}, {"block", flags.block}, {"cluster", flags.cluster}})
    if (size) edits.push_back(experiment::launchEdit(index, key, experiment::tomlDim(*size)));
  if (flags.shared) edits.push_back(experiment::launchEdit(index, "shared", experiment::tomlCount(*flags.shared)));
  if (flags.carveout) edits.push_back(experiment::launchEdit(index, "carveout", std::to_string(*flags.carveout)));
  if (flags.optIn) edits.push_back(experiment::launchEdit(index, "opt_in", "true"));
  if (flags.nonPortableCluster) edits.push_back(experiment::launchEdit(index, "non_portable_cluster", "true"));
  if (flags.cooperative) edits.push_back(experiment::launchEdit(index, "cooperative", "true"));
  return edits;
}

int runtimeFrom(const Arguments& arguments, const cuda::Environment& environment) {
  if (arguments.runtime != 0) return arguments.runtime;
  return environment.nvrtcMajor != 0 ? environment.nvrtcMajor : 13;
}

experiment::DraftOptions draftOptionsFrom(const DraftFlags& flags) {
  return {
      flags.kernel, flags.output, {flags.includeFolders.begin(), flags.includeFolders.end()}, flags.compilerOptions};
}

program::ProgramSources programSourcesFrom(const Arguments& arguments) {
  const DraftFlags& flags = arguments.draft;
  program::ProgramSources sources{
      {arguments.experiment}, {flags.includeFolders.begin(), flags.includeFolders.end()}, flags.compilerOptions};
  sources.files.insert(sources.files.end(), arguments.program.moreSources.begin(), arguments.program.moreSources.end());
  return sources;
}

program::ProgramRequest programRequestFrom(const Arguments& arguments, const cuda::Environment& environment) {
  return {.sources = programSourcesFrom(arguments),
          .arguments = arguments.program.arguments,
          .input = {.descriptor = STDIN_FILENO},
          .device = engine::chooseDevice(environment.driver, arguments.on, arguments.device, {}),
          .trusted = arguments.program.trusted,
          .checks = !arguments.run.unchecked,
          .timeoutSeconds = arguments.run.timeoutSeconds};
}

void requireProgramWhereNeeded(const Arguments& arguments) {
  const ProgramFlags& flags = arguments.program;
  std::string word = arguments.command == Command::New && arguments.launch.index ? "--launch" : "";
  if (!flags.arguments.empty()) word = fmt::format("'-- {}'", flags.arguments[0]);
  if (!flags.moreSources.empty()) word = fmt::format("'{}'", flags.moreSources[0]);
  if (word.empty() || flags.each) return;
  const auto refusal = [&](const std::string& cause) {
    return InputError(fmt::format("{} can only go with a program that is run, and {}.", word, cause));
  };
  if (!experiment::isSourceFile(arguments.experiment))
    throw refusal(arguments.experiment.empty() ? "none is named" : arguments.experiment + " is not a source file");
  if (flags.drafts && arguments.command != Command::Open) throw refusal("--draft runs none");
  experiment::readSource(arguments.experiment, {});  // it says why one cannot be read
  for (const std::string& source : flags.moreSources)
    if (std::error_code ignored; !std::filesystem::is_regular_file(source, ignored))
      throw InputError(source + ": there is no such file. A program's arguments follow --.");
  if (!program::isWholeProgram(programSourcesFrom(arguments))) throw refusal("no 'main' was found");
}

std::pair<std::string, std::string> nameAndValue(std::string_view flag, const std::string& assignment) {
  const size_t equals = assignment.find('=');
  if (equals == notFound) throw InputError(fmt::format("{} {}: expected NAME=VALUE.", flag, assignment));
  return {std::string(trimmed(assignment.substr(0, equals))), assignment.substr(equals + 1)};
}

experiment::Setup setupFrom(const Arguments& arguments, const cuda::Environment& environment,
                            const std::stop_token& stop) {
  return setupFrom(captureFrom(arguments, environment, stop), arguments, environment);
}

experiment::Setup setupFrom(const ProgramCapture& capture, const Arguments& arguments,
                            const cuda::Environment& environment) {
  const std::optional<ChosenCapture>& captured = capture.chosen;
  experiment::Setup setup{.file = captured ? captured->experiment.file : experimentFrom(arguments)};
  const experiment::Experiment experiment = setup.experiment();
  setup.device = engine::chooseDevice(environment.driver, arguments.on, arguments.device, experiment.device);
  setup.runtime = runtimeFrom(arguments, cuda::environmentFor(environment, setup.device));
  for (const std::string& assignment : captured ? captured->assignments : arguments.parameters) {
    const auto [name, value] = nameAndValue("--set", assignment);
    setup = setup.with(experiment::parameterEdits(experiment, name, value));
  }
  if (arguments.launch.index || changesLaunch(arguments.launch))
    setup = setup.with(launchEdits(arguments.launch, captured ? 0 : chosenLaunch(arguments.launch, setup)));
  return setup;
}

}  // namespace launchlab
