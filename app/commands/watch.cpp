#include <fmt/core.h>

#include <utility>

#include "app/commands/commands.h"
#include "app/output.h"
#include "core/base/error.h"
#include "core/base/output_file.h"
#include "core/base/shell_word.h"
#include "core/engine/run/single_run.h"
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
  explicit Commentary(RecordingReader& reader) : m_reader(reader) {}

  void catchUp() {
    const auto now = std::chrono::steady_clock::now();
    if (m_reader.news() == m_told) m_quietAt = now;
    if (now - m_quietAt < 1s) return;
    m_told = m_reader.news();
    const Trace trace = m_reader.read(std::nullopt);
    if (!trace.problem.empty() && !std::exchange(m_toldProblem, true))
      printRemark(fmt::format("launchlab: The program runs unwatched. {}\n", trace.problem));
    for (; m_incidents < trace.incidents.size(); ++m_incidents) {
      Incident incident = trace.incidents[m_incidents];
      if (incident.sequel == Incident::Sequel::Unchecked) incident.sequel = {};  // it may yet check
      printRemark(fmt::format("launchlab: {}", tracedFindingsAsText(trace, findingsOf(trace, incident))));
    }
  }

 private:
  RecordingReader& m_reader;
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
    Worker worker;
    const GpuReport driver = detectEnvironment(worker, true).driver;
    if (driver.gpus.empty()) return "No CUDA call was seen, and there is no GPU here to make one on. " + driver.problem;
  } catch (const std::exception& error) {
    // A broken driver must not cost the report, or the program's exit status.
    return fmt::format("No CUDA call was seen, and looking for a GPU failed. {}", error.what());
  }
  return "The program never started CUDA. A launcher that clears the environment, or starts it in a container or on "
         "another host, hides it: put launchlab watch inside that.";
}

Trace watch(const Arguments& arguments, RecordingReader& reader, WatchedProgram& program) {
  Commentary commentary(reader);
  std::optional<WatchedProgram::Ending> ending;
  while (!(ending = program.wait(200ms))) commentary.catchUp();
  Trace trace = reader.read(ending->exitStatus);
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
  const Trace trace = loadTrace(arguments.experiment);
  const Result result = judgeTrace(trace);
  printOutput(arguments.json ? traceReportAsJson(trace, result) : traceReportAsText(trace, result));
  return exitCodeOf(result.status);
}

}  // namespace

int watchCommand(const Arguments& arguments) {
  const auto& [output, command] = arguments.watch;
  if (!arguments.experiment.empty() && !command.empty())
    throw InputError("--replay runs nothing, so it takes no program.");
  if (!arguments.experiment.empty()) return replay(arguments);
  if (command.empty()) throw InputError("Name the program to watch, as in: launchlab watch -- ./program");
  std::optional<OutputFile> file;
  if (!output.empty()) file.emplace(output, OutputKind::Trace, filesNamedIn(command));
  RecordingReader reader;
  // It lives to the end, so that a second Ctrl-C does not cost the report.
  WatchedProgram program(command, reader.environment(), arguments.json);
  const Trace trace = watch(arguments, reader, program);
  auto exitStatus = static_cast<int>(trace.exitStatus);
  std::string saving;
  try {
    if (file) saveAndTell(*file, traceAsText(trace));
    if (file && !arguments.json)
      saving = fmt::format("\nTo explore the trace: launchlab open {}\n", asShellWord(output));
  } catch (const InputError& error) {
    saving = fmt::format("launchlab: {}\n", error.what());
    if (exitStatus == 0) exitStatus = exitCodeOf(Status::Invalid);
  }
  const Result result = judgeTrace(trace);
  if (arguments.json)
    printOutput(traceReportAsJson(trace, result));
  else
    printRemark("\nlaunchlab: " + traceReportAsText(trace, result));
  printRemark(saving);
  return exitStatus;
}

}  // namespace launchlab
