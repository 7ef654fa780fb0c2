#include "core/engine/estimate/estimator.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/resource_limits.h"
#include "core/engine/estimate/profiler.h"
#include "core/engine/run/staged_run.h"

namespace launchlab::engine::estimate {
namespace {

// All limits are in simulated instructions, so that the answer is the same on every machine.
constexpr uint64_t enoughWork = 400'000;
constexpr uint64_t mostQuickWork = 6'000'000;
/// For simulating whole launches whose results steer later ones, and for confirming a fault.
constexpr uint64_t mostCarefulWork = 30'000'000;
/// The simulator takes as long over one mma instruction as over this many others.
constexpr double workOfAMatrixInstruction = 150;
constexpr size_t mostStepsSampled = 12;
constexpr uint64_t mostBytesMadeQuickly = uint64_t{768} << 20;
constexpr uint64_t noRegion = UINT64_MAX;

struct Task {
  const Job& job;
  /// The job's own, or a copy in which made-up inputs are zeros.
  const experiment::Plan& plan;
  const cuda::Program& program;
  HostData& data;
  const InputImages& images;
  const ProgressSink& report;
};

/// What has been learnt from earlier attempts.
struct Care {
  /// Launches are simulated in full where that is affordable and a later one may be steered by them.
  bool completesInputs = false;
  /// By the launch's position: the turn of a block that faulted after a loop was shortened, and is to run in full.
  std::map<size_t, uint64_t> confirming;
  /// Launches in which such a fault could not be confirmed.
  std::set<size_t> unconfirmed;
  /// What is loaded decides a branch or an address, so zeros will not do.
  bool needsInputs = false;
};

/// Samples each launch in turn. It asks to start again, more carefully, when a shortcut turns out to have mattered.
class Attempt {
 public:
  Attempt(const Task& task, Care& care)
      : m_task(task),
        m_plan(task.plan),
        m_isQuick(std::get<EstimateOnly>(task.job.options.mode).quickly),
        m_care(care),
        m_rates(cuda::ratesOf(task.job.device)),
        m_device(task.job, task.images, task.report),
        m_run(m_device, m_plan, task.program, [](const Progress&) {}) {}

  /// Nothing when it should be tried again, with the care that it has asked for.
  std::optional<Execution> run() {
    try {
      m_run.stage(m_task.data, {});
    } catch (const DeviceError& error) {
      return Execution{.failure = m_run.failure(error)};
    }
    if (&m_plan != &m_task.job.subject.plan && maySteerFrom(0)) {
      m_care.needsInputs = true;
      return Execution{};
    }
    for (size_t position = 0; position < m_plan.launches.size(); ++position) {
      const Next next = estimateLaunch(position);
      if (next == Next::TryAgain) return std::nullopt;
      if (next == Next::GiveUp) return Execution{};
      if (next == Next::ReportFault) break;
    }
    return std::move(m_execution);
  }

 private:
  enum class Next : uint8_t { GoOn, TryAgain, GiveUp, ReportFault };

  const LoweredKernel& kernelOf(size_t position) {
    const std::string& symbol = m_run.boundSteps(position).front().symbol;
    return m_kernels.try_emplace(symbol, m_device.module(), symbol, m_rates, m_task.program.cubin).first->second;
  }

  /// An empty buffer has none.
  uint64_t regionAt(Address address) {
    const sim::Region* region = m_device.memory().near(address);
    return region != nullptr ? region->number : noRegion;
  }
  uint64_t regionOf(const std::string& buffer) { return regionAt(m_run.addressOf(buffer)); }

  std::set<uint64_t> writableRegions(const experiment::LaunchPlan& launch) {
    std::set<uint64_t> regions;
    const std::vector<cuda::KernelParameter>& parameters = m_task.program.kernels.at(launch.kernel).parameters;
    const auto add = [&](const experiment::Argument& argument) {
      if (argument.kind == experiment::Argument::Kind::Buffer) regions.insert(regionOf(argument.buffer));
    };
    for (const experiment::Step& step : launch.steps) {
      for (size_t i = 0; i < step.arguments.size(); ++i) {
        if (parameters[i].mayWrite) add(step.arguments[i]);
        std::for_each(step.arguments[i].fields.begin(), step.arguments[i].fields.end(), add);
      }
    }
    for (const std::string& name : launch.reached) regions.insert(regionOf(name));
    for (const cuda::DeviceVariable& variable : m_task.program.mutableVariables)
      if (const auto address = m_device.findVariable(variable.symbol)) regions.insert(regionAt(*address));
    regions.erase(noRegion);
    return regions;
  }

