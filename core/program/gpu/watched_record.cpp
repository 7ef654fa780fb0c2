#include "core/program/gpu/watched_record.h"

#include <fmt/core.h>

#include <csignal>
#include <regex>

#include "core/base/arithmetic.h"
#include "core/base/error.h"
#include "core/base/resource_limits.h"
#include "core/base/text.h"
#include "core/program/watch/judge_trace.h"

namespace launchlab::program {
namespace {

/// Nothing for a question, or for a call that only sets something up.
std::optional<Step::Kind> kindOfCall(const RecordedStep& step) {
  using enum Step::Kind;
  const auto has = [&](std::string_view part) { return contains(step.call, part); };
  if (step.launch) return step.library.empty() ? Launch : Library;
  if (!step.library.empty()) return std::nullopt;
  if (has("Malloc") || has("Alloc")) return Allocate;
  if (has("Free")) return Free;
  if (has("Memset")) return Fill;
  if (has("Synchronize") || has("WaitEvent")) return Wait;
  if (has("Memcpy"))
    return step.direction == MemoryCopy::Direction::Upload     ? Upload
           : step.direction == MemoryCopy::Direction::Download ? Download
                                                               : Copy;
  if (!step.error.empty() || has("Launch") || has("Record") || has("Capture") || has("Reset")) return Other;
  return std::nullopt;
}

/// Calls a buffer by the variable in `cudaMalloc(&variable, ...)`.
class BufferNames {
 public:
  explicit BufferNames(const std::vector<std::string>& userFiles) : m_userFiles(userFiles) {}

  std::string of(const engine::SourceLine& allocation) {
    if (std::ranges::find(m_userFiles, allocation.file) == m_userFiles.end()) return {};
    const auto [entry, isNew] = m_names.try_emplace({allocation.file, allocation.line});
    if (isNew) entry->second = nameOn(lineAt(allocation));
    return entry->second;
  }

 private:
  static std::string lineAt(const engine::SourceLine& place) {
    try {
      const std::string text = readFile(place.file, sourceLimit);
      const std::vector<std::string_view> lines = split(text, '\n');
      constexpr size_t longestLine = 400;
      return place.line <= std::ssize(lines) ? std::string(lines[place.line - 1].substr(0, longestLine)) : "";
    } catch (const InputError&) {
      return {};
    }
  }

  static std::string nameOn(const std::string& line) {
    static const std::regex call(R"([aA]lloc\w*\s*\([^&,]*&\s*\(?\s*([\w.\[\]>-]+))");
    const std::sregex_iterator first(line.begin(), line.end(), call);
    return std::distance(first, {}) == 1 ? first->str(1) : "";
  }

  const std::vector<std::string>& m_userFiles;
  std::map<std::pair<std::string, int>, std::string> m_names;
};

class RecordMaker {
 public:
  RecordMaker(const Trace& trace, const std::vector<std::string>& userFiles) : m_trace(trace), m_names(userFiles) {}

  void add(const RecordedStep& seen) {
    if (m_record.firstError.empty() && seen.library.empty()) m_record.firstError = seen.error;
    const std::optional<Step::Kind> kind = kindOfCall(seen);
    if (!kind) return;
    Step step{*kind,
              seen.call,
              seen.place,
              seen.count,
              seen.bytes,
              m_names.of(seen.bufferPlace),
              m_streams.try_emplace(seen.stream, m_streams.size()).first->second,
              std::nullopt,
              seen.error};
    if (kind == Step::Kind::Launch) step.launch = addLaunch(seen);
    if (kind == Step::Kind::Library)
      step.call = fmt::format("{}: {}", seen.library, shortKernelName(m_trace.launches[*seen.launch].kernel));
    // One line can be reached through several callers.
    const auto [entry, isNew] = m_steps.try_emplace(
        {step.call, step.place.file, step.place.line, step.bytes, step.buffer, step.stream, step.launch, step.error},
        m_record.steps.size());
    if (isNew)
      m_record.steps.push_back(std::move(step));
    else
      m_record.steps[entry->second].count = saturatingAdd(m_record.steps[entry->second].count, seen.count);
  }

