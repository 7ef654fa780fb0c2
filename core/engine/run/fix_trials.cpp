#include "core/engine/run/fix_trials.h"

#include <fmt/core.h>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/engine/run/coverage_probe.h"
#include "core/engine/run/guess_review.h"
#include "core/engine/run/short_grid.h"
#include "core/experiment/check/grid_coverage.h"
#include "core/experiment/edit.h"

namespace launchlab::engine {
namespace {

/// Each costs a simulation, and the first findings are the ones that are acted on.
constexpr int mostFindingsTried = 3;

/// What the kernel is told about the amount of work: its whole numbers, and their products.
std::set<uint64_t> sizesGivenTo(const experiment::LaunchPlan& launch) {
  std::vector<uint64_t> numbers;
  const auto add = [&](const experiment::Argument& argument) {
    const auto* number = std::get_if<int64_t>(&argument.value);
    if (argument.kind == experiment::Argument::Kind::Value && number != nullptr && *number > 1)
      numbers.push_back(*number);
  };
  for (const experiment::Argument& argument : launch.steps.front().arguments) {
    add(argument);
    std::ranges::for_each(argument.fields, add);
  }
  // One number may be every side of a square or a cube.
  const size_t axes = std::max(axesUsed(launch.config().grid), axesUsed(launch.config().block));
  std::set<uint64_t> sizes{1};
  for (const uint64_t number : numbers)
    for (size_t power = 0; power < axes && sizes.size() < 4096; ++power)
      for (const uint64_t size : std::set(sizes)) sizes.insert(saturatingMultiply(size, number));
  return sizes;
}

/// The size that a launch falls short of; nothing when it has a thread for each of what it is given, as with spare
/// room.
std::optional<uint64_t> sizeBeyond(const experiment::LaunchPlan& launch, uint64_t threads, uint64_t elements) {
  const std::set<uint64_t> sizes = sizesGivenTo(launch);
  if (sizes.contains(elements) && !sizes.contains(threads)) return elements;
  const auto size = sizes.lower_bound(threads);
  return size != sizes.end() && *size != threads && *size <= elements ? std::optional(*size) : std::nullopt;
}

bool isOneDimensional(const LaunchConfig& config) {
  return axesUsed(config.grid) == 1 && axesUsed(config.block) == 1 && config.block[0] != 0;
}

const OutputReport* outputNamed(const Result& result, const std::string& buffer) {
  const auto found = std::ranges::find(result.execution.outputs, buffer, &OutputReport::buffer);
  return found != result.execution.outputs.end() ? &*found : nullptr;
}

void blameTheGrid(Finding& unwritten, Result& result) {
  unwritten.severity = Severity::Error;
  unwritten.message.erase(unwritten.message.find(" That may be meant"));
  experiment::Comparison& counts =
      std::ranges::find(result.execution.outputs, unwritten.buffer, &OutputReport::buffer)->comparison;
  counts.unwritten = counts.map.unwritten.count();
  counts.unchecked -= counts.unwritten;
  result.status = std::min(result.status, Status::WrongResult);
  result.gridFallsShort = true;
}

/// More blocks along an axis repeat the same work unless the kernel asks which block it is in.
bool addsIdleBlocks(const Fix& fix, const experiment::LaunchPlan& launch, const cuda::Program& program) {
  for (size_t axis = 0; fix.launch && axis < 3; ++axis)
    if (fix.launch->grid[axis] > std::max<uint64_t>(launch.config().grid[axis], 1) &&
        experiment::readsRegister(program, launch.kernel, "%tid") &&
        !experiment::readsRegister(program, launch.kernel, fmt::format("%ctaid.{}", axisNames[axis])))
      return true;
  return false;
}

void dropIdleBlocks(Finding& finding, const Variant& variant) {
  const experiment::LaunchPlan* launch = variant.plan.findLaunch(finding.launch.value_or(-1));
  const auto isIdle = [&](const Fix& fix) { return addsIdleBlocks(fix, *launch, variant.program.value()); };
  if (launch != nullptr && std::erase_if(finding.fixes, isIdle) != 0)
    finding.message += " More blocks would repeat the same work, because the kernel's index lacks blockIdx.";
}

/// For a kernel that works in a single block.
Fix coveringBlock(const experiment::LaunchPlan& launch, uint64_t elements) {
  LaunchConfig config = launch.config();
  config.block[0] = elements;
  return {.label = fmt::format("Use a block of {}", withCommas(elements)),
          .code = launchAsCode(launch.kernel, config) + "(...);",
          .edits = {experiment::launchEdit(launch.index, "block", std::to_string(elements))},
          .launch = config};
}

}  // namespace

bool FixTrials::mayLeaveWorkUndone(const Result& result) const {
  const experiment::Plan& plan = m_candidate.toRun().plan;
  if (result.origin == Origin::Prediction || result.status != Status::Ok || result.isKnownRight() ||
      hasKind(result.findings, FindingKind::ShortGrid))
    return false;
  // Poison shows by itself that an output was written whole, unless another launch did that.
  const auto isPoisoned = [&](const OutputReport& output) {
    return !plan.findBuffer(output.buffer)->init.hasContents();
  };
  return plan.launches.size() > 1 || hasKind(result.findings, FindingKind::UnwrittenOutput) ||
         std::ranges::count_if(result.execution.outputs, isPoisoned) == 0;
}

void FixTrials::reviewCoverage(Result& result) {
  const std::optional<ShortGrid> found =
      probeCoverage(m_pipeline, m_candidate, m_options.timeoutSeconds, m_executor, m_control);
  if (!found) return;
  const experiment::Plan& plan = m_candidate.toRun().plan;
  const experiment::LaunchPlan& launch = *plan.findLaunch(found->launch);
  const std::string evidence = fmt::format(
      "The grid of {} is too small: with {} blocks in place of {} it does more work on '{}', stays in bounds, and "
      "needs no more.",
      launch.kernel, formatDim(found->coveringGrid), formatDim(launch.config().grid), found->buffer);
  std::vector<Fix> fixes;
  if (isOneDimensional(launch.config()) && !hasKind(result.findings, FindingKind::GridRoundedDown))
    fixes = {coveringGrid(launch, found->size, found->buffer)};
  for (Finding& finding : result.findings) {
    if (finding.kind != FindingKind::UnwrittenOutput || finding.buffer != found->buffer) continue;
    blameTheGrid(finding, result);
    finding.message += " " + evidence;
    finding.fixes = fixes;
    return;
  }
  // Work in place may be meant to stop early. An output that only a warm-up fills is not.
  const bool isOutput = !plan.findBuffer(found->buffer)->init.hasContents() && plan.launches.size() > 1;
  if (!isOutput && hasKind(result.findings, FindingKind::GridRoundedDown)) return;
  result.findings.insert(std::ranges::find(result.findings, Severity::Advice, &Finding::severity),
                         {.kind = FindingKind::ShortGrid,
                          .severity = isOutput ? Severity::Error : Severity::Warning,
                          .message = evidence,
                          .fixes = fixes,
                          .launch = found->launch,
                          .buffer = found->buffer});
  if (!isOutput) return;
  result.status = Status::WrongResult;
  result.gridFallsShort = true;
}

void FixTrials::review(Result& result) {
  for (Finding& finding : result.findings)
    if (finding.severity != Severity::Advice) dropIdleBlocks(finding, m_candidate.full);
  int tried = 0;
  for (Finding& finding : result.findings) {
    const bool isOfCoverage = isOneOf(finding.kind, {FindingKind::UnwrittenOutput, FindingKind::ShortGrid});
    if (finding.severity == Severity::Advice || (finding.fixes.empty() && !isOfCoverage)) continue;
    if (++tried > mostFindingsTried) break;
    if (finding.kind == FindingKind::UnwrittenOutput)
      reviewUnwritten(finding, result);
    else if (finding.kind == FindingKind::ShortGrid)
      reviewShortGrid(finding);
    else
      dropOverrunningFixes(finding);
  }
  if (mayLeaveWorkUndone(result)) reviewCoverage(result);
  std::ranges::stable_partition(result.findings, [&](const Finding& finding) {
    return finding.isError() || (finding.kind == FindingKind::CopySize && result.status == Status::WrongResult);
  });
}

std::optional<Candidate> FixTrials::launchable(const Fix& fix, experiment::ProblemSize size) {
  try {
    Candidate fixed = m_pipeline.prepare(fix.edits, size);
    Pipeline::compile(fixed, m_executor, m_control);
    if (m_pipeline.predict(fixed).status != Status::Ok) return std::nullopt;
    if (!m_pipeline.whySmallerMisleads(fixed).empty()) fixed.smaller.reset();
    return fixed;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

std::optional<Finding> FixTrials::overrunIn(const Candidate& fixed) {
  try {
    for (Finding& finding : m_pipeline.spotCheck(fixed, SpotEffort::Glance, m_executor, m_control).findings)
      if (finding.kind == FindingKind::OutOfBounds && !guessBehind(finding, *fixed.experiment))
        return std::move(finding);
  } catch (const InputError&) {
    return std::nullopt;  // a launch can be checked before its data files exist
  }
  return std::nullopt;
}

void FixTrials::dropOverrunningFixes(Finding& finding) {
  std::string withheld;
  // Whether a size divides evenly is a matter of the full one.
  const bool roundsUp = isOneOf(finding.kind, {FindingKind::GridRoundedDown, FindingKind::ZeroDim});
  std::erase_if(finding.fixes, [&](const Fix& fix) {
    const std::optional<Candidate> fixed =
        launchable(fix, roundsUp ? experiment::ProblemSize::Full : experiment::ProblemSize::Simulator);
    const std::optional<Finding> overrun = fixed ? overrunIn(*fixed) : std::nullopt;
    if (overrun && withheld.empty())
      withheld = fmt::format(" \"{}\" is no fix by itself: the kernel then goes out of bounds{}.", fix.label,
                             overrun->line ? fmt::format(" on line {}", *overrun->line) : "");
    return overrun.has_value();
  });
  if (finding.fixes.empty()) finding.message += withheld;
}

/// As a formula, so that it holds at any size and for any block.
Fix FixTrials::coveringGrid(const experiment::LaunchPlan& launch, uint64_t elements, const std::string& buffer) const {
  const experiment::Experiment& experiment = *m_candidate.experiment;
  std::vector<std::string> factors;
  for (const experiment::BufferSpec& spec : experiment.buffers)
    if (spec.fixed.name == buffer)
      for (const experiment::Formula& extent : spec.shape) factors.push_back("(" + extent.text() + ")");
  const std::vector<experiment::Argument>& arguments = launch.steps.front().arguments;
  for (size_t i = 0; i < arguments.size(); ++i)
    if (arguments[i].kind == experiment::Argument::Kind::Value && experiment::numberOf(arguments[i].value) == elements)
      factors = {experiment.launches[launch.index].arguments[i].value.text()};
  const std::string grid = fmt::format("ceil_div({}, block.x)", joined(factors, " * "));
  Fix fix{.edits = {experiment::launchEdit(launch.index, "grid", experiment::tomlString(grid))}};
  const experiment::Plan full = m_pipeline.prepare(fix.edits, experiment::ProblemSize::Full).full.plan;
  if (const experiment::LaunchPlan* fixed = full.findLaunch(launch.index)) fix.launch = fixed->config();
  const LaunchConfig& config = fix.launch ? *fix.launch : launch.config();
  fix.label = fmt::format("Use a grid of {}", withCommas(config.grid[0]));
  fix.code = launchAsCode(launch.kernel, config) + "(...);";
  return fix;
}

FixTrials::Outcome FixTrials::tryOut(const Fix& fix, const std::function<bool(const Result&)>& stillFails) {
  const std::optional<Candidate> fixed = launchable(fix, m_candidate.size());
  if (!fixed || overrunIn(*fixed)) return Outcome::Overruns;
  Result result = m_pipeline.predict(*fixed);
  const RunOptions options{.timed = false, .checks = false, .timeoutSeconds = m_options.timeoutSeconds};
  m_pipeline.execute(*fixed, m_pipeline.setup().device, options, result, m_executor, m_control);
  if (result.status < Status::WrongResult) return Outcome::Overruns;
  return stillFails(result) ? Outcome::ChangesNothing : Outcome::Helps;
}

void FixTrials::reviewShortGrid(Finding& finding) {
  const Fix fix =
      coveringGrid(*m_candidate.toRun().plan.findLaunch(finding.launch.value()), finding.limit.value(), finding.buffer);
  if (const std::optional<Candidate> fixed = launchable(fix, m_candidate.size()); fixed && !overrunIn(*fixed))
    finding.fixes = {fix};
}

void FixTrials::reviewUnwritten(Finding& finding, Result& result) {
  const OutputReport* output = outputNamed(result, finding.buffer);
  const experiment::LaunchPlan* launch =
      output != nullptr ? launchWithAThreadForEachWritten(*output, m_candidate.toRun().plan) : nullptr;
  if (launch == nullptr || output->comparison.firstUnwritten == 0) return;
  const uint64_t elements = experiment::elementCount(output->shape);
  const uint64_t unwritten = output->comparison.map.unwritten.count();
  const uint64_t threads = elements - unwritten;
  const std::optional<uint64_t> size = finding.isError() ? elements : sizeBeyond(*launch, threads, elements);
  if (!size) return;

  if (isOneDimensional(launch->config())) {
    if (output->comparison.firstUnwritten != threads) return;
    const bool hasBlocks = experiment::readsRegister(m_candidate.toRun().program.value(), launch->kernel, "%ctaid");
    const Fix fix = hasBlocks ? coveringGrid(*launch, *size, finding.buffer) : coveringBlock(*launch, *size);
    const Outcome outcome = tryOut(fix, [&](const Result& fixed) {
      const OutputReport* after = outputNamed(fixed, finding.buffer);
      const uint64_t written = after != nullptr ? elements - after->comparison.map.unwritten.count() : elements;
      // A number that the kernel writes beyond is no size.
      return written <= threads || written > *size;
    });
    // A grid that was rounded down has a fix of its own.
    if (outcome == Outcome::Helps && !hasKind(result.findings, FindingKind::GridRoundedDown)) finding.fixes = {fix};
    // Folding an array in half is meant to stop there.
    if (outcome == Outcome::ChangesNothing || (outcome == Outcome::Overruns && threads == *size / 2)) return;
  }
  if (finding.isError()) return;
  blameTheGrid(finding, result);
  finding.message += asksIfGridIsTooSmall(*launch, *output);
}

}  // namespace launchlab::engine