  void clearBuffers(const experiment::LaunchPlan& launch) {
    for (const std::string& name : launch.clear) {
      m_device.fill(m_run.addressOf(name), m_plan.findBuffer(name)->bytes(), 0);
      m_partial.erase(regionOf(name));
      m_doubtful.erase(regionOf(name));
    }
  }

  bool maySteerFrom(size_t position) {
    for (size_t later = position; later < m_plan.launches.size(); ++later) {
      if (kernelOf(later).code.queuesWork) return true;
      const std::vector<Operation>& operations = kernelOf(later).operations;
      if (std::any_of(operations.begin(), operations.end(), [](const Operation& it) { return it.steers; })) return true;
    }
    return false;
  }

  Next fail(const experiment::LaunchPlan& launch, DeviceFailure::Stage stage, const std::string& error,
            Findings findings) {
    m_execution = {.printed = m_device.takePrinted(), .observed = {std::move(findings)}};
    if (!error.empty()) m_execution.failure = {stage, error, launch.index};
    return Next::ReportFault;
  }

  Next estimateLaunch(size_t position) {
    const experiment::LaunchPlan& launch = m_plan.launches[position];
    m_task.report({.activity = "Estimating " + launch.kernel, .launch = launch.index});
    try {
      for (const KernelCall& bound : m_run.boundSteps(position)) m_device.requireValid(bound);
    } catch (const DeviceError& error) {
      return fail(launch, DeviceFailure::Stage::Launch, error.what(), {});
    }
    const std::set<uint64_t> writable = writableRegions(launch);
    std::map<sim::Region*, std::string> saved;
    const bool completes = m_care.completesInputs && !m_hasGuessed && maySteerFrom(position + 1);
    for (sim::Region& region : m_device.memory().regions()) {
      if (!completes || !writable.contains(region.number)) continue;
      // Putting it back may take as much again.
      requireHostMemory(2 * region.bytes, "The estimate's copy of an output");
      saved[&region].assign(&region.data[0], region.bytes);
    }
    const auto before = std::pair(m_partial, m_doubtful);
    m_partialFromOthers = m_partial;
    m_readsDoubtfulData = false;
    if (const Next next = sampleSteps(position, writable); next != Next::GoOn) return next;

    const double work = m_execution.estimates[launch.index].warpInstructions;
    m_wholeWork += work;
    if (!completes || m_readsDoubtfulData || m_wholeWork > affordable() || before == std::pair(m_partial, m_doubtful))
      return Next::GoOn;
    for (const auto& [region, bytes] : saved) bytes.copy(&region->data[0], bytes.size());
    std::tie(m_partial, m_doubtful) = before;
    return runInFull(position);
  }

  [[nodiscard]] double affordable() const { return m_isQuick ? mostQuickWork : mostCarefulWork; }

  Next runInFull(size_t position) {
    const experiment::LaunchPlan& launch = m_plan.launches[position];
    try {
      for (size_t step = 0; step < launch.steps.size(); ++step) {
        for (uint64_t repeat = 0; repeat < launch.steps[step].repeat; ++repeat) {
          clearBuffers(launch);
          m_device.launch(m_run.boundSteps(position)[step]);
          m_device.synchronize();
          if (m_device.isCutShort()) return Next::GiveUp;
        }
      }
    } catch (const DeviceError& error) {
      return fail(launch, DeviceFailure::Stage::Kernel, error.what(), m_device.takeObservations({}).findings);
    }
    Findings findings = m_device.takeObservations({}).findings;
    return hasError(findings) ? fail(launch, DeviceFailure::Stage::Kernel, {}, std::move(findings)) : Next::GoOn;
  }

