#include "core/sim/side_by_side/attempt.h"

#include "core/base/error.h"
#include "core/base/own_threads.h"

namespace launchlab::sim {
namespace {

/// A thread takes about as long to start as a few thousand instructions do to run.
constexpr uint64_t instructionsWorthAThread = 20'000;
constexpr uint64_t instructionsInAHand = 200'000;
constexpr std::chrono::milliseconds timeBetweenLooks{5};
constexpr std::chrono::microseconds waitForAtomics{200};

}  // namespace

Attempt::Attempt(Machine& machine, const GridBudget& budget, const Stretches& stretches, Lessons& lessons)
    : m_machine(machine),
      m_budget(budget),
      m_stretches(stretches),
      m_blocks(volume(machine.config.grid)),
      m_ledger(lessons, saturatingMultiply(m_blocks, volume(machine.config.block))),
      m_dealer(machine.order, budget.cores),
      m_pace(m_blocks, budget.spent(0, 0), budget.spreadShare) {
  if (machine.listeners.any(Topic::Warps)) m_sampler = machine.listeners.of(Topic::Warps).front();
}

Attempt::Ending Attempt::run() {
  try {
    lead();
    awaitHelpers();
  } catch (...) {
    m_failure = std::current_exception();
  }
  m_isStopped = true;
  m_helpers.clear();
  if (m_ending == Ending::Kept && !m_failure) guarded(nullptr, [&] { m_ledger.stopOrderingAtomics(); });
  if (m_ending == Ending::Kept && !m_failure)
    keep();
  else
    m_ledger.undo();
  if (m_failure) std::rethrow_exception(m_failure);
  return m_ending;
}

void Attempt::lead() {
  Core& first = addCore(m_machine.listeners, true);
  guarded(&first, [&] {
    if (!first.run(0, 1) || m_sampler == nullptr) return;
    for (uint64_t block = m_stride; block < m_blocks && m_stride != 0; block += m_stride)
      if (!first.run(block, 1)) return;
  });
  if (m_isStopped) return;
  Core& core = m_sampler == nullptr ? first : addCore({}, true);
  guarded(&core, [&] { runHands(core, true); });
}

void Attempt::help() {
  m_budget.helperBegins();
  try {
    Core& core = addCore({}, false);
    guarded(&core, [&] { runHands(core, false); });
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): it has taken no block, so the others do them all
  }
  const std::scoped_lock lock(m_mutex);
  ++m_helpersEnded;
  m_helperEnded.notify_one();
}

void Attempt::guarded(const Core* core, const std::function<void()>& work) {
  Ending ending = Ending::NotIndependent;
  try {
    return work();
  } catch (const StartOver&) {
    ending = Ending::StartOver;
  } catch (...) {  // NOLINT(bugprone-empty-catch): whatever it was, the run in order will meet it and tell of it
  }
  m_isStopped = true;
  const std::scoped_lock lock(m_mutex);
  if (ending <= m_ending) return;
  m_ending = ending;
  if (core != nullptr) m_suspect = core->latestBlock();
}

Core& Attempt::addCore(Listeners listeners, bool leads) {
  std::list<Core> made;
  Core& core = made.emplace_back(m_machine, std::move(listeners), m_stretches, m_ledger,
                                 [this, leads](uint64_t blocks, uint64_t instructions) {
                                   m_blocksDone += blocks;
                                   m_instructions += instructions;
                                   if (leads && !m_isStopped && !keepsPace()) m_isStopped = true;
                                   return !m_isStopped;
                                 });
  const std::scoped_lock lock(m_mutex);
  m_cores.splice(m_cores.end(), made);
  return core;
}

void Attempt::runHands(Core& core, bool leads) {
  while (!m_isStopped) {
    if (!leads && m_ledger.isBacklogged()) {
      std::this_thread::sleep_for(waitForAtomics);
      continue;
    }
    const uint64_t each = m_instructions / std::max<uint64_t>(m_blocksDone, 1);
    const auto [first, count] = m_dealer.deal((instructionsInAHand / (each + 1)) + 1);
    if (count == 0 || !core.run(first, count)) return;
  }
}

bool Attempt::keepsPace() {
  Pace::Step step = Pace::Step::Stop;
  try {
    m_machine.memory.requireHeadroom();
    step = m_pace.next(m_blocksDone, m_budget.spent(m_blocksDone, m_instructions));
  } catch (...) {
    m_failure = std::current_exception();
  }
  if (step == Pace::Step::Stop) return false;
  if (step == Pace::Step::Spread) {
    // The first block may take all that is left. A run in order puts the last beside it.
    if (m_blocksDone == 0 && m_helpers.empty()) throw NotIndependent{};
    m_dealer.spread();
    guarded(nullptr, [&] { m_ledger.stopOrderingAtomics(); });
  }
  if (m_sampler != nullptr && m_stride == 0) m_dealer.keepBackEvery(m_stride = m_sampler->blockStride().value());
  if (m_sampler == nullptr || m_stride != 0) recruit();
  return true;
}

void Attempt::recruit() {
  const uint64_t done = m_blocksDone;
  const uint64_t left = saturatingMultiply(m_instructions / (done + 1), m_blocks - done);
  const uint64_t wanted = std::min({m_budget.cores, m_blocks - done, left / instructionsWorthAThread});
  if (m_helpers.size() + 1 >= wanted) return;
  try {
    const StartingOwnThreads starting;
    while (m_helpers.size() + 1 < wanted) m_helpers.emplace_back([this] { help(); });
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): fewer threads give the same result
  }
}

void Attempt::awaitHelpers() {
  const auto haveEnded = [&] {
    std::unique_lock lock(m_mutex);
    return m_helperEnded.wait_for(lock, timeBetweenLooks, [&] { return m_helpersEnded == m_helpers.size(); });
  };
  while (!m_isStopped && !haveEnded())
    if (!keepsPace()) return;
}

void Attempt::keep() {
  for (const Core& core : m_cores) core.keep(m_machine);
  m_ledger.keep();
}

}  // namespace launchlab::sim
