#include "core/engine/run/guess_review.h"

#include <fmt/core.h>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/experiment/check/guesses.h"

namespace launchlab::engine {
namespace {

/// Each costs a simulation.
constexpr size_t mostAlternativesRun = 12;

/// Another value that the program may have had, in place of a guess.
struct Alternative {
  experiment::Guess guess;
  Edits edits;
};

/// "launch.0.grid" is {"launch", "0", "grid"}, and "params.n" is {"params", "n", ""}.
struct GuessKey {
  explicit GuessKey(const experiment::Guess& guess) {
    std::vector<std::string_view> path = split(guess.key, '.');
    path.resize(3);
    table = path[0];
    name = path[1];
    part = path[2];
  }
  std::string table;
  std::string name;
  std::string part;
};

bool isPredicted(const Finding& finding) {
  return !finding.thread && statusOf(finding) <= Status::Fault && !isFault(finding.kind);
}

/// The parts of a launch that a rule is about.
bool ruleIsAbout(const Finding& finding, const std::string& part) {
  if (part == "kernel") return true;
  if (isOfSharedSize(finding.kind) || finding.kind == FindingKind::SharedRace) return part == "shared";
  if (isOneOf(finding.kind,
              {FindingKind::GridDim, FindingKind::ZeroDim, FindingKind::Cluster, FindingKind::Cooperative}))
    return part == "grid" || part == "block";
  return part == "block";
}

bool launchGuessExplains(const Finding& finding, const GuessKey& key) {
  if (finding.launch && std::to_string(*finding.launch) != key.name)
    return finding.kind == FindingKind::UninitializedRead && parseNumber<int>(key.name) < finding.launch;
  if (isPredicted(finding)) return finding.launch && ruleIsAbout(finding, key.part);
  if (!finding.thread || isHalt(finding.kind)) return true;
  const bool isFirstThread = finding.thread == Dim3{} && finding.block == Dim3{};
  if (finding.kind == FindingKind::OutOfBounds) return !isFirstThread || !isOneOf(key.part, {"grid", "block"});
  return isOneOf(key.part, {"args", "kernel"}) && finding.kind != FindingKind::SharedRace;
}

bool guessExplains(const Finding& finding, const experiment::Guess& guess) {
  const GuessKey key(guess);
  if (key.table == "simulator") return false;
  if (key.table == "launch") return launchGuessExplains(finding, key);
  if (key.table == "buffers" && key.name == finding.buffer && !isRace(finding.kind))
    return key.part != "init" || finding.kind == FindingKind::UninitializedRead || !finding.thread;
  if (finding.kind == FindingKind::DeviceMemory) return key.part == "shape";
  // What ends a kernel, and what a GPU reports without a place, may hang on any value.
  return !isPredicted(finding) && (!finding.thread || isHalt(finding.kind));
}

std::vector<Alternative> otherParameterValues(const experiment::Experiment& experiment, const experiment::Plan& plan) {
  std::vector<Alternative> alternatives;
  for (const experiment::Guess& guess : experiment.guesses) {
    const GuessKey key(guess);
    const auto found = plan.parameters.find(key.name);
    if (key.table != "params" || found == plan.parameters.end() || !std::holds_alternative<int64_t>(found->second))
      continue;
    const int64_t value = std::get<int64_t>(found->second);
    for (const int64_t other : value < 32 ? std::vector<int64_t>{value + 1, 1} : std::vector<int64_t>{32, 256, 1024})
      if (other != value)
        alternatives.push_back({guess, experiment::parameterEdits(experiment, key.name, std::to_string(other))});
  }
  return alternatives;
}

/// Indices may be spread over several arrays, so that changing any one of them leaves the error.
std::vector<Alternative> otherDataThroughout(const experiment::Experiment& experiment) {
  std::vector<Alternative> alternatives;
  for (const char* init : {"\"zeros\"", "\"iota\""}) {
    Alternative all;
    for (const experiment::Guess& guess : experiment.guesses) {
      if (!experiment::isOfData(guess)) continue;
      const GuessKey key(guess);
      if (all.edits.empty()) all.guess = guess;
      all.edits.push_back(key.part.empty() ? Edit{{key.table}, key.name, init}
                                           : Edit{{key.table, key.name}, key.part, init});
    }
    if (all.edits.size() > 1 || all.guess.key.starts_with("symbols.")) alternatives.push_back(std::move(all));
  }
  return alternatives;
}

std::vector<Alternative> otherLaunchesAndData(const experiment::Experiment& experiment) {
  std::vector<Alternative> alternatives = otherDataThroughout(experiment);
  for (const experiment::Guess& guess : experiment.guesses) {
    const GuessKey key(guess);
    const auto offer = [&](const char* part, const char* value) {
      alternatives.push_back(
          {{key.table + "." + key.name + "." + part, guess.reason}, {{{key.table, key.name}, part, value}}});
    };
    if (key.table == "launch" && key.part == "grid") offer("grid", "1");
    if (key.table == "launch" && key.part == "block") offer("block", "32");
    const auto isFilled = [&](const experiment::BufferSpec& spec) {
      return spec.fixed.name == key.name && spec.fixed.init.hasContents();
    };
    if (key.table == "buffers" && key.part != "type" && std::ranges::any_of(experiment.buffers, isFilled))
      for (const char* init : {"\"iota\"", "\"zeros\""}) offer("init", init);
  }
  return alternatives;
}

bool hasTheSame(const Findings& findings, const Finding& error) {
  return std::ranges::any_of(findings, [&](const Finding& other) {
    return other.kind == error.kind && other.launch == error.launch &&
           (other.line == error.line || other.otherLine == error.line);
  });
}

void excuse(Finding& error, const experiment::Guess& guess, const experiment::Experiment& experiment, Result& result) {
  error.severity = Severity::Warning;
  error.message += fmt::format(" This may come from launchlab's guess ({}), and not from your program.",
                               experiment::describeGuess(guess, experiment));
  result.restsOnGuess = true;
}

/// Excuses each error that `applies` to and that is not among `others`.
template <class Applies>
void excuseIfGone(Result& result, const Findings& others, const experiment::Guess& guess,
                  const experiment::Experiment& experiment, const Applies& applies) {
  for (Finding& error : result.findings)
    if (error.isError() && applies(error) && !hasTheSame(others, error)) excuse(error, guess, experiment, result);
}

void excusePredictions(Result& result, const experiment::Setup& setup, const experiment::Experiment& experiment,
                       const cuda::Program* program) {
  const auto isOpen = [](const Finding& finding) { return finding.isError() && isPredicted(finding); };
  for (Finding& error : result.findings)
    if (const auto guess = isOpen(error) ? guessBehind(error, experiment) : std::nullopt)
      excuse(error, *guess, experiment, result);
  if (std::ranges::none_of(result.findings, isOpen)) return;
  for (const Alternative& alternative : otherParameterValues(experiment, setup.plan(experiment))) {
    const experiment::Setup other = setup.with(alternative.edits);
    try {
      const experiment::Plan plan = other.plan(other.experiment());
      const auto isCompiled = [&](const experiment::LaunchPlan& launch) {
        return program->kernels.contains(launch.kernel);
      };
      if (program != nullptr && !std::ranges::all_of(plan.launches, isCompiled)) continue;
      excuseIfGone(result, experiment::checkPlan(plan, program, setup.device, setup.runtime).findings,
                   alternative.guess, experiment, isPredicted);
    } catch (const InputError&) {
      continue;  // the program cannot have had that value
    }
  }
}

void settleStatus(Result& result) {
  if (!result.restsOnGuess) return;
  result.status = Status::Partial;
  for (const Finding& finding : result.findings) result.status = std::min(result.status, statusOf(finding));
  result.restsOnGuess = result.status == Status::Partial;
  experiment::sortBySeverity(result.findings);
}

bool mayBeExcused(const Result& result, const experiment::Experiment& experiment) {
  return !experiment.guesses.empty() && result.status > Status::Stopped && hasError(result.findings);
}

class RunReview {
 public:
  RunReview(Result& result, Pipeline& pipeline, const Candidate& candidate, Executor& executor, const Control& control)
      : m_result(result), m_pipeline(pipeline), m_candidate(candidate), m_executor(executor), m_control(control) {}