  /// Each step that is sampled stands for a run of its neighbours, and one launch for all its repeats.
  Next sampleSteps(size_t position, const std::set<uint64_t>& writable) {
    const experiment::LaunchPlan& launch = m_plan.launches[position];
    const size_t runs = std::min(launch.steps.size(), mostStepsSampled);
    Estimate estimate{.launches = 0, .cache = m_task.job.options.cache};
    std::map<std::string, double> timeByBottleneck;
    std::vector<std::pair<Profile, double>> profiles;
    for (size_t run = 0; run < runs; ++run) {
      const size_t begin = run * launch.steps.size() / runs;
      const size_t end = (run + 1) * launch.steps.size() / runs;
      uint64_t launches = 0;
      for (size_t step = begin; step < end; ++step) launches += launch.steps[step].repeat;
      const size_t step = (begin + end - 1) / 2;
      const KernelCall& bound = m_run.boundSteps(position)[step];
      if (step != begin) m_doubtful.insert(writable.begin(), writable.end());
      clearBuffers(launch);
      GridSample sample = sampleBlocks(m_device, kernelOf(position), bound, m_rates, rulesFor(position, runs));
      if (const Next next = judge(position, sample); next != Next::GoOn) return next;
      noteWrites(sample, writable, launches == 1);

      Profile time = profileOf({sample, m_device.judged(bound), m_rates, m_task.job.options.cache}, kernelOf(position));
      time.microseconds += sample.childMicroseconds;
      const auto weight = static_cast<double>(launches);
      estimate.launches += launches;
      estimate.microseconds += time.microseconds * weight;
      estimate.blocksSimulated += sample.blocks;
      const double work = sample.mean[Instructions] + (sample.mean[MatrixInstructions] * workOfAMatrixInstruction);
      estimate.warpInstructions += work * static_cast<double>(volume(bound.config.grid)) * weight;
      timeByBottleneck[time.bottleneck] += time.microseconds * weight;
      profiles.emplace_back(std::move(time), weight);
    }
    estimate.microseconds /= static_cast<double>(std::max<uint64_t>(estimate.launches, 1));
    estimate.bottleneck =
        std::ranges::max_element(timeByBottleneck, {}, [](auto& entry) { return entry.second; })->first;
    Profile& profile = estimate.profile = meanOf(profiles, estimate.bottleneck);
    profile.launch = launch.index;
    profile.kernel = launch.kernel;
    profile.isRough = m_hasGuessed;
    profile.repeat = estimate.launches;
    quoteLines(profile, m_task.job.subject.request.sources);
    m_execution.estimates[launch.index] = std::move(estimate);
    return Next::GoOn;
  }

  SamplingRules rulesFor(size_t position, size_t runs) {
    SamplingRules rules{.enoughWork = enoughWork / std::min<size_t>(runs * m_plan.launches.size(), 8),
                        .stopsAtFaults = !m_care.unconfirmed.contains(position)};
    if (m_care.confirming.contains(position)) rules.exactTurn = m_care.confirming[position];
    if (rules.exactTurn || !rules.stopsAtFaults) rules.mostWork = mostCarefulWork;
    if (m_isQuick) rules.mostWork = mostQuickWork - std::min(m_sampledWork, mostQuickWork);
    rules.doubtful = m_doubtful;
    return rules;
  }

  Next judge(size_t position, GridSample& sample) {
    const experiment::LaunchPlan& launch = m_plan.launches[position];
    m_sampledWork += sample.work;
    if (meets(sample.touched.steering, m_partialFromOthers)) {
      if (m_wholeWork <= affordable() && !std::exchange(m_care.completesInputs, true)) return Next::TryAgain;
      if (m_isQuick) return Next::GiveUp;
      warnOfGuess(launch, "depends on the results of a launch that is too long to simulate in full");
    }
    const bool faulted = !sample.fault.empty() || hasError(sample.findings);
    const bool isInDoubt = faulted && sample.faultFollowsSkip && m_device.hasTimeLeft();
    if ((sample.ranOut || isInDoubt) && m_care.confirming.erase(position) != 0) {
      m_care.unconfirmed.insert(position);
      return Next::TryAgain;
    }
    if (isInDoubt) {
      m_care.confirming[position] = sample.blocks - 1;
      return Next::TryAgain;
    }
    if ((m_isQuick && sample.ranOut) || (!faulted && !m_device.hasTimeLeft())) return Next::GiveUp;
    if (sample.ranOut) warnOfGuess(launch, "takes too long to simulate, and was counted only in part");
    if (!faulted) return Next::GoOn;
    return fail(launch, DeviceFailure::Stage::Kernel, sample.fault, std::move(sample.findings));
  }

