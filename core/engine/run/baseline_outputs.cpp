#include "core/engine/run/baseline_outputs.h"

#include <fmt/core.h>

#include <cmath>
#include <cstring>
#include <utility>

#include "core/base/text.h"
#include "core/cuda/launch/cuda_error.h"
#include "core/engine/run/baseline.h"
#include "core/engine/run/job_json.h"
#include "core/engine/run/runner.h"
#include "core/engine/run/short_grid.h"
#include "core/experiment/check/check.h"
#include "core/experiment/data/fill.h"
#include "core/experiment/data/magnitude.h"

namespace launchlab::engine {
namespace {

/// Inputs are nudged by this much less than the tolerance, which keeps a kernel on the same branches.
constexpr double nudgeDivisor = 16;
/// A nudge is half its limit on average.
constexpr double noiseMargin = 2 * nudgeDivisor;

/// Only long sums lose much to their order, and an output of those is far smaller than an input.
bool isASummary(const experiment::BufferPlan& output, const experiment::Plan& plan) {
  return std::ranges::any_of(plan.buffers, [&](const experiment::BufferPlan& input) {
    return needsMaking(input) && experiment::elementCount(input.shape) / 16 >= experiment::elementCount(output.shape);
  });
}

/// An output of few elements is few samples of the noise.
uint32_t trialsFor(const experiment::BufferPlan& buffer) { return experiment::elementCount(buffer.shape) < 32 ? 4 : 1; }

ProgressSink inBaseline(const ProgressSink& report) {
  return [&report](Progress progress) {
    progress.activity = "Baseline: " + progress.activity;
    progress.inBaseline = true;
    report(progress);
  };
}

/// Calls `visit` with the index, offset and size of each number, and what the second poison leaves there.
template <class Visit>
void forEachNumber(const experiment::Array& array, const Visit& visit) {
  const experiment::BufferType& type = array.type();
  for (size_t position = 0; const experiment::Field& field : type.fields) {
    const uint64_t poison = experiment::poisonBits(type, field, true);
    for (size_t i = 0, count = array.size(); i < count; ++i)
      visit((i * type.fields.size()) + position, (i * type.bytes) + field.offset, sizeOf(field.type), poison);
    ++position;
  }
}

/// Sets the run back to its start, with other inputs. Returns the largest root of an input's sum of squares.
double nudgeInputs(const experiment::Plan& plan, StagedRun& run, HostData& data, double share, uint32_t seed) {
  run.restoreInputs();
  run.poisonOutputs(false);
  double largest = 0;
  for (const experiment::BufferPlan& buffer : plan.buffers) {
    if (!needsMaking(buffer) || buffer.copyBytes != buffer.bytes()) continue;
    experiment::Array input = *data.contents(buffer);
    largest = std::max(largest, experiment::rootSumOfSquares(input));
    experiment::nudgeFloats(input, share, seed);
    run.overwrite(buffer, input);
  }
  return largest;
}

/// Empty unless the output is one value throughout, as inputs that nobody set would make it.
std::string unsetInputsBehind(const experiment::Expected& expected, const experiment::Plan& plan,
                              const cuda::Program& program) {
  if (expected.values.size() == 0 || !experiment::isConstant(expected)) return {};
  const BufferUse use(plan, program);
  const bool isZero = std::ranges::all_of(expected.values.bytes(), [](char byte) { return byte == 0; });
  if (use.unsetInputs().empty()) return isZero ? joined(use.blankAccumulators(), ", ") : "";
  return isZero || expected.values.size() > 1 ? joined(use.unsetInputs(), ", ") : "";
}

}  // namespace

void BaselineOutputs::follow(const Job& job, const Bench& bench, Execution& execution) {
  std::string key = toBinary({*job.baseline, job.device, job.options.checks});
  for (const auto& [path, file] : job.dataFiles) key += file.hash;
  std::vector<std::shared_ptr<const experiment::Array>> inputs;
  for (const experiment::BufferPlan& buffer : job.baseline->plan.buffers)
    if (buffer.init.kind == experiment::Init::Kind::Generator) inputs.push_back(m_data.contents(buffer));
  if (key == m_key && inputs == m_inputs) return;
  m_key.clear();
  m_inputs = std::move(inputs);
  m_outputs.clear();
  m_lookedCloser = false;

  m_program = programOf(*job.baseline);
  if (bench.resident != nullptr) bench.resident->clear();  // what is trusted must not start from overrun copies
  StagedRun run(bench.backend, job.baseline->plan, m_program, inBaseline(bench.report), bench.resident);
  try {
    collect(job, run, bench, execution);
  } catch (const DeviceError& error) {
    execution.baselineProblem =
        fmt::format("it fails with \"{}\"", cuda::errorWording(cuda::runtimeErrorFor(error.what())));
    execution.contextLost = job.venue == cuda::Venue::Gpu && run.failure(error).stage == DeviceFailure::Stage::Kernel;
  }
  bench.backend.takeObservations({});
  bench.backend.takePrinted();
  if (execution.baselineProblem.empty())
    m_key = key;
  else
    m_outputs.clear();
}

void BaselineOutputs::collect(const Job& job, StagedRun& run, const Bench& bench, Execution& execution) {
  const experiment::Plan& plan = job.baseline->plan;
  const ProgressSink report = inBaseline(bench.report);
  run.stage(m_data, {});
  run.launchAll();
  report({"Downloading"});
  Observations seen = bench.backend.takeObservations(plan.comparedBuffers());
  experiment::takeWaived(seen.findings, plan.waivers);
  if (!hasError(seen.findings) && seen.leftOut.empty()) seen.findings = shortGrids(plan, run, m_data);
  execution.baselineProblem = flawOfBaseline(seen.findings);
  if (execution.baselineProblem.empty() && !seen.leftOut.empty())
    execution.baselineProblem = "it takes too long to simulate whole";
  if (!execution.baselineProblem.empty()) return;

  for (const experiment::BufferPlan& buffer : plan.buffers) {
    if (buffer.expect.kind != experiment::Expect::Kind::Baseline) continue;
    experiment::Expected expected = experiment::whereWritten(run.download(buffer));
    expected.unsetInputs = unsetInputsBehind(expected, plan, m_program);
    m_outputs[buffer.name] = std::make_shared<experiment::Expected>(std::move(expected));
  }
}

bool BaselineOutputs::lookCloser(const Job& job, const Bench& bench, Execution& execution) {
  if (m_outputs.empty() || std::exchange(m_lookedCloser, true)) return false;
  const experiment::Plan& plan = job.baseline->plan;
  StagedRun run(bench.backend, plan, m_program, inBaseline(bench.report), bench.resident);
  bool changed = false;
  try {
    run.stage(m_data, {});
    run.rememberInputs();
    changed = findUntouched(plan, run);
    changed = measureNoise(plan, run) || changed;
  } catch (const DeviceError& error) {
    // Altered data can make a sound kernel fault, which says nothing about either of them.
    execution.contextLost = job.venue == cuda::Venue::Gpu && run.failure(error).stage == DeviceFailure::Stage::Kernel;
  }
  bench.report({"Verifying"});
  bench.backend.takeObservations({});
  bench.backend.takePrinted();
  return changed && !execution.contextLost;
}

/// A number that ends as it began may have been written all the same. It was not if poison survives in its place.
bool BaselineOutputs::findUntouched(const experiment::Plan& plan, StagedRun& run) {
  std::map<std::string, std::vector<bool>> suspects;
  for (const auto& [name, kept] : m_outputs) {
    const experiment::BufferPlan& buffer = *plan.findBuffer(name);
    const experiment::Expected& expected = *kept;
    experiment::Array start = run.download(buffer);
    std::vector<bool> marked(start.numbers());
    forEachNumber(start, [&](size_t number, size_t at, size_t bytes, uint64_t poison) {
      marked[number] = (expected.checked.empty() || expected.checked[number] != 0) &&
                       std::memcmp(&start.bytes()[at], &expected.values.bytes()[at], bytes) == 0;
      if (marked[number]) std::memcpy(&start.bytes()[at], &poison, bytes);
    });
    if (std::ranges::find(marked, true) == marked.end()) continue;
    run.overwrite(buffer, start);
    suspects[name] = std::move(marked);
  }
  if (suspects.empty()) return false;
  run.launchAll();
  if (run.isCutShort()) return false;
  bool changed = false;
  for (const auto& [name, marks] : suspects) {
    const std::vector<bool>& marked = marks;
    const experiment::Array after = run.download(*plan.findBuffer(name));
    const uint8_t flag = run.isPoisoned(name) ? 0 : experiment::Expected::unlessDifferent;
    experiment::Expected expected = *m_outputs.at(name);
    forEachNumber(after, [&](size_t number, size_t at, size_t bytes, uint64_t poison) {
      if (!marked[number] || std::memcmp(&after.bytes()[at], &poison, bytes) != 0) return;
      if (expected.checked.empty()) expected.checked.resize(after.numbers(), 1);
      expected.checked[number] = flag;
      expected.subset = experiment::Expected::whereTheBaselineWrote;
      changed = true;
    });
    m_outputs[name] = std::make_shared<experiment::Expected>(std::move(expected));
  }
  return changed;
}

/// A sum that cancels is far smaller than its rounding errors. How far it moves with its inputs shows its true scale.
bool BaselineOutputs::measureNoise(const experiment::Plan& plan, StagedRun& run) {
  std::map<const experiment::BufferPlan*, double> noise;
  double rtol = HUGE_VAL;
  uint32_t trials = 0;
  for (const experiment::BufferPlan& buffer : plan.buffers) {
    if (!buffer.expect.atolFollowsData || buffer.expect.rtol == 0 || !m_outputs.contains(buffer.name) ||
        !isASummary(buffer, plan))
      continue;
    noise[&buffer] = 0;
    rtol = std::min(rtol, buffer.expect.rtol);
    trials = std::max(trials, trialsFor(buffer));
  }
  for (uint32_t trial = 0; trial < trials; ++trial) {
    const double largestInput = nudgeInputs(plan, run, m_data, rtol / nudgeDivisor, trial);
    if (largestInput == 0) return false;
    run.launchAll();
    if (run.isCutShort()) return false;
    // A kernel that branches on its data can move by any amount, which is not rounding.
    for (auto& [buffer, most] : noise)
      most = std::clamp(
          noiseMargin * experiment::typicalDifference(run.download(*buffer), m_outputs.at(buffer->name)->values), most,
          std::max(most, buffer->expect.rtol * largestInput));
  }
  for (const auto& [buffer, most] : noise) {
    experiment::Expected expected = *m_outputs.at(buffer->name);
    expected.noise = most;
    m_outputs[buffer->name] = std::make_shared<experiment::Expected>(std::move(expected));
  }
  return trials != 0;
}

}  // namespace launchlab::engine
