#include "core/program/confine/confined_run.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/sysinfo.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "core/base/arithmetic.h"
#include "core/base/error.h"
#include "core/base/files.h"
#include "core/base/resource_limits.h"
#include "core/base/stopwatch.h"
#include "core/base/units.h"
#include "core/program/confine/call_referee.h"
#include "core/program/confine/input_feed.h"
#include "core/program/confine/usage.h"

namespace launchlab::program {
namespace {

bool holdsNoSecret(std::string_view variable) {
  constexpr std::array starts{"PATH=",
                              "LD_LIBRARY_PATH=",
                              "LANG=",
                              "LANGUAGE=",
                              "LC_",
                              "TZ=",
                              "OMP_",
                              "GOMP_",
                              "OPENBLAS_NUM_THREADS=",
                              "LAUNCHLAB_SIM_CORES=",
                              "CUDA_VISIBLE_DEVICES=",
                              "CUDA_DEVICE_ORDER=",
                              "CUDA_LAUNCH_BLOCKING=",
                              "CUDA_MODULE_LOADING="};
  return std::ranges::any_of(starts, [&](const char* start) { return variable.starts_with(start); });
}

std::vector<std::string> variablesFor(const ConfinedCommand& command) {
  std::vector<std::string> variables;
  const auto offer = [&](std::string_view variable) {
    const std::string_view name = variable.substr(0, variable.find('=') + 1);
    if (std::ranges::none_of(variables, [&](const std::string& set) { return set.starts_with(name); }))
      variables.emplace_back(variable);
  };
  std::for_each(command.variables.rbegin(), command.variables.rend(), offer);
  if (!command.workingFolder.empty()) offer("PWD=" + canonicalName(command.workingFolder));
  if (!command.trusted && !command.writable.empty())
    for (const char* name : {"HOME=", "TMPDIR="}) offer(name + canonicalName(command.writable.front()));
  for (char** entry = environ; *entry != nullptr; ++entry)
    if (command.trusted || holdsNoSecret(*entry)) offer(*entry);
  return variables;
}

std::filesystem::path executableOf(const ConfinedCommand& command) {
  const std::string& name = command.words.at(0);
  if (name.find('/') != std::string::npos) return std::filesystem::absolute(command.workingFolder / name);
  if (const std::optional<std::filesystem::path> found = findOnPath(name)) return *found;
  throw UnsupportedError(name + " could not be started: it is not on the PATH.");
}

ProcessGroup startGroup(const ConfinedCommand& command, const std::array<int, 3>& streams) {
  ProcessStart start{executableOf(command), command.words, variablesFor(command), command.workingFolder, streams};
  if (command.trusted) return ProcessGroup(std::move(start));
  const FileRules rules(command, start.executable);
  start.rules = &rules;
  start.filter = &callFilter(command);
  // Processes that multiply could keep launchlab from its next look at them.
  if (struct sysinfo system{}; sysinfo(&system) == 0)
    start.mostTasks = saturatingMultiply(saturatingAdd(system.procs, command.limits.processes), 2);
  return ProcessGroup(std::move(start));
}

/// Spaces out a look at something, so that looking takes a twentieth of the time at most.
class Pace {
 public:
  explicit Pace(double seconds) : m_least(seconds), m_next(seconds) {}

  void whenDue(const std::function<void()>& look) {
    const double start = m_clock.seconds();
    if (start < m_next) return;
    look();
    constexpr double longest = 25;
    m_next = m_clock.seconds() + std::clamp((m_clock.seconds() - start) * 20, m_least, m_least * longest);
  }

 private:
  Stopwatch m_clock;
  double m_least;
  double m_next;
};

class Supervision {
 public:
  explicit Supervision(const ConfinedCommand& command)
      : m_command(command),
        m_limits(command.limits),
        m_storedBefore(command.trusted ? 0 : bytesStoredIn(command.writable)),
        m_input(command.input),
        m_group(startGroup(command, {m_input.stream(), m_output.writer.get(), m_errors.writer.get()})),
        m_referee(command, m_group) {
    if (m_limits.memoryBytes == 0) m_limits.memoryBytes = freeHostMemory() / 4 * 3;
    for (const Pipe* pipe : {&m_output, &m_errors}) fcntl(pipe->reader.get(), F_SETFL, O_NONBLOCK);
  }

  Ending run(const std::stop_token& stop) {
    while (m_ending.limit == Ending::Limit::None && serve()) {
      if (stop.stop_requested()) endFor(Ending::Limit::Stopped, "The program was stopped.");
      m_processPace.whenDue([&] { checkProcesses(); });
      m_filePace.whenDue([&] { checkFiles(m_group.members()); });
    }
    const int status = m_group.end();
    m_ending.seconds = m_clock.seconds();
    m_ending.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    m_ending.exitStatus = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    collect(m_output, m_ending.output);
    collect(m_errors, m_ending.errorOutput);
    checkFiles({});
    m_input.finish(m_ending);
    m_ending.refusals = m_referee.refusals();
    return std::move(m_ending);
  }

 private:
  static constexpr int lookMilliseconds = 10;