  DeviceRecord finish() {
    for (auto& [index, samples] : m_times)
      m_record.launches[index].timing = {.spread = experiment::spreadOf(std::move(samples)),
                                         .launches = m_record.launches[index].count};
    for (const Incident& incident : m_trace.incidents) addFindings(incident);
    for (const auto& [key, index] : m_launches) addAdvice(std::get<uint64_t>(key), index);
    experiment::sortBySeverity(m_record.observed.findings);
    m_record.processes = m_trace.processes;
    return std::move(m_record);
  }

 private:
  int addLaunch(const RecordedStep& seen) {
    const auto [entry, isNew] = m_launches.try_emplace({*seen.launch, seen.place.file, seen.place.line},
                                                       static_cast<int>(m_record.launches.size()));
    if (isNew)
      m_record.launches.push_back(
          {m_trace.launches[*seen.launch], seen.place, 0, m_trace.launches[*seen.launch].error});
    m_record.launches[entry->second].count = saturatingAdd(m_record.launches[entry->second].count, seen.count);
    for (const double time : seen.microseconds) m_times[entry->second].push_back(time);
    return entry->second;
  }

  /// The record tells a launch's places apart, and the trace does not.
  [[nodiscard]] std::optional<int> launchFor(const Finding& finding) const {
    if (!finding.launch) return std::nullopt;
    const auto traced = static_cast<uint64_t>(*finding.launch);
    auto found = m_launches.find({traced, finding.file, finding.line.value_or(0)});
    if (found == m_launches.end()) found = m_launches.lower_bound({traced, "", 0});
    return found != m_launches.end() && std::get<uint64_t>(found->first) == traced ? std::optional(found->second)
                                                                                   : std::nullopt;
  }

  /// The program saw the refusal, launched the kernel in another way, and ended well.
  [[nodiscard]] bool wasRecoveredFrom(const Incident& incident) const {
    if (!incident.launch || incident.sequel == Incident::Sequel::Unchecked || m_trace.exitStatus != 0) return false;
    return std::any_of(m_trace.launches.begin() + *incident.launch, m_trace.launches.end(),
                       [&](const TracedLaunch& later) {
                         return later.error.empty() && later.kernel == m_trace.launches[*incident.launch].kernel;
                       });
  }

  void addFindings(const Incident& incident) {
    // What it printed tells better why it aborted.
    if (incident.type == Incident::Type::Crash && incident.value == SIGABRT) return;
    for (Finding& finding : findingsOf(m_trace, incident)) {
      finding.launch = launchFor(finding);
      if (wasRecoveredFrom(incident)) finding.severity = Severity::Advice;
      m_record.observed.findings.push_back(std::move(finding));
    }
  }

  void addAdvice(uint64_t traced, int index) {
    const engine::SourceLine& place = m_record.launches[index].place;
    for (Finding& advice : adviceOn(m_trace, traced)) {
      advice.launch = index;
      advice.file = place.file;
      if (place.line != 0) advice.line = place.line;
      m_record.observed.findings.push_back(std::move(advice));
    }
  }

  const Trace& m_trace;
  BufferNames m_names;
  DeviceRecord m_record;
  std::map<uint64_t, uint64_t> m_streams{{0, 0}};
  std::map<std::tuple<uint64_t, std::string, int>, int> m_launches;
  std::map<std::tuple<std::string, std::string, int, uint64_t, std::string, uint64_t, std::optional<int>, std::string>,
           size_t>
      m_steps;
  std::map<int, std::vector<double>> m_times;
};

}  // namespace

DeviceRecord recordOf(const Trace& trace, const std::vector<RecordedStep>& steps,
                      const std::vector<std::string>& userFiles) {
  RecordMaker maker(trace, userFiles);
  for (const RecordedStep& step : steps) maker.add(step);
  return maker.finish();
}

}  // namespace launchlab::program
