#include "core/run/baseline.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/launch/check.h"
#include "core/run/dispatch.h"

namespace launchlab {
namespace {

constexpr double patienceSeconds = 10;

bool expectsBaseline(const BufferPlan& buffer) { return buffer.expect.kind == Expect::Kind::Baseline; }

/// Tries baselines on the simulator, at its size.
class Audition {
 public:
  Audition(const Setup& setup, Executor& executor, const Control& control)
      : m_setup(setup), m_device(setup.device), m_executor(executor), m_control(control) {
    m_device.ordinal = -1;
  }

  [[nodiscard]] bool launches(const Baseline& baseline) const { return passes(baseline, false); }
  [[nodiscard]] bool runsCleanly(const Baseline& baseline) const { return passes(baseline, true); }

 private:
  [[nodiscard]] bool passes(const Baseline& baseline, bool runs) const {
    try {
      const Variant subject{.plan = resolve(m_setup.experiment(), m_device, ProblemSize::Simulator)};
      const std::optional<Variant> variant = baselineFor(subject, baseline, m_device, ProblemSize::Simulator);
      if (!variant) return true;
      const Program program = m_executor.compile(variant->request, m_control);
      if (!program.failure.empty()) return false;
      Result result = predictedResult(checkPlan(variant->plan, &program, m_device, m_setup.runtime), m_device);
      if (result.status != Status::Ok || !runs) return result.status == Status::Ok;
      Job job{.identity = m_setup.file.path, .device = m_device, .subject = *variant};
      job.options.partial = true;
      job.options.timed = false;
      job.options.timeoutSeconds = patienceSeconds;
      DataFiles known;
      attachDataFiles(job, known);
      dispatch(std::move(job), result, m_executor, m_control);
      return !hasError(result.findings);
    } catch (const InputError&) {
      return false;
    } catch (const UnsupportedError&) {
      return true;  // what cannot be simulated is not known to be faulty
    }
  }

  const Setup& m_setup;
  Device m_device;
  Executor& m_executor;
  const Control& m_control;
};

std::optional<Sources> savedSources(const Experiment& asWritten) {
  try {
    return loadSources(asWritten);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

}  // namespace

Baseline chooseBaseline(const Setup& setup, const Experiment& asWritten, const Sources& current, Executor& executor,
                        const Control& control) {
  Baseline baseline{asWritten, current};
  if (setup.unsaved.empty()) return baseline;
  const std::optional<Sources> saved = savedSources(asWritten);
  if (saved == current) return baseline;
  const Audition audition(setup, executor, control);
  if (saved)
    if (Baseline before{asWritten, *saved, Baseline::Source::Saved}; audition.runsCleanly(before)) return before;
  baseline.source = Baseline::Source::EditedAsSavedIsFaulty;
  // The saved experiment may not suit the edited kernel, as after a change of parameters.
  if (!audition.launches(baseline)) baseline.experiment = setup.experiment();
  return baseline;
}

std::optional<Variant> baselineFor(const Variant& subject, const Baseline& baseline, const Device& device,
                                   ProblemSize size) {
  if (std::none_of(subject.plan.buffers.begin(), subject.plan.buffers.end(), expectsBaseline)) return std::nullopt;
  Variant variant{.plan = resolveBaseline(baseline.experiment, subject.plan, device, size)};
  variant.request = compileRequest(baseline.experiment, variant.plan, baseline.sources, device.architecture);
  return variant;
}

void explainBaseline(const Baseline& baseline, const Plan& plan, Findings& findings) {
  if (baseline.source == Baseline::Source::EditedAsSavedIsFaulty)
    findings.push_back(
        {"baseline", Severity::Advice, "The saved source does not run cleanly, so the edit was not compared with it."});
  if (baseline.source != Baseline::Source::Saved) return;
  for (Finding& finding : findings)
    for (const BufferPlan& buffer : plan.buffers)
      if (finding.kind == "mismatch" && finding.buffer == buffer.name && expectsBaseline(buffer))
        finding.message += " The baseline is the saved source. If the change is meant, Save makes it the baseline.";
}

}  // namespace launchlab