  /// False once the first process has ended.
  bool serve() {
    std::array<pollfd, 5> awaited{{{m_group.firstEnded(), POLLIN},
                                   {m_output.reader.get(), POLLIN},
                                   {m_errors.reader.get(), POLLIN},
                                   {m_group.heldCalls(), POLLIN},
                                   m_input.awaited()}};
    poll(awaited.data(), awaited.size(), lookMilliseconds);
    const auto& [ended, output, errors, calls, input] = awaited;
    if (output.revents != 0) collect(m_output, m_ending.output);
    if (errors.revents != 0) collect(m_errors, m_ending.errorOutput);
    if ((calls.revents & POLLIN) != 0) m_referee.answerNext();
    if (input.revents != 0) m_input.advance();
    return !m_group.hasFirstEnded();
  }

  /// One read takes all that the pipe holds.
  void collect(const Pipe& pipe, std::string& kept) {
    const ssize_t count = read(pipe.reader.get(), m_chunk.data(), m_chunk.size());
    std::string_view text(m_chunk.data(), std::max<ssize_t>(count, 0));
    const uint64_t printed = m_ending.output.size() + m_ending.errorOutput.size();
    if (!m_command.trusted && printed + text.size() > m_limits.printedBytes) {
      text = text.substr(0, m_limits.printedBytes - printed);
      endFor(Ending::Limit::Printed, endedBecause("it printed more than " + formatBytes(m_limits.printedBytes)));
    }
    constexpr size_t mostKept = size_t{256} << 20;
    if (m_command.trusted && kept.size() > mostKept) kept.erase(0, mostKept / 2);
    kept += text;
    if (m_command.onOutput && !text.empty()) m_command.onOutput(text);
  }

  void checkProcesses() {
    const std::vector<int> members = m_group.members();
    checkTime(m_input.isStarved() && std::ranges::any_of(members, isReadingInput));
    if (m_command.trusted) return;
    const ProcessUsage usage = usageOf(members);
    if (usage.threads > m_limits.processes)
      endFor(Ending::Limit::Processes,
             endedBecause(fmt::format("it had more than {} processes and threads", withCommas(m_limits.processes))));
    // A process that is starting another shares its memory with it for a moment, and would be counted twice.
    const bool isOver = usage.memoryBytes > m_limits.memoryBytes;
    if (isOver && (m_wasOverMemory || members.size() == 1))
      endFor(Ending::Limit::Memory,
             endedBecause(fmt::format("it used more than {} of memory", formatBytes(m_limits.memoryBytes))));
    m_wasOverMemory = isOver;
  }

  void checkTime(bool awaitsInput) {
    const double now = m_clock.seconds();
    // Someone who is typing an answer may take their time.
    if (awaitsInput && m_input.isTerminal()) m_typingSeconds += now - m_lastLook;
    m_lastLook = now;
    if (m_limits.seconds <= 0 || now - m_typingSeconds <= m_limits.seconds) return;
    endFor(Ending::Limit::Time,
           endedBecause(fmt::format("it was still {} after {:g} s",
                                    awaitsInput ? "waiting for standard input" : "running", m_limits.seconds)));
  }

  void checkFiles(const std::vector<int>& members) {
    if (m_command.trusted) return;
    if (saturatingAdd(bytesStoredIn(m_command.writable), namelessBytesOf(members)) >
        saturatingAdd(m_storedBefore, m_limits.writtenBytes))
      endFor(Ending::Limit::Written,
             endedBecause(fmt::format("it wrote more than {} of files", formatBytes(m_limits.writtenBytes))));
  }

  static std::string endedBecause(std::string_view reason) {
    return fmt::format("The program was ended because {}.", reason);
  }

  void endFor(Ending::Limit limit, std::string message) {
    if (m_ending.limit != Ending::Limit::None) return;
    m_ending.limit = limit;
    m_ending.limitMessage = std::move(message);
  }

  const ConfinedCommand& m_command;
  ProcessLimits m_limits;
  uint64_t m_storedBefore;
  InputFeed m_input;
  Pipe m_output;
  Pipe m_errors;
  Stopwatch m_clock;
  ProcessGroup m_group;
  CallReferee m_referee;
  Pace m_processPace{lookMilliseconds / 1e3};
  Pace m_filePace{0.1};
  std::string m_chunk = std::string(fcntl(m_output.reader.get(), F_GETPIPE_SZ), '\0');
  double m_lastLook = 0;
  double m_typingSeconds = 0;
  bool m_wasOverMemory = false;
  Ending m_ending;
};

std::optional<std::string> findConfinementProblem() {
  if (FileRules::kernelVersion() < 1)
    return errno == EOPNOTSUPP ? "This kernel has Landlock turned off; lsm=landlock on its command line turns it on."
                               : "This kernel, or this container, has no Landlock, which came with Linux 5.13.";
  try {
    startGroup({.words = {"/bin/sh", "-c", ""}}, {-1, -1, -1});
  } catch (const UnsupportedError& error) {
    return fmt::format("This kernel, or this container, does not let launchlab filter system calls ({})", error.what());
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> confinementProblem() {
  static const std::optional<std::string> problem = findConfinementProblem();
  return problem;
}

Ending runConfined(const ConfinedCommand& command, const std::stop_token& stop) {
  try {
    return Supervision(command).run(stop);
  } catch (const UnsupportedError&) {
    if (command.trusted || !confinementProblem()) throw;
    throw UnsupportedError("The program cannot be confined, so it was not run. " + *confinementProblem() +
                           " If you trust it, run it with --trust.");
  }
}

}  // namespace launchlab::program