  void noteWrites(const GridSample& sample, const std::set<uint64_t>& writable, bool isOnlyLaunch) {
    const Touched& touched = sample.touched;
    const bool readsDoubtful = meets(touched.read, m_doubtful);
    m_readsDoubtfulData = m_readsDoubtfulData || meets(touched.read, m_partialFromOthers);
    if (sample.isComplete && isOnlyLaunch && !readsDoubtful) return;
    m_doubtful.insert(writable.begin(), writable.end());
    m_doubtful.insert(touched.written.begin(), touched.written.end());
    if (!sample.isComplete || !isOnlyLaunch || meets(touched.read, m_partial))
      m_partial.insert(touched.written.begin(), touched.written.end());
  }

  void warnOfGuess(const experiment::LaunchPlan& launch, std::string_view reason) {
    if (std::exchange(m_hasGuessed, true)) return;
    m_execution.observed.findings.push_back(
        {.kind = FindingKind::RoughEstimate,
         .severity = Severity::Warning,
         .message = fmt::format("The work of {} {}, so the estimates from there on may be far out. Try a smaller size.",
                                launch.kernel, reason),
         .launch = launch.index});
  }

  const Task& m_task;
  const experiment::Plan& m_plan;
  bool m_isQuick;
  Care& m_care;
  cuda::Rates m_rates;
  SamplingDevice m_device;
  StagedRun m_run;
  std::map<std::string, LoweredKernel> m_kernels;
  Execution m_execution;
  /// Allocations that are known to lack what blocks left out would have written, and those that might.
  std::set<uint64_t> m_partial;
  std::set<uint64_t> m_doubtful;
  /// Of the launch being sampled: what earlier ones left partial, and whether it has read any of that.
  std::set<uint64_t> m_partialFromOthers;
  bool m_readsDoubtfulData = false;
  bool m_hasGuessed = false;
  uint64_t m_sampledWork = 0;
  /// What simulating all the launches so far in full would take.
  double m_wholeWork = 0;
};

}  // namespace
}  // namespace launchlab::engine::estimate

namespace launchlab::engine {

Execution Estimator::estimate(const Job& job, const cuda::Program& program, const ProgressSink& report) {
  // Making large inputs takes longer than the estimate, and most kernels do the same whatever they hold.
  using Kind = experiment::Init::Kind;
  experiment::Plan blank = job.subject.plan;
  bool isBlank = false;
  for (experiment::BufferPlan& buffer : blank.buffers) {
    if (buffer.init.kind != Kind::Random && buffer.init.kind != Kind::Iota) continue;
    buffer.init = {};
    isBlank = true;
  }
  if (isBlank && m_steeredByInputs != job.identity) {
    if (std::optional<Execution> execution = estimateWith(blank, job, program, report)) return std::move(*execution);
    m_steeredByInputs = job.identity;
  }
  return estimateWith(job.subject.plan, job, program, report).value_or(Execution{});
}

std::optional<Execution> Estimator::estimateWith(const experiment::Plan& plan, const Job& job,
                                                 const cuda::Program& program, const ProgressSink& report) {
  uint64_t bytesToMake = 0;
  for (const experiment::BufferPlan& buffer : plan.buffers)
    if (needsMaking(buffer)) bytesToMake = saturatingAdd(bytesToMake, buffer.bytes());
  if (std::get<EstimateOnly>(job.options.mode).quickly && bytesToMake > estimate::mostBytesMadeQuickly)
    return Execution{};

  std::vector<std::shared_ptr<const experiment::Array>> inputs;
  for (const experiment::BufferPlan& buffer : plan.buffers) {
    if (!needsMaking(buffer)) continue;
    report({fmt::format("Preparing '{}'", buffer.name)});
    inputs.push_back(m_data.contents(buffer));
  }
  m_images.keepOnly(inputs);
  m_data.forgetUnused();
  const estimate::Task task{job, plan, program, m_data, m_images, report};
  for (estimate::Care care;;)
    if (std::optional<Execution> execution = estimate::Attempt(task, care).run())
      return care.needsInputs ? std::nullopt : std::move(execution);
}

}  // namespace launchlab::engine