  void excuseWhatThreadsDid() {
    for (Finding& error : m_result.findings)
      if (const auto guess = isOpen(error) ? guessBehind(error, experiment()) : std::nullopt)
        excuse(error, *guess, experiment(), m_result);
    // The kernel itself may know the full size, which only its use of global memory can show.
    const auto smaller = std::ranges::find_if(experiment().guesses, experiment::isOfSimulatorSize);
    if (m_candidate.smaller && smaller != experiment().guesses.end())
      tryInstead({*smaller}, experiment::ProblemSize::Full, [](const Finding& error) {
        return error.thread && isOneOf(error.kind, {FindingKind::OutOfBounds, FindingKind::Assert,
                                                    FindingKind::DeviceFault, FindingKind::Timeout});
      });
    std::vector<Alternative> alternatives = otherLaunchesAndData(experiment());
    for (Alternative& other : otherParameterValues(experiment(), m_candidate.toRun().plan))
      alternatives.push_back(std::move(other));
    if (alternatives.size() > mostAlternativesRun) alternatives.resize(mostAlternativesRun);
    for (const Alternative& alternative : alternatives) {
      // A race in shared memory is between the threads of one block, whatever the others do.
      const bool isOfGrid = GuessKey(alternative.guess).part == "grid";
      tryInstead(alternative, m_candidate.size(), [&](const Finding& error) {
        return error.thread && !(isOfGrid && error.kind == FindingKind::SharedRace);
      });
    }
  }

