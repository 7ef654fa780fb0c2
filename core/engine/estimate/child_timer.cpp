#include "core/engine/estimate/child_timer.h"

#include "core/engine/estimate/constants.h"
#include "core/sim/kernel_run.h"

namespace launchlab::engine::estimate {
namespace {

auto likenessOf(const sim::Machine& machine) {
  return std::tuple(&machine.code, machine.config.block,
                    static_cast<uint64_t>(std::bit_width(volume(machine.config.grid))));
}

}  // namespace

ChildTimer::ChildTimer(Needs needs, sim::LoadedModule& module, const cuda::Device& device)
    : CardRuntime(std::move(needs)), m_module(module), m_device(device), m_rates(cuda::ratesOf(device)) {}

void ChildTimer::childBegins(const Child& child, sim::KernelRun* run) {
  const Open& parent = m_open.back();
  double start = parent.ownEnd + constants::childLaunchMicroseconds;
  if (child.previous != 0) start = std::max(start, m_ends[child.previous] + constants::nextChildMicroseconds);
  if (child.isTail) start = std::max(start, parent.end + constants::nextTailMicroseconds);
  m_open.push_back({child, start});
  if (run == nullptr || m_estimates.contains(likenessOf(run->machine()))) return;
  const sim::Code& code = run->machine().code;
  const LoweredKernel& lowered = m_lowered.try_emplace(code.symbol, m_module, code.symbol, m_rates).first->second;
  m_timer = std::make_unique<RunTimer>(lowered, launchOf(code, run->machine().config), m_rates);
  run->listen(*m_timer, {sim::Topic::Instructions, sim::Topic::Warps});
}

double ChildTimer::microsecondsOf(const sim::KernelRun& run) {
  const sim::Machine& machine = run.machine();
  std::optional<Estimate>& like = m_estimates[likenessOf(machine)];
  if (const std::unique_ptr<RunTimer> timer = std::move(m_timer))
    like = timer->finish(run.blocksDone(), machine.instructionsRun);
  return like ? scaledTime(*like, machine.instructionsRun) - constants::launchMicroseconds : 0;
}

void ChildTimer::childHasRun(const sim::KernelRun* run) {
  Open& open = m_open.back();
  const double bytesPerMicrosecond = std::max(m_device.bandwidthGbPerSecond, 100.0) * 1000;
  const double own =
      run != nullptr ? microsecondsOf(*run) : 2 * static_cast<double>(open.child.bytes) / bytesPerMicrosecond;
  const double shareOfTheCard = run != nullptr ? static_cast<double>(volume(run->machine().config.grid)) /
                                                     static_cast<double>(run->machine().blocksResident)
                                               : 1;
  open.end = open.ownEnd += own;
  m_busy += std::max(own * std::min(shareOfTheCard, 1.0), constants::childIntervalMicroseconds);
}

void ChildTimer::childCompletes() {
  const Open done = m_open.back();
  m_open.pop_back();
  m_open.back().end = std::max(m_open.back().end, done.end);
  m_ends.resize(std::max<size_t>(m_ends.size(), done.child.number + 1));
  m_ends[done.child.number] = done.end;
}

double ChildTimer::takeMicroseconds(double times) {
  const double longestChain = std::ranges::max(std::exchange(m_open, std::vector<Open>(1)), {}, &Open::end).end;
  m_ends.clear();
  return std::max(longestChain, std::exchange(m_busy, 0) * times);
}

}  // namespace launchlab::engine::estimate
