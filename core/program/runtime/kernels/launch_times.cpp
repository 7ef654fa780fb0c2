#include "core/program/runtime/kernels/launch_times.h"

#include "core/sim/costs_by_line.h"
#include "core/sim/device/family.h"

namespace launchlab::runtime {
namespace {

constexpr size_t mostEstimatesKnown = 16384;
/// A program that crashes never finishes, so the costs are also recorded on the way.
constexpr double secondsPerRecord = 0.5;

}  // namespace

LaunchTimes::LaunchTimes(Context& context) : m_context(context), m_rates(cuda::ratesOf(context.device)) {}

std::unique_ptr<engine::estimate::RunTimer> LaunchTimes::listenTo(sim::KernelRun& run, const ListedLaunch& listed) {
  const Function& function = *listed.function;
  if (m_context.settings.isSpotCheck || m_estimates.contains(identityOf(function, listed.record.config)))
    return nullptr;
  static const std::string none;
  const Module& module = *function.module;
  const std::string& cubin = module.code.cubinIsOfPtx ? module.code.cubin : none;
  const auto& lowered =
      m_lowered.try_emplace(&function, *module.loaded, function.kernel.symbol, m_rates, cubin).first->second;
  auto timer = std::make_unique<engine::estimate::RunTimer>(lowered, listed.record.on(m_context.device), m_rates);
  run.listen(*timer, {sim::Topic::Instructions, sim::Topic::Warps});
  return timer;
}

void LaunchTimes::learn(engine::estimate::RunTimer& timer, const sim::KernelRun& run, const ListedLaunch& listed) {
  if (m_estimates.size() == mostEstimatesKnown) m_estimates.clear();
  const sim::Machine& machine = run.machine();
  const uint64_t own = machine.instructionsRun - (machine.family ? machine.family->childInstructions() : 0);
  if (std::optional<engine::Estimate> estimate = timer.finish(run.blocksDone(), own))
    m_estimates[identityOf(*listed.function, listed.record.config)] = std::move(*estimate);
}

double LaunchTimes::add(ListedLaunch& listed, uint64_t instructions, const std::vector<sim::LineCost>& costs,
                        double further) {
  const auto [totals, isNew] = m_costs.try_emplace(listed.function, costs.size());
  for (size_t site = 0; site < costs.size(); ++site) totals->second[site] += costs[site];
  if (isNew || m_sinceRecorded.seconds() > secondsPerRecord) recordCosts();

  const auto known = m_estimates.find(identityOf(*listed.function, listed.record.config));
  if (known == m_estimates.end()) return 0;
  const double microseconds = engine::estimate::scaledTime(known->second, instructions) + further;
  listed.microsecondsInAll += microseconds;
  if (listed.runs++ == 0) {
    (listed.record.estimate = known->second)->microseconds = microseconds;
    if (listed.number) m_context.record.updateLaunch(*listed.number, listed.record);
  }
  return microseconds;
}

void LaunchTimes::recordCosts() {
  if (!m_context.settings.checks) return;
  sim::CostsByLine byLine;
  for (const auto& [function, costs] : m_costs) byLine.add(*function->decoded->code, costs);
  m_context.record.setLineCosts(byLine.take());
  m_sinceRecorded = {};
}

}  // namespace launchlab::runtime