  /// They go with their cause, where the simulator has seen one.
  void excuseEffects() {
    if (std::ranges::any_of(m_result.findings, isOpen)) return;
    for (Finding& error : m_result.findings) {
      if (!error.isError() || isPredicted(error)) continue;
      if (m_result.restsOnGuess)
        error.severity = Severity::Warning;
      else if (const std::optional<experiment::Guess> guess = guessBehindEffect(error))
        excuse(error, *guess, experiment(), m_result);
    }
  }

 private:
  [[nodiscard]] const experiment::Experiment& experiment() const { return *m_candidate.experiment; }
  static bool isOpen(const Finding& finding) { return finding.isError() && finding.thread; }

  std::optional<experiment::Guess> guessBehindEffect(const Finding& error) {
    const experiment::BufferPlan* buffer = m_candidate.toRun().plan.findBuffer(error.buffer);
    if (!isOfOutput(error.kind) || buffer == nullptr || buffer->expect.isIndependent())
      return guessBehind(error, experiment());
    // Both launches had the same data, but a baseline whose launch was made up is no authority.
    for (const experiment::Guess& guess : m_pipeline.baselines().asWritten().guesses)
      if (const GuessKey key(guess);
          (key.table == "launch" && isOneOf(key.part, {"grid", "block", "shared"})) ||
          (error.kind == FindingKind::UnwrittenOutput && key.name == error.buffer && key.part == "shape"))
        return guess;
    return std::nullopt;
  }

  bool briefCheckSeesEveryError() {
    if (!m_seenBriefly)
      m_seenBriefly = m_pipeline.spotCheck(m_candidate, SpotEffort::Brief, m_executor, m_control).findings;
    return std::ranges::all_of(
        m_result.findings, [&](const Finding& error) { return !isOpen(error) || hasTheSame(*m_seenBriefly, error); });
  }

  template <class Applies>
  void tryInstead(const Alternative& alternative, experiment::ProblemSize size, const Applies& applies) {
    if (std::ranges::none_of(m_result.findings,
                             [&](const Finding& error) { return error.isError() && applies(error); }))
      return;
    try {
      Edits edits = m_candidate.edits;
      edits.insert(edits.end(), alternative.edits.begin(), alternative.edits.end());
      Candidate other = m_pipeline.prepare(std::move(edits), size);
      Pipeline::compile(other, m_executor, m_control);
      if (m_pipeline.predict(other).status != Status::Ok) return;
      // Where a brief check cannot see the error as it is, not seeing it shows nothing, unless every block has run.
      const bool mustRunWhole = size == m_candidate.size() && !briefCheckSeesEveryError();
      const SpotCheck check =
          m_pipeline.spotCheck(other, mustRunWhole ? SpotEffort::Thorough : SpotEffort::Brief, m_executor, m_control);
      const auto ends = [](const Finding& finding) {
        return finding.isError() && finding.kind != FindingKind::OutOfBounds && statusOf(finding) <= Status::Timeout;
      };
      if (check.checks == Checks::None || (mustRunWhole && check.checks != Checks::All)) return;
      // A kernel that another fault ended may not have got as far.
      excuseIfGone(m_result, check.findings, alternative.guess, experiment(), [&](const Finding& error) {
        return applies(error) && (ends(error) || std::ranges::none_of(check.findings, ends));
      });
    } catch (const InputError&) {
      return;  // the program cannot have had that value
    }
  }

  Result& m_result;
  Pipeline& m_pipeline;
  const Candidate& m_candidate;
  Executor& m_executor;
  const Control& m_control;
  std::optional<Findings> m_seenBriefly;
};

}  // namespace

std::optional<experiment::Guess> guessBehind(const Finding& finding, const experiment::Experiment& experiment) {
  const auto found = std::ranges::find_if(
      experiment.guesses, [&](const experiment::Guess& guess) { return guessExplains(finding, guess); });
  return found != experiment.guesses.end() ? std::optional(*found) : std::nullopt;
}

void warnOfGuessedData(Result& result, const experiment::Experiment& experiment) {
  if (std::ranges::none_of(experiment.guesses, experiment::isOfData)) return;
  std::erase_if(result.findings, [](const Finding& finding) { return finding.kind == FindingKind::Guessed; });
  result.findings.insert(result.findings.begin(), experiment::guessWarning(experiment).value());
  experiment::sortBySeverity(result.findings);
}

void excusePredictedErrors(Result& result, const experiment::Setup& setup, const experiment::Experiment& experiment,
                           const cuda::Program* program) {
  if (!mayBeExcused(result, experiment)) return;
  excusePredictions(result, setup, experiment, program);
  settleStatus(result);
}

void excuseErrorsOfARun(Result& result, Pipeline& pipeline, const Candidate& candidate, Executor& executor,
                        const Control& control) {
  if (!mayBeExcused(result, *candidate.experiment) && !mayBeExcused(result, pipeline.baselines().asWritten())) return;
  excusePredictions(result, pipeline.setup().with(candidate.edits), *candidate.experiment,
                    &candidate.full.program.value());
  RunReview review(result, pipeline, candidate, executor, control);
  review.excuseWhatThreadsDid();
  review.excuseEffects();
  settleStatus(result);
}

}  // namespace launchlab::engine
