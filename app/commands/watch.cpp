#include <fmt/core.h>

#include <utility>

#include "app/commands/commands.h"
#include "app/commands/run_program.h"
#include "app/commands/watch_capture.h"
#include "app/output.h"
#include "core/base/error.h"
#include "core/base/output_file.h"
#include "core/base/shell_word.h"
#include "core/engine/worker/detect_environment.h"
#include "core/engine/worker/worker.h"
#include "core/program/watch/judge_trace.h"
#include "core/program/watch/recording_reader.h"
#include "core/program/watch/watched_program.h"
#include "core/report/trace_report.h"

namespace launchlab {
namespace {
namespace fs = std::filesystem;
using namespace std::chrono_literals;

/// Explains failures while the program goes on. It waits a moment, so that one that ends at once is told of only once.
class Commentary {
 public:
  explicit Commentary(program::RecordingReader& reader) : m_reader(reader) {}

  void catchUp() {
    const auto now = std::chrono::steady_clock::now();
    if (m_reader.news() == m_told) m_quietAt = now;
    if (now - m_quietAt < 1s) return;
    m_told = m_reader.news();
    const program::Trace trace = m_reader.read(std::nullopt);
    if (!trace.problem.empty() && !std::exchange(m_toldProblem, true))
      printRemark(fmt::format("launchlab: The program runs unwatched. {}\n", trace.problem));
    for (; m_incidents < trace.incidents.size(); ++m_incidents) {
      program::Incident incident = trace.incidents[m_incidents];
      if (incident.sequel == program::Incident::Sequel::Unchecked) incident.sequel = {};  // it may yet check
      printRemark(
          fmt::format("launchlab: {}", report::tracedFindingsAsText(trace, program::findingsOf(trace, incident))));
    }
  }

 private:
  program::RecordingReader& m_reader;
  std::chrono::steady_clock::time_point m_quietAt = std::chrono::steady_clock::now();
  uint64_t m_told = 0;
  size_t m_incidents = 0;
  bool m_toldProblem = false;
};

/// The program, and any of its arguments that is a file.
Paths filesNamedIn(const std::vector<std::string>& command) {
  Paths files;
  for (const std::string& word : command)
    if (std::error_code ignored; fs::exists(word, ignored)) files.emplace_back(word);
  return files;
}

std::string whyNothingWasSeen() {
  try {
    engine::Worker worker;
    const cuda::GpuReport driver = engine::detectEnvironment(worker, true).driver;
    if (driver.gpus.empty())
      return "No CUDA call was seen, and there is no GPU here to make one on. " + driver.problem +
             " With --on sim, the simulator stands in for one.";
  } catch (const std::exception& error) {
    // A broken driver must not cost the report, or the program's exit status.
    return fmt::format("No CUDA call was seen, and looking for a GPU failed. {}", error.what());
  }
  return "The program never started CUDA. A launcher that clears the environment, or starts it in a container or on "
         "another host, hides it: put launchlab watch inside that.";
}

program::Trace watch(const Arguments& arguments, program::RecordingReader& reader, program::WatchedProgram& program) {
  Commentary commentary(reader);
  std::optional<program::WatchedProgram::Ending> ending;
  while (!(ending = program.wait(200ms))) commentary.catchUp();
  program::Trace trace = reader.read(ending->exitStatus);
  trace.command = arguments.watch.command;
  trace.exitStatus = ending->exitStatus;
  trace.signal = ending->signal;
  if (trace.gpus.empty() && trace.incidents.empty() && trace.problem.empty()) {
    trace.processes = 0;
    trace.problem = whyNothingWasSeen();
  }
  return trace;
}

int replay(const Arguments& arguments) {
  const program::Trace trace = program::loadTrace(arguments.experiment);
  const engine::Result result = program::judgeTrace(trace);
  printOutput(arguments.json ? report::traceReportAsJson(trace, result) : report::traceReportAsText(trace, result));
  return engine::exitCodeOf(result.status);
}

}  // namespace

int watchCommand(const Arguments& arguments) {
  const std::string& output = arguments.watch.output;
  const std::vector<std::string>& command = arguments.watch.command;
  const bool captures = !arguments.watch.capture.empty();
  if (!arguments.experiment.empty() && !command.empty())
    throw InputError("--replay runs nothing, so it takes no program.");
  if (!arguments.experiment.empty()) return replay(arguments);
  if (command.empty()) throw InputError("Name the program to watch, as in: launchlab watch -- ./program");
  if (captures && arguments.on == engine::RunOn::Simulator)
    throw InputError(
        "--capture takes a launch from a GPU. With none, 'launchlab new FILE.cu' takes one from a source.");
  if (arguments.on == engine::RunOn::Simulator) return watchSimulatedCommand(arguments);
  if (!arguments.device.empty()) throw InputError("--device goes with --on sim. On a GPU, the program chooses.");
  std::optional<OutputFile> file;
  if (!output.empty()) file.emplace(output, OutputKind::Trace, filesNamedIn(command));
  std::optional<WatchCapture> capture;
  if (captures) capture.emplace(arguments);
  program::RecordingReader reader;
  std::vector<std::string> variables = reader.environment();
  if (capture) std::ranges::move(capture->environment(), std::back_inserter(variables));
  // It lives until the report is out, so that a second Ctrl-C does not cost that.
  std::optional<program::WatchedProgram> program(std::in_place, command, variables, arguments.json);
  const program::Trace trace = watch(arguments, reader, *program);
  auto exitStatus = static_cast<int>(trace.exitStatus);
  std::string saving;
  try {
    if (file) saveAndTell(*file, program::traceAsText(trace));
    if (file && !arguments.json)
      saving = fmt::format("\nTo explore the trace: launchlab open {}\n", asShellWord(output));
  } catch (const InputError& error) {
    saving = fmt::format("launchlab: {}\n", error.what());
    if (exitStatus == 0) exitStatus = engine::exitCodeOf(engine::Status::Invalid);
  }
  const engine::Result result = program::judgeTrace(trace);
  if (!arguments.json) printRemark("\nlaunchlab: " + report::traceReportAsText(trace, result, !captures));
  printRemark(saving);
  Json json = arguments.json ? Json::parse(report::traceReportAsJson(trace, result)) : Json();
  if (capture) {
    program.reset();
    WatchCapture::Outcome outcome = capture->finish(trace, reader);
    if (!arguments.json || !outcome.isSaved) printRemark(outcome.text);
    if (!outcome.isSaved && exitStatus == 0) exitStatus = engine::exitCodeOf(engine::Status::Invalid);
    json["captured"] = std::move(outcome.json);
  }
  if (arguments.json) printOutput(dump(json));
  return exitStatus;
}

}  // namespace launchlab
