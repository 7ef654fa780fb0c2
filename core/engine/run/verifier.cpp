#include "core/engine/run/verifier.h"

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <utility>

#include "core/experiment/data/magnitude.h"

namespace launchlab::engine {
namespace {

/// What is shown of the outputs is shared among them, so that many small ones cost no more than their data.
constexpr size_t samplesInAll = 8 * experiment::Comparison::mostSamples;

std::string sourceOfTruth(const experiment::Expect& expect) {
  if (expect.kind == experiment::Expect::Kind::Reference) return "the CPU reference";
  if (expect.kind == experiment::Expect::Kind::Values) return "the expected values";
  return expect.kind == experiment::Expect::Kind::File ? std::filesystem::path(expect.source).filename().string()
                                                       : "the baseline";
}

experiment::Tolerance toleranceOf(const experiment::BufferPlan& buffer, const experiment::Expected& expected) {
  const experiment::Expect& expect = buffer.expect;
  if (!expect.atolFollowsData) return {expect.rtol, expect.atol};
  experiment::Tolerance tolerance{expect.rtol};
  for (size_t field = 0; field < buffer.type.fields.size(); ++field)
    tolerance.absoluteByField.push_back(
        std::max(expect.rtol * experiment::typicalMagnitude(expected, field), expected.noise));
  tolerance.absolute = std::ranges::min(tolerance.absoluteByField);
  return tolerance;
}

/// Elements that the baseline leaves alone too are no failure. When there are no others, they stay in the map.
void excuseUnwritten(experiment::Comparison& comparison, const experiment::Expected& expected) {
  if (comparison.unwritten == 0 || expected.checked.empty()) return;
  const size_t elements = expected.values.size();
  const size_t numbers = expected.checked.size() / elements;
  const auto isExcused = [&](size_t i) { return std::memchr(&expected.checked[i * numbers], 0, numbers) != nullptr; };
  experiment::BitSet owed = experiment::BitSet::ofSize(elements);
  experiment::BitSet unchecked = comparison.map.unchecked.empty() ? owed : comparison.map.unchecked;
  uint64_t count = 0;
  std::pair<uint64_t, uint64_t> ends;
  for (size_t i = comparison.firstUnwritten; i <= comparison.lastUnwritten; ++i) {
    if (!comparison.map.unwritten.has(i)) continue;
    (isExcused(i) ? unchecked : owed).set(i);
    if (!isExcused(i)) ends = {count++ == 0 ? i : ends.first, i};
  }
  comparison.unchecked += std::exchange(comparison.unwritten, count) - count;
  if (count == 0) return;
  std::tie(comparison.firstUnwritten, comparison.lastUnwritten) = ends;
  comparison.map.unwritten = std::move(owed);
  comparison.map.unchecked = std::move(unchecked);
  for (std::vector<experiment::ComparedElement>* shown : {&comparison.worst, &comparison.samples})
    std::erase_if(*shown, [&](const experiment::ComparedElement& element) {
      return comparison.map.unchecked.has(element.index);
    });
}

}  // namespace

std::vector<OutputReport> Verifier::verifyFirstPass(Transfer* download) {
  if (auto passed = passOnDevice()) return std::move(*passed);
  const Arrays first = downloadAll(download);
  const bool ambiguous = std::any_of(first.begin(), first.end(), [&](const auto& output) {
    return m_run.isPoisoned(output.first) && experiment::containsNarrowPoison(output.second);
  });
  if (!ambiguous) return compareAll(first, {});
  m_run.launchAgain(true);
  m_report({"Verifying"});  // or the rest would count towards the kernels' timeout
  return compareAll(first, downloadAll());
}

std::vector<OutputReport> Verifier::verifyRepeat() {
  if (auto passed = passOnDevice()) return std::move(*passed);
  return compareAll(downloadAll(), {});
}

Verifier::Arrays Verifier::downloadAll(Transfer* tally) {
  Arrays outputs;
  for (const auto& [name, expected] : m_expected) outputs[name] = m_run.download(*m_plan.findBuffer(name), tally);
  return outputs;
}

OutputReport Verifier::reportOn(const experiment::BufferPlan& buffer) const {
  const experiment::Expected& expected = *m_expected.at(buffer.name);
  return {.buffer = buffer.name,
          .type = buffer.type,
          .shape = buffer.shape,
          .tolerance = toleranceOf(buffer, expected),
          .against = sourceOfTruth(buffer.expect),
          .subset = expected.subset,
          .isIndependent = buffer.expect.isIndependent(),
          .unsetInputs = expected.unsetInputs,
          .isMostlyNoise = expected.noise > 0 && expected.noise > experiment::typicalMagnitude(expected, 0) / 10};
}

std::vector<OutputReport> Verifier::compareAll(const Arrays& outputs, const Arrays& secondRun) const {
  std::vector<OutputReport> reports;
  for (const experiment::BufferPlan& buffer : m_plan.buffers) {
    if (!m_expected.contains(buffer.name)) continue;
    OutputReport& report = reports.emplace_back(reportOn(buffer));
    const experiment::Poisoning poisoning{m_run.isPoisoned(buffer.name),
                                          secondRun.empty() ? nullptr : &secondRun.at(buffer.name)};
    const experiment::Expected& expected = *m_expected.at(buffer.name);
    report.comparison = experiment::compare(
        outputs.at(buffer.name), expected, report.tolerance, poisoning,
        std::clamp<size_t>(samplesInAll / m_expected.size(), 2, experiment::Comparison::mostSamples));
    if (buffer.expect.mayStayUnwritten) excuseUnwritten(report.comparison, expected);
  }
  return reports;
}

std::optional<std::vector<OutputReport>> Verifier::passOnDevice() {
  std::vector<OutputReport> reports;
  for (const experiment::BufferPlan& buffer : m_plan.buffers) {
    if (!m_expected.contains(buffer.name)) continue;
    OutputReport& report = reports.emplace_back(reportOn(buffer));
    const std::optional<uint64_t> right = m_run.countIfAllPass(buffer, m_expected.at(buffer.name), report.tolerance);
    if (!right) return std::nullopt;
    experiment::Comparison& comparison = report.comparison;
    comparison.right = *right;
    comparison.unchecked = experiment::elementCount(buffer.shape) - *right;
  }
  return reports;
}

bool mayVerifyTwice(const experiment::Plan& plan, const StagedRun& run) {
  const auto isNarrow = [](const experiment::Field& field) { return sizeOf(field.type) < sizeof(uint32_t); };
  return std::ranges::any_of(plan.buffers, [&](const experiment::BufferPlan& buffer) {
    return buffer.expect.kind != experiment::Expect::Kind::Nothing && run.isPoisoned(buffer.name) &&
           std::ranges::any_of(buffer.type.fields, isNarrow);
  });
}

bool allPassed(const std::vector<OutputReport>& outputs) {
  return std::ranges::all_of(outputs, [](const OutputReport& output) { return output.comparison.passed(); });
}

}  // namespace launchlab::engine
