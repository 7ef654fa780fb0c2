#include "core/run/verifier.h"

#include <algorithm>
#include <filesystem>
#include <utility>

namespace launchlab {
namespace {

std::string sourceOfTruth(const Expect& expect) {
  if (expect.kind == Expect::Kind::Reference) return "the CPU reference";
  if (expect.kind == Expect::Kind::Values) return "the expected values";
  return expect.kind == Expect::Kind::Baseline ? "the baseline"
                                               : std::filesystem::path(expect.source).filename().string();
}

/// Elements that the baseline leaves alone too are no failure, unless the grid has one thread for each of the rest.
/// They stay in the map.
void excuseUnwritten(Comparison& comparison, const Array& output, const Expected& expected, const Plan& plan) {
  const uint64_t written = output.size() - comparison.unwritten;
  const auto coversOnlyThose = [&](const LaunchPlan& launch) {
    return saturatingMultiply(volume(launch.config().grid), volume(launch.config().block)) == written;
  };
  if (comparison.unwritten == 0 || expected.checked.empty() || std::ranges::any_of(plan.launches, coversOnlyThose))
    return;
  const size_t numbers = expected.checked.size() / output.size();
  for (size_t i = comparison.firstUnwritten; i <= comparison.lastUnwritten; ++i)
    if (comparison.map.unwritten.has(i) && std::memchr(&expected.checked[i * numbers], 0, numbers) == nullptr) return;
  comparison.unchecked += std::exchange(comparison.unwritten, 0);
}

}  // namespace

std::vector<OutputReport> Verifier::verifyFirstPass(Transfer& download) {
  if (auto passed = passOnDevice()) return std::move(*passed);
  const Arrays first = downloadAll(download);
  const bool ambiguous = std::any_of(first.begin(), first.end(), [&](const auto& output) {
    return m_run.isPoisoned(output.first) && containsNarrowPoison(output.second);
  });
  if (!ambiguous) return compareAll(first, {});
  m_run.restoreInputs();
  m_run.poisonOutputs(true);
  m_run.launchAll();
  m_report({"Verifying"});  // or the rest would count towards the kernels' timeout
  Transfer ignored;
  return compareAll(first, downloadAll(ignored));
}

std::vector<OutputReport> Verifier::verifyRepeat() {
  if (auto passed = passOnDevice()) return std::move(*passed);
  Transfer ignored;
  return compareAll(downloadAll(ignored), {});
}

Verifier::Arrays Verifier::downloadAll(Transfer& tally) {
  Arrays outputs;
  for (const auto& [name, expected] : m_expected) outputs[name] = m_run.download(*m_plan.findBuffer(name), tally);
  return outputs;
}

OutputReport Verifier::reportOn(const BufferPlan& buffer) const {
  return {buffer.name,
          buffer.type,
          buffer.shape,
          {buffer.expect.rtol, buffer.expect.atol},
          sourceOfTruth(buffer.expect),
          m_expected.at(buffer.name)->subset};
}

std::vector<OutputReport> Verifier::compareAll(const Arrays& outputs, const Arrays& secondRun) const {
  std::vector<OutputReport> reports;
  for (const BufferPlan& buffer : m_plan.buffers) {
    if (!m_expected.contains(buffer.name)) continue;
    OutputReport& report = reports.emplace_back(reportOn(buffer));
    const Poisoning poisoning{m_run.isPoisoned(buffer.name), secondRun.empty() ? nullptr : &secondRun.at(buffer.name)};
    report.comparison = compare(outputs.at(buffer.name), *m_expected.at(buffer.name), report.tolerance, poisoning);
    if (buffer.expect.mayStayUnwritten)
      excuseUnwritten(report.comparison, outputs.at(buffer.name), *m_expected.at(buffer.name), m_plan);
  }
  return reports;
}

std::optional<std::vector<OutputReport>> Verifier::passOnDevice() {
  std::vector<OutputReport> reports;
  for (const BufferPlan& buffer : m_plan.buffers) {
    if (!m_expected.contains(buffer.name)) continue;
    const std::optional<uint64_t> right = m_run.countIfAllPass(buffer, m_expected.at(buffer.name));
    if (!right) return std::nullopt;
    Comparison& comparison = reports.emplace_back(reportOn(buffer)).comparison;
    comparison.right = *right;
    comparison.unchecked = elementCount(buffer.shape) - *right;
  }
  return reports;
}

bool mayVerifyTwice(const Plan& plan, const StagedRun& run) {
  const auto isNarrow = [](const Field& field) { return sizeOf(field.type) < sizeof(uint32_t); };
  return std::ranges::any_of(plan.buffers, [&](const BufferPlan& buffer) {
    return buffer.expect.kind != Expect::Kind::Nothing && run.isPoisoned(buffer.name) &&
           std::ranges::any_of(buffer.type.fields, isNarrow);
  });
}

bool allPassed(const std::vector<OutputReport>& outputs) {
  return std::all_of(outputs.begin(), outputs.end(),
                     [](const OutputReport& output) { return output.comparison.passed(); });
}

}  // namespace launchlab
