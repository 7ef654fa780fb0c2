#include "core/engine/run/baseline.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/engine/run/isolation.h"
#include "core/experiment/check/grid_coverage.h"
#include "core/experiment/check/host_rules.h"
#include "core/experiment/sources.h"

namespace launchlab::engine {
namespace {

std::string withoutLineNumbers(std::string_view ptx) {
  std::string kept;
  for (const std::string_view line : split(ptx, '\n')) {
    const std::string_view text = trimmed(line);
    if (!text.starts_with(".loc\t") && !text.starts_with(".loc ") && !text.starts_with(".file")) kept += text;
  }
  return kept;
}

std::optional<cuda::Sources> savedSources(const experiment::Experiment& asWritten) {
  try {
    return experiment::loadSources(asWritten);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

bool differs(const experiment::LaunchPlan& launch, const experiment::Plan& written) {
  const experiment::LaunchPlan* before = written.findLaunch(launch.index);
  return before == nullptr || before->kernel != launch.kernel || before->steps != launch.steps;
}

}  // namespace

const experiment::Experiment& Baselines::asWritten() {
  const std::lock_guard lock(m_parsing);
  if (!m_asWritten) m_asWritten = experiment::parseExperiment(m_file);
  return *m_asWritten;
}

Variant Baselines::variantOf(const Choice& choice, const experiment::Plan& subject,
                             experiment::ProblemSize size) const {
  Variant variant{.plan = experiment::resolveBaseline(choice.experiment, subject, m_setup.device, size)};
  variant.request =
      experiment::compileRequest(choice.experiment, variant.plan, choice.sources, m_setup.device.architecture);
  return variant;
}

std::optional<Variant> Baselines::compiled(const Choice& choice, Executor& executor, const Control& control) const {
  try {
    const experiment::Plan subject =
        experiment::resolve(m_setup.experiment(), m_setup.device, experiment::ProblemSize::Simulator);
    Variant variant = variantOf(choice, subject, experiment::ProblemSize::Simulator);
    const cuda::Program& program = variant.program.emplace(executor.compile(variant.request, control));
    if (program.failure.empty() &&
        !hasError(experiment::checkPlan(variant.plan, &program, m_setup.device, m_setup.runtime).findings))
      return variant;
  } catch (const InputError&) {
    return std::nullopt;
  }
  return std::nullopt;
}

Findings Baselines::errorsIn(Variant variant, SpotEffort effort, Executor& executor, const Control& control) {
  Job job{.device = m_setup.device, .subject = std::move(variant)};
  m_dataFiles.attachTo(job);
  Findings findings = spotCheck(std::move(job), effort, executor, control).findings;
  std::erase_if(findings, [](const Finding& finding) { return !finding.isError(); });
  return findings;
}

Baselines::Choice Baselines::choose(Executor& executor, const Control& control) {
  Choice edited{asWritten(), m_current};
  if (m_setup.unsaved.empty()) return edited;
  const std::optional<cuda::Sources> saved = savedSources(edited.experiment);
  if (saved == m_current) return edited;
  const std::optional<Variant> after = compiled(edited, executor, control);
  if (saved) {
    Choice kept{edited.experiment, *saved, Origin::Saved};
    const std::optional<Variant> before = compiled(kept, executor, control);
    // Agreeing with the same instructions would show nothing.
    if (before && after && withoutLineNumbers(before->program->ptx) == withoutLineNumbers(after->program->ptx))
      return edited;
    if (before && errorsIn(*before, SpotEffort::Thorough, executor, control).empty()) return kept;
  }
  edited.origin = Origin::EditedAsSavedIsFaulty;
  // The saved experiment may not suit the edited kernel, as after a change of parameters.
  if (!after) edited.experiment = m_setup.experiment();
  return edited;
}

std::string Baselines::nameOf(const experiment::Plan& plan) const {
  if (m_choice->origin == Origin::Saved) return "the saved source";
  std::vector<std::string> values;
  for (const auto& [name, formula] : m_choice->experiment.baselineParams)
    values.push_back(name + " = " + experiment::formatScalar(plan.parameters.at(name)));
  const experiment::LaunchPlan& launch = *plan.findLaunch(plan.mainLaunch);
  return fmt::format("the baseline ({})", values.empty() ? launchAsCode(launch.kernel, launch.config()) + " as written"
                                                         : joined(values, ", "));
}

std::optional<Baseline> Baselines::of(const Candidate& candidate, Executor& executor, const Control& control) {
  const Variant& subject = candidate.toRun();
  if (std::ranges::none_of(subject.plan.buffers, &experiment::Expect::isBaseline, &experiment::BufferPlan::expect))
    return std::nullopt;
  {
    const std::lock_guard lock(m_choosing);
    if (!m_choice) m_choice = choose(executor, control);
  }
  Baseline baseline{variantOf(*m_choice, subject.plan, candidate.size())};
  const experiment::Plan& plan = baseline.variant.plan;
  const std::optional<experiment::Plan> full =
      candidate.smaller ? std::optional(variantOf(*m_choice, candidate.full.plan, experiment::ProblemSize::Full).plan)
                        : std::nullopt;
  baseline.name = nameOf(full ? *full : plan);
  baseline.key = "baseline";
  for (const auto& [name, value] : plan.parameters)
    baseline.key += fmt::format(" {}={}", name, experiment::formatScalar(value));
  baseline.isTheCandidate = sameWork(baseline.variant, subject);
  const auto leavesWorkUndone = [&](const experiment::Experiment& experiment, const experiment::Plan& itsPlan) {
    return hasKind(experiment::hostFindings(itsPlan, m_setup.device), FindingKind::CopySize) ||
           !experiment::gridsRoundedDown(experiment, itsPlan, subject.program.value(), m_setup.device).empty();
  };
  // One that has the same fault must still do no less than the baseline.
  baseline.isMended =
      leavesWorkUndone(m_choice->experiment, plan) && !leavesWorkUndone(*candidate.experiment, subject.plan);
  if (baseline.isMended) {
    baseline.flaw = "it has a short grid or upload";
    noteFlaw(baseline.flaw);
  }
  const std::lock_guard lock(m_mutex);
  if (const auto known = m_flaws.find(baseline.key); known != m_flaws.end()) baseline.flaw = known->second;
  return baseline;
}

std::optional<experiment::Plan> Baselines::planAsWritten(const experiment::Plan& subject,
                                                         experiment::ProblemSize size) {
  try {
    return experiment::resolveBaseline(asWritten(), subject, m_setup.device, size);
  } catch (const InputError&) {
    return std::nullopt;  // the edits may be what makes it usable
  }
}

std::vector<int> Baselines::launchesUnderTest(const Candidate& candidate) {
  constexpr size_t mostTested = 4;
  const experiment::Plan& plan = candidate.toRun().plan;
  const std::optional<experiment::Plan> written =
      plan.launches.size() > 1 ? planAsWritten(plan, candidate.size()) : std::nullopt;
  std::vector<int> tested;
  for (auto launch = plan.launches.rbegin(); written && launch != plan.launches.rend() && tested.size() < mostTested;
       ++launch) {
    // A warm-up that changes along with its launch owes nothing.
    const auto isItsWarmUp = [&](int later) { return isSameCall(*launch, *plan.findLaunch(later)); };
    if (differs(*launch, *written) && std::ranges::none_of(tested, isItsWarmUp)) tested.push_back(launch->index);
  }
  if (std::ranges::count(tested, plan.mainLaunch) == 0) tested.push_back(plan.mainLaunch);
  return tested;
}

bool Baselines::pinsAGrid(const Candidate& candidate) {
  if (!candidate.smaller) return false;
  const std::optional<experiment::Plan> full = planAsWritten(candidate.full.plan, experiment::ProblemSize::Full);
  const std::optional<experiment::Plan> smaller =
      planAsWritten(candidate.smaller->plan, experiment::ProblemSize::Simulator);
  if (!full || !smaller) return false;
  return std::ranges::any_of(candidate.full.plan.launches, [&](const experiment::LaunchPlan& launch) {
    const experiment::LaunchPlan* large = full->findLaunch(launch.index);
    const experiment::LaunchPlan* small = smaller->findLaunch(launch.index);
    if (experiment::readsGridSize(candidate.full.program.value(), launch.kernel)) return false;
    const experiment::Axes& grid = candidate.experiment->launches[launch.index].grid;
    for (size_t axis = 0; large != nullptr && small != nullptr && axis < 3; ++axis)
      if (grid[axis].names().empty() && large->config().grid[axis] != small->config().grid[axis]) return true;
    return false;
  });
}

std::string Baselines::simulatedFlaw(const Baseline& baseline, Executor& executor, const Control& control) {
  const std::lock_guard lock(m_simulating);
  if (const auto known = m_simulated.find(baseline.key); known != m_simulated.end()) return known->second;
  Findings errors = errorsIn(baseline.variant, SpotEffort::Brief, executor, control);
  std::erase_if(errors, [](const Finding& finding) { return isHalt(finding.kind); });
  return m_simulated[baseline.key] = flawOfBaseline(errors);
}

void Baselines::condemn(const Baseline& baseline, const std::string& flaw) {
  noteFlaw(flaw);
  const std::lock_guard lock(m_mutex);
  m_flaws.try_emplace(baseline.key, flaw);
}

void Baselines::noteFlaw(const std::string& flaw) {
  const std::lock_guard lock(m_mutex);
  if (m_firstFlaw.empty()) m_firstFlaw = flaw;
}

std::string Baselines::firstFlaw() const {
  const std::lock_guard lock(m_mutex);
  return m_firstFlaw;
}

void Baselines::explain(const Baseline& baseline, const experiment::Plan& plan, Findings& findings) const {
  if (baseline.isMended)
    findings.push_back({FindingKind::Baseline, Severity::Advice,
                        "As written, the experiment has a short grid or upload, so this was not compared with it."});
  if (m_choice->origin == Origin::EditedAsSavedIsFaulty)
    findings.push_back({FindingKind::Baseline, Severity::Advice,
                        "The saved source does not run cleanly, so the edit was not compared with it."});
  if (m_choice->origin != Origin::Saved) return;
  for (Finding& finding : findings)
    if (finding.kind == FindingKind::Mismatch && plan.findBuffer(finding.buffer)->expect.isBaseline())
      finding.message += " If the change is meant, Save makes it the baseline.";
}

std::string flawOfBaseline(const Findings& findings) {
  const auto error = std::ranges::find_if(findings, &Finding::isError);
  if (error == findings.end())
    return hasKind(findings, FindingKind::ShortGrid) ? "its grid is too small for the data" : "";
  return fmt::format("the simulator finds an error in it ({}{})", nameOf(error->kind),
                     error->line ? fmt::format(", line {}", *error->line) : "");
}

}  // namespace launchlab::engine
