#include "app/commands/watch_capture.h"

#include <fmt/core.h>

#include "core/base/error.h"
#include "core/base/output_file.h"
#include "core/base/shell_word.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/cuda/device/catalogue.h"
#include "core/engine/worker/detect_environment.h"
#include "core/engine/worker/worker.h"
#include "core/program/capture/taken_experiment.h"
#include "core/program/capture/written_launch.h"
#include "core/report/safe_text.h"
#include "core/report/wrapping.h"

namespace launchlab {
namespace {

/// In the current folder, under a name that nothing has.
std::filesystem::path unusedExperimentFor(const std::string& kernel) {
  std::string stem = program::capture::plainNameOf(demangle(kernel)).substr(0, 100);
  std::erase_if(stem, [](char letter) { return !isNameLetter(letter); });
  if (stem.empty()) stem = "captured";
  std::filesystem::path path = stem + ".toml";
  for (int number = 2; std::filesystem::exists(std::filesystem::symlink_status(path)); ++number)
    path = fmt::format("{}-{}.toml", stem, number);
  return path;
}

std::string whyNotTaken(const program::Trace& trace, const WatchFlags& flags) {
  if (!trace.problem.empty() && trace.launches.empty()) return trace.problem;
  const std::string wanted = program::capture::plainNameOf(flags.capture);
  std::vector<std::string> names;
  uint64_t launches = 0;
  for (const program::TracedLaunch& launch : trace.launches) {
    names.push_back(program::capture::plainNameOf(launch.kernel));
    launches += names.back() == wanted ? launch.count : 0;
  }
  if (launches == 0)
    return fmt::format("The program launched no kernel '{}'.{}", flags.capture, didYouMean(wanted, names));
  return fmt::format(
      "The program launched '{}' {}, but no process came to launch {} of '{}'. Launches that go into a graph do not "
      "count.",
      wanted, counted(launches, "time"), withCommas(flags.visit), flags.capture);
}

/// The current one, and those of the files that the command names.
std::vector<std::filesystem::path> foldersNear(const std::vector<std::string>& command) {
  std::vector<std::filesystem::path> folders;
  for (const std::string& word : command)
    if (std::error_code ignored; std::filesystem::is_regular_file(word, ignored))
      folders.push_back(std::filesystem::absolute(word).parent_path());
  folders.push_back(std::filesystem::current_path());
  return folders;
}

cuda::Device gpuLike(const cuda::Device& used, engine::Worker& worker) {
  const cuda::GpuReport driver = engine::detectEnvironment(worker, false).driver;
  const auto same = std::ranges::find(driver.gpus, used.name, &cuda::Device::name);
  if (same == driver.gpus.end())
    throw UnsupportedError(
        fmt::format("The {} that it ran on was not found for the replay. {}", used.name, driver.problem));
  return *same;
}

}  // namespace

WatchCapture::WatchCapture(const Arguments& arguments)
    : m_arguments(arguments),
      m_output(arguments.watch.captureTo.empty() ? unusedExperimentFor(arguments.watch.capture)
                                                 : std::filesystem::path(arguments.watch.captureTo)) {
  if (lowerCase(m_output.extension().string()) != ".toml")
    throw InputError(fmt::format("--capture-to {}: an experiment's name ends in .toml.", m_output.string()));
  const OutputFile mayBeWritten(m_output, OutputKind::Experiment, {});
  if (m_folder.path().empty()) throw InputError("No temporary folder could be made for the capture. Check TMPDIR.");
}

std::vector<std::string> WatchCapture::environment() const {
  return program::captureEnvironment(m_folder.path(), m_arguments.watch.capture, m_arguments.watch.visit);
}

WatchCapture::Outcome WatchCapture::save(const program::Trace& trace, const program::RecordingReader& reader) const {
  const WatchFlags& flags = m_arguments.watch;
  std::optional<program::TakenLaunch> taken = program::readTakenLaunch(m_folder.path());
  if (!taken) throw UnsupportedError(whyNotTaken(trace, flags));
  const std::optional<uint64_t> index = reader.launchOf(taken->row);
  if (!index) throw UnsupportedError("The table of distinct launches was full before that one.");
  const program::TracedLaunch& launch = trace.launches.at(*index);
  engine::Worker worker;
  const DraftFlags& compiler = m_arguments.draft;
  const program::TakenExperiment made =
      program::experimentOfTaken(std::move(*taken),
                                 {launch,
                                  gpuLike(trace.gpus.at(launch.gpu), worker),
                                  {{flags.sources.begin(), flags.sources.end()},
                                   {compiler.includeFolders.begin(), compiler.includeFolders.end()},
                                   compiler.compilerOptions},
                                  foldersNear(flags.command)},
                                 worker);
  const program::SavedCapture saved = program::saveCaptured(made.captured.file, m_output, !flags.captureTo.empty());
  std::string text = fmt::format(
      "\nCaptured {} as {}{}.{}\n", launchAsCode(program::capture::plainNameOf(launch.kernel), launch.config),
      m_output.string(), saved.kept.empty() ? "" : ", and kept the old one as " + saved.kept.string(),
      made.reproduces ? " Its replay gave what the program got." : "");
  for (const std::string& note : made.captured.notes) text += report::wrapped(note, 2);
  text += fmt::format("Next: launchlab run, sweep or open {}\n", asShellWord(m_output.string()));
  return {true,
          report::printable(text),
          {{"output", m_output.string()},
           {"kept", orNull(saved.kept.string())},
           {"launch", *index},
           {"code", made.code},
           {"reproduced", made.reproduces},
           {"notes", made.captured.notes}}};
}

WatchCapture::Outcome WatchCapture::finish(const program::Trace& trace, const program::RecordingReader& reader) const {
  try {
    return save(trace, reader);
  } catch (const std::exception&) {
    const std::string problem = engine::resultOfException().message;
    return {false,
            report::printable("\nlaunchlab: Nothing was captured. " + problem + "\n"),
            {{"output", nullptr}, {"notes", {problem}}}};
  }
}

}  // namespace launchlab
