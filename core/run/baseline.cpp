#include "core/run/baseline.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/launch/check.h"
#include "core/run/dispatch.h"

namespace launchlab {
namespace {

constexpr double patienceSeconds = 10;
constexpr double glanceSeconds = 2;

bool expectsBaseline(const BufferPlan& buffer) { return buffer.expect.kind == Expect::Kind::Baseline; }

std::string withoutLineNumbers(std::string_view ptx) {
  std::string kept;
  for (const std::string_view line : split(ptx, '\n')) {
    const std::string_view text = trimmed(line);
    if (!text.starts_with(".loc\t") && !text.starts_with(".loc ") && !text.starts_with(".file")) kept += text;
  }
  return kept;
}

/// Tries baselines on the simulator, at its size.
class Audition {
 public:
  Audition(const Setup& setup, Executor& executor, const Control& control)
      : m_setup(setup), m_device(setup.device), m_executor(executor), m_control(control) {
    m_device.ordinal = -1;
  }

  [[nodiscard]] bool launches(const Baseline& baseline) const { return tryOut(baseline, {}).status == Status::Ok; }

  [[nodiscard]] bool runsCleanly(const Baseline& baseline) const {
    const Result result = tryOut(baseline, patienceSeconds);
    return result.status != Status::Invalid && !hasError(result.findings);
  }

  [[nodiscard]] bool compileAlike(const Baseline& a, const Baseline& b) const {
    try {
      const std::optional<Variant> first = variantOf(a);
      const std::optional<Variant> second = variantOf(b);
      if (!first || !second) return false;
      const std::string ptx = m_executor.compile(first->request, m_control).ptx;
      return !ptx.empty() &&
             withoutLineNumbers(ptx) == withoutLineNumbers(m_executor.compile(second->request, m_control).ptx);
    } catch (const InputError&) {
      return false;
    } catch (const UnsupportedError&) {
      return false;
    }
  }

  /// Checks it, and with `seconds` also runs it for at most that long.
  [[nodiscard]] Result tryOut(const Baseline& baseline, std::optional<double> seconds) const {
    try {
      const std::optional<Variant> variant = variantOf(baseline);
      if (!variant) return {.status = Status::Ok};
      const Program program = m_executor.compile(variant->request, m_control);
      if (!program.failure.empty()) return {.status = Status::Invalid};
      Result result = predictedResult(checkPlan(variant->plan, &program, m_device, m_setup.runtime), m_device);
      if (result.status != Status::Ok || !seconds) return result;
      Job job{.identity = m_setup.file.path, .device = m_device, .subject = *variant};
      job.options.partial = true;
      job.options.timed = false;
      job.options.timeoutSeconds = *seconds;
      DataFiles known;
      attachDataFiles(job, known);
      dispatch(std::move(job), result, m_executor, m_control);
      return result;
    } catch (const InputError&) {
      return {.status = Status::Invalid};
    } catch (const UnsupportedError&) {
      return {.status = Status::Ok};  // what cannot be simulated is not known to be faulty
    }
  }

 private:
  [[nodiscard]] std::optional<Variant> variantOf(const Baseline& baseline) const {
    const Variant subject{.plan = resolve(m_setup.experiment(), m_device, ProblemSize::Simulator)};
    return baselineFor(subject, baseline, m_device, ProblemSize::Simulator);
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
  if (saved) {
    Baseline before{asWritten, *saved, Baseline::Source::Saved};
    if (audition.compileAlike(before, baseline)) return baseline;
    if (audition.runsCleanly(before)) return before;
  }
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

std::string flawOfBaseline(const Findings& findings) {
  const auto error = std::ranges::find_if(findings, &Finding::isError);
  if (error == findings.end()) return hasKind(findings, "short-grid") ? "its grid is too small for the data" : "";
  return fmt::format("the simulator finds an error in it ({}{})", error->kind,
                     error->line ? fmt::format(", line {}", *error->line) : "");
}

std::string simulatedFlaw(const Baseline& baseline, const Setup& setup, Executor& executor, const Control& control) {
  Findings findings = Audition(setup, executor, control).tryOut(baseline, glanceSeconds).findings;
  // A slow kernel is not a faulty one, and only what a thread did is beyond the GPU's own judgement.
  std::erase_if(findings, [](const Finding& finding) { return finding.kind == "timeout" || !finding.thread; });
  return flawOfBaseline(findings);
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
