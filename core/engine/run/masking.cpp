#include "core/engine/run/masking.h"

#include <algorithm>

#include "core/experiment/data/magnitude.h"

namespace launchlab::engine {
namespace {

class Unmasker {
 public:
  Unmasker(const experiment::Plan& plan, const cuda::Program& program, StagedRun& run, const ExpectedOutputs& expected,
           const ProgressSink& report)
      : m_plan(plan), m_use(plan, program), m_run(run), m_expected(expected), m_report(report) {}

  /// Where a twin's configuration gives the outputs in this launch's place, its own must too.
  std::vector<OutputReport> maskedByTwins(const experiment::LaunchPlan& launch) {
    const std::optional<Isolation> asTwin = withoutTwins(m_plan, m_use, launch);
    if (!asTwin) return {};
    Isolation asItself = *asTwin;
    asItself.configuredAs.reset();
    std::vector<OutputReport> alone = make(asItself, m_expected);
    if (allPassed(alone)) return {};
    const std::vector<OutputReport> control = make(*asTwin, m_expected);
    std::erase_if(alone, [&](const OutputReport& output) {
      const auto same = std::ranges::find(control, output.buffer, &OutputReport::buffer);
      return output.comparison.passed() || same == control.end() || !same->comparison.passed();
    });
    return alone;
  }

  /// Where other kernels give the whole output without it, and it sets out to give the same, it must finish the job.
  std::optional<OutputReport> maskedByRivals(const experiment::LaunchPlan& launch,
                                             const experiment::BufferPlan& buffer) {
    const std::optional<Isolation> pass = withoutRivals(m_plan, m_use, launch, buffer);
    if (!pass) return std::nullopt;
    const ExpectedOutputs expected{*m_expected.find(buffer.name)};
    Isolation others{launch.index};
    for (const experiment::LaunchPlan& later : m_plan.launches)
      if (later.index >= launch.index) others.skipped.insert(later.index);
    if (!allPassed(make(others, expected))) return std::nullopt;

    const std::vector<OutputReport> alone = make(*pass, expected);
    if (allPassed(alone)) return std::nullopt;
    const experiment::Comparison& after = alone[0].comparison;
    const bool overwrites = !pass->cleared.empty();
    if (overwrites && after.right == 0)
      return experiment::isConstant(*expected.begin()->second) ? std::nullopt : std::optional(alone[0]);
    // One that leaves the start alone has a part of its own, such as a stencil's interior.
    if (after.map.at(0) > experiment::ElementState::Right) return std::nullopt;
    if (overwrites) return alone[0];
    Isolation nobody = *pass;
    nobody.skipped.insert(launch.index);
    const std::vector<OutputReport> before = make(nobody, expected);
    return !before.empty() && after.right > before[0].comparison.right ? std::optional(alone[0]) : std::nullopt;
  }

 private:
  /// Empty when the simulator runs out of time.
  std::vector<OutputReport> make(const Isolation& pass, const ExpectedOutputs& expected) {
    if (m_run.isCutShort()) return {};
    m_run.setIsolation(pass);
    m_run.launchAgain();
    m_report({"Verifying"});
    std::vector<OutputReport> reports = Verifier(m_plan, m_run, expected, m_report).verifyFirstPass();
    for (OutputReport& report : reports) report.launchAlone = pass.launch;
    return m_run.isCutShort() ? std::vector<OutputReport>{} : reports;
  }

  const experiment::Plan& m_plan;
  BufferUse m_use;
  StagedRun& m_run;
  const ExpectedOutputs& m_expected;
  const ProgressSink& m_report;
};

}  // namespace

std::vector<OutputReport> findMaskedOutputs(const Job& job, const cuda::Program& program, StagedRun& run,
                                            const ExpectedOutputs& expected, const ProgressSink& report) {
  const experiment::Plan& plan = job.subject.plan;
  Unmasker unmasker(plan, program, run, expected, report);
  for (const int index : job.launchesUnderTest) {
    const experiment::LaunchPlan* launch = plan.findLaunch(index);
    if (launch == nullptr) continue;
    std::vector<OutputReport> masked = unmasker.maskedByTwins(*launch);
    if (!masked.empty()) return masked;
    for (const std::string& name : launch->buffers()) {
      const experiment::BufferPlan& buffer = *plan.findBuffer(name);
      if (!expected.contains(name) || (!job.baseline && !buffer.expect.isIndependent())) continue;
      if (std::optional<OutputReport> output = unmasker.maskedByRivals(*launch, buffer)) return {std::move(*output)};
    }
  }
  return {};
}

}  // namespace launchlab::engine
