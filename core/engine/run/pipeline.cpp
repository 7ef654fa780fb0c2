#include "core/engine/run/pipeline.h"

#include <utility>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/engine/run/interpret.h"
#include "core/experiment/recorded.h"
#include "core/experiment/sources.h"

namespace launchlab::engine {
namespace {

std::string describeSmallerSize(const Candidate& candidate) {
  if (!candidate.smaller) return {};
  std::vector<std::string> values;
  for (const auto& [name, formula] : candidate.experiment->simulatorParams)
    if (const experiment::Scalar& value = candidate.smaller->plan.parameters.at(name);
        value != candidate.full.plan.parameters.at(name))
      values.push_back(name + " = " + experiment::formatScalar(value));
  return joined(values, ", ");
}

Checks checksOf(const Result& result, const RunOptions& options) {
  if (!options.checks) return Checks::Off;
  if (result.origin != Origin::Simulator) return Checks::None;
  return result.status == Status::Partial || !result.execution.observed.leftOut.empty() || options.is<EstimateOnly>()
             ? Checks::Spread
             : Checks::All;
}

}  // namespace

Pipeline::Pipeline(experiment::Setup setup, experiment::ExperimentFile asWritten)
    : m_setup(std::move(setup)),
      m_asWritten(std::move(asWritten)),
      m_experiment(std::make_shared<experiment::Experiment>(m_setup.experiment())),
      m_sources(experiment::loadSources(*m_experiment, m_setup.unsaved)) {}

Variant Pipeline::variantAt(const experiment::Experiment& experiment, experiment::ProblemSize size) const {
  Variant variant{.plan = experiment::resolve(experiment, m_setup.device, size)};
  variant.request = experiment::compileRequest(experiment, variant.plan, m_sources, m_setup.device.architecture);
  variant.program = experiment::recordedProgram(experiment, variant.request);
  return variant;
}

Candidate Pipeline::prepare(Edits edits, experiment::ProblemSize size) const {
  Candidate candidate{std::move(edits), m_experiment};
  if (!candidate.edits.empty()) {
    Edits all = m_setup.edits;
    all.insert(all.end(), candidate.edits.begin(), candidate.edits.end());
    candidate.experiment = std::make_shared<experiment::Experiment>(experiment::parseExperiment(m_setup.file, all));
  }
  candidate.full = variantAt(*candidate.experiment, experiment::ProblemSize::Full);
  if (size == experiment::ProblemSize::Full || candidate.experiment->simulatorParams.empty()) return candidate;
  candidate.smaller = variantAt(*candidate.experiment, size);
  if (candidate.smaller->plan.parameters == candidate.full.plan.parameters) candidate.smaller.reset();
  return candidate;
}

void Pipeline::compile(Candidate& candidate, Executor& executor, const Control& control) {
  Variant& full = candidate.full;
  if (!full.program) full.program = executor.compile(full.request, control);
  if (std::optional<Variant>& smaller = candidate.smaller; smaller && !smaller->program)
    smaller->program = smaller->request == full.request ? *full.program : executor.compile(smaller->request, control);
}

Result Pipeline::predict(const Candidate& candidate) const {
  const cuda::Program* program = candidate.full.program ? &*candidate.full.program : nullptr;
  if (program != nullptr && !program->failure.empty()) return resultOfFailedCompile(*program, m_setup.device);
  return predictedResult(experiment::checkPlan(candidate.full.plan, program, m_setup.device, m_setup.runtime),
                         m_setup.device);
}

std::string Pipeline::whySmallerMisleads(const Candidate& candidate) {
  if (!candidate.smaller) return {};
  const cuda::Program& program = candidate.smaller->program.value();
  if (!program.failure.empty() ||
      hasError(experiment::checkPlan(candidate.smaller->plan, &program, m_setup.device, m_setup.runtime).findings))
    return "it cannot be launched at the [simulator] size.";
  if (m_baselines.pinsAGrid(candidate)) return "its grid is fixed, and does not follow the [simulator] size.";
  return {};
}

Candidate Pipeline::atSize(const Candidate& candidate, experiment::ProblemSize size, Executor& executor,
                           const Control& control) {
  Candidate sized = prepare(candidate.edits, size);
  sized.full.program = candidate.full.program;
  compile(sized, executor, control);
  if (!whySmallerMisleads(sized).empty()) sized.smaller.reset();
  return sized;
}

Job Pipeline::jobFor(const Variant& subject, const cuda::Device& device, const RunOptions& options) {
  Job job{.identity = m_setup.file.path, .device = device, .subject = subject, .options = options};
  m_dataFiles.attachTo(job);
  return job;
}

void Pipeline::warmUp(const Candidate& candidate, const cuda::Device& device, Executor& executor,
                      const Control& control) {
  executor.prepare(jobFor(candidate.toRun(), device, {}), control);
}

std::optional<Baseline> Pipeline::execute(const Candidate& candidate, const cuda::Device& device,
                                          const RunOptions& options, Result& result, Executor& executor,
                                          const Control& control) {
  Job job = jobFor(candidate.toRun(), device, options);
  const bool looksOnly =
      options.is<EstimateOnly>() || (job.venue == cuda::Venue::Simulator && (options.partial || options.isQuery()));
  std::optional<Baseline> baseline;
  if (result.status == Status::Ok && !looksOnly) {
    baseline = m_baselines.of(candidate, executor, control);
    job.launchesUnderTest = m_baselines.launchesUnderTest(candidate);
  }
  if (baseline) {
    result.baseline = baseline->name;
    // Among trials its outputs are on the device anyway, and so the quickest thing to hold it against.
    if (baseline->flaw.empty() && (!baseline->isTheCandidate || options.is<Trial>())) job.baseline = baseline->variant;
    m_dataFiles.attachTo(job);
  }
  result.device = device;
  result.smallerSize = describeSmallerSize(candidate);

  const Result predicted = result;
  const bool isCompared = job.baseline.has_value();
  dispatch(job, result, executor, control);
  if (isCompared && !result.execution.baselineProblem.empty())
    m_baselines.condemn(*baseline, result.execution.baselineProblem);
  // A GPU lets small overruns and races pass, so a baseline that it ran is looked into before it convicts.
  if (job.baseline && job.venue == cuda::Venue::Gpu && options.checks &&
      std::ranges::any_of(result.execution.outputs, &OutputReport::failsAgainstBaseline)) {
    baseline->flaw = m_baselines.simulatedFlaw(*baseline, executor, control);
    if (!baseline->flaw.empty()) {
      m_baselines.condemn(*baseline, baseline->flaw);
      job.baseline.reset();
      result = predicted;
      dispatch(job, result, executor, control);
    }
  }
  if (baseline && !baseline->flaw.empty() && !baseline->isTheCandidate && !baseline->isMended)
    noteUnusableBaseline(result, baseline->flaw);
  if (baseline) m_baselines.explain(*baseline, job.subject.plan, result.findings);
  result.checks = checksOf(result, options);
  return baseline;
}

SpotCheck Pipeline::spotCheck(const Candidate& candidate, SpotEffort effort, Executor& executor,
                              const Control& control) {
  return engine::spotCheck(jobFor(candidate.toRun(), m_setup.device, {}), effort, executor, control);
}

std::vector<Profile> Pipeline::profile(const Candidate& candidate, CacheState cache, Executor& executor,
                                       const Control& control) {
  constexpr double mostSeconds = 3;
  std::vector<Profile> profiles;
  try {
    Job job = jobFor(candidate.toRun(), m_setup.device,
                     {.cache = cache, .timeoutSeconds = mostSeconds, .mode = EstimateOnly{.quickly = true}});
    job.venue = cuda::Venue::Simulator;
    for (auto& [launch, estimate] : executor.execute(job, control).estimates)
      profiles.push_back(std::move(estimate.profile));
  } catch (const Interrupted& interruption) {
    if (!interruption.timedOut) throw;
  } catch (const std::exception&) {
    return {};  // a GPU runs code that the simulator cannot
  }
  return profiles;
}

SpotCheck Pipeline::checkBesideGpu(const Candidate& candidate, SpotEffort effort, Executor& executor,
                                   const Control& control) {
  SpotCheck check = spotCheck(candidate, effort, executor, control);
  if (check.checks != Checks::None) return check;
  const Candidate smaller = atSize(candidate, experiment::ProblemSize::Simulator, executor, control);
  if (!smaller.smaller) return check;
  SpotCheck instead = spotCheck(smaller, effort, executor, control);
  if (instead.checks == Checks::None) return check;
  instead.checks = Checks::Spread;
  instead.note = "That was at a smaller size: " + describeSmallerSize(smaller) + ".";
  return instead;
}

}  // namespace launchlab::engine
