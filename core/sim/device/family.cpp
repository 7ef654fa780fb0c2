#include "core/sim/device/family.h"

#include <fmt/core.h>

#include "core/base/text.h"
#include "core/base/units.h"
#include "core/sim/checks/ordering.h"
#include "core/sim/costs_by_line.h"

namespace launchlab::sim {
namespace {

/// No host's handle is like these.
constexpr uint64_t firstHandle = uint64_t{1} << 56;

uint64_t keyOfThread(const Caller& caller) {
  return (caller.warp().block->turn << PastAccess::threadBits) | caller.warp().threadOf(caller.lane());
}

LaunchPoint launchPointOf(const Caller& caller) {
  const Warp& warp = caller.warp();
  LaunchPoint point{warp.block->number, warp.threadOf(caller.lane()), tick(caller.machine()),
                    warp.block->clock.barrier};
  if (std::ranges::max(warp.clock.met) > point.barrier)
    point.warps.assign(warp.clock.met.begin(), warp.clock.met.end());
  if (!warp.clock.lanesMet.empty())
    point.lanes.assign(warp.clock.lanesMet[caller.lane()].begin(), warp.clock.lanesMet[caller.lane()].end());
  return point;
}

void addToRoot(Machine& root, const Machine& child) {
  root.instructionsRun += child.instructionsRun;
  for (size_t site = 0; site < child.costs.size(); ++site) root.costs[site] += child.costs[site];
  root.fault = child.fault;
  root.assertions += child.assertions;
  root.trespass.isIllegal = child.trespass.isIllegal;
  root.trespass.inGlobal = std::max(root.trespass.inGlobal, child.trespass.inGlobal);
}

}  // namespace

std::string kernelName(const Code& kernel) {
  std::string name = demangle(withoutFilePrefix(kernel.symbol));
  constexpr std::string_view unnamed = "(anonymous namespace)::";
  if (const size_t at = name.find(unnamed); at < name.find('<')) name.erase(0, at + unnamed.size());
  name = name.substr(0, name.find_first_of("(<"));
  return name.substr(name.find_last_of(" :") + 1);
}

Family::Family(const Code& root, LaunchRequest request, Starter start)
    : m_root(root), m_request(std::move(request)), m_start(std::move(start)), m_handles(firstHandle) {
  Grid& grid = m_grids.emplace_back();
  grid.code = &root;
  grid.config = m_request.config;
  grid.isOpen = true;
  m_races.beginGrid(0, 0);
  m_request.order.reset();
  m_request.blockWaits = BlockWaits::Possible;
  // The host's launch did not give a child its shared memory.
  if (m_request.explain)
    m_request.explain = [explain = m_request.explain](const BadAccess& access, Finding& finding) {
      if (!access.inDynamicShared) explain(access, finding);
    };
}

DeviceRuntime& Family::runtime() const {
  if (!m_request.runtime) throw UnsupportedError("The kernel calls the CUDA runtime, and no card was given for that.");
  return *m_request.runtime;
}

const Code& Family::kernelAt(uint64_t address, const Caller& caller) const {
  const auto found = m_root.children.find(address);
  if (found == m_root.children.end())
    throw UnsupportedError(
        fmt::format("{}:{}: the simulator does not support a child kernel that its parent's code does not name.",
                    caller.place().file, caller.place().line));
  return *found->second;
}

void Family::requireRoom(const Caller& caller) {
  const Grid& grid = m_grids[m_current];
  const uint64_t limit = runtime().pendingLimit();
  const uint64_t wave = caller.warp().block->turn / std::max<uint64_t>(caller.machine().blocksResident, 1);
  if (std::exchange(m_running.wave, wave) != wave) m_running.launchers.clear();
  // One thread's launches end about as fast as it makes them, but those of many threads come all at once.
  const bool isBurst = m_running.launchers.insert(keyOfThread(caller)).second && m_running.launchers.size() > limit;
  if (!isBurst && grid.pending + grid.tails < limit) return;
  throw Refusal{Refusal::tooManyPending,
                fmt::format("{} than the limit of {}. Launch fewer, or first call "
                            "cudaDeviceSetLimit(cudaLimitDevRuntimePendingLaunchCount, count) on the host.",
                            isBurst ? "More threads launch at once" : "More grids are incomplete", withCommas(limit))};
}

void Family::launch(const Caller& caller, Grid child, uint64_t stream) {
  requireRoom(caller);
  Grid& parent = m_grids[m_current];
  child.number = static_cast<uint32_t>(m_grids.size());
  child.parent = m_current;
  child.site = caller.site();
  child.point = launchPointOf(caller);
  const bool mayKnowMore = m_races.hasPolled(*caller.warp().block) || !caller.warp().clock.learnt.empty();
  child.point.trusted = mayKnowMore ? child.point.own : parent.point.trusted;
  m_running.streams.add(child, stream);
  parent.children.push_back(child.number);
  parent.tails += child.isTail ? 1 : 0;
  m_grids.push_back(std::move(child));
}

void Family::noteRefusal(const Caller& caller, std::string_view call, const Refusal& refusal) {
  const uint32_t site = caller.site();
  m_running.errors[keyOfThread(caller)] = {refusal.error, site};
  if (refusal.why.empty()) return;
  Finding& finding = m_refusals[{site, refusal.error}];
  if (finding.count == 0) {
    finding = caller.machine().reporter.locate(Problem::Refused, caller.warp(), caller.lane(), site, site);
    finding.severity = refusal.isHarmless ? Severity::Warning : Severity::Error;
    finding.message = fmt::format("{} fails with {} in {}. {}", call, runtime().errorText(refusal.error, true),
                                  caller.thread(), refusal.why);
  }
  ++finding.count;
}

int Family::lastError(const Caller& caller, bool clears) {
  const auto found = m_running.errors.find(keyOfThread(caller));
  if (found == m_running.errors.end()) return 0;
  const auto [error, site] = found->second;
  // A kernel that sees the error may get over it.
  if (const auto told = m_refusals.find({site, error}); told != m_refusals.end())
    told->second.severity = Severity::Warning;
  if (clears) m_running.errors.erase(found);
  return error;
}

void Family::endThreads(Grid& grid, Machine& machine) {
  std::ranges::stable_partition(grid.children, [&](uint32_t child) { return !m_grids[child].isTail; });
  // One that hangs may be freed, and go on.
  if (machine.fault != "CUDA_ERROR_LAUNCH_TIMEOUT") {
    m_running = {ChildStreams(m_handles)};
    return;
  }
  if (grid.children.empty()) return;
  const uint32_t site = m_grids[grid.children[0]].site;
  machine.reporter.advise(Problem::UnbegunChild, machine.code, site,
                          "This child had not begun. It need not begin until its parent has ended, so a parent "
                          "must not wait for it: use its results in a kernel launched into cudaStreamTailLaunch.");
}

Grid& Family::openNextChild(Grid& parent) {
  Grid& child = m_grids[parent.openChild = parent.children[parent.childrenBegun++]];
  // A parent has given up its own place by the time that its tail launches run.
  child.pending =
      child.isTail ? parent.pending - (parent.number != 0 ? 1 : 0) + parent.tails-- : parent.pending + parent.tails + 1;
  child.isOpen = true;
  m_current = child.number;
  return child;
}

bool Family::run(Grid& child, Machine& root, const GridBudget& budget, uint64_t blocksDone) {
  m_races.beginGrid(child.number, tick(root));
  if (const std::unique_ptr<Transfer> transfer = std::move(child.transfer)) {
    runtime().childBegins(child, nullptr);
    runTransfer(*transfer, root, m_races);
    runtime().childHasRun(nullptr);
    return true;
  }
  LaunchRequest request = m_request;
  request.config = child.config;
  request.parameters = std::move(child.parameters);
  request.blocksResident = child.blocksResident;
  request.budget = {
      [&](uint64_t, uint64_t instructions) { return budget.spent(blocksDone, root.instructionsRun + instructions); },
      budget.spreadShare};
  const LaunchPoint& first = m_grids[m_grids[0].openChild].point;
  const std::unique_ptr<KernelRun> run =
      m_start(*child.code, std::move(request), root, {root.config, first.block, first.thread});
  for (Listener* listener : root.listeners.of(Topic::Accesses)) run->listen(*listener, {Topic::Accesses});
  runtime().childBegins(child, run.get());
  run->run();
  runtime().childHasRun(run.get());
  addToRoot(root, run->machine());
  m_childInstructions += run->machine().instructionsRun;
  return run->blocksDone() == volume(child.config.grid);
}

uint64_t Family::finish(Machine& machine, const GridBudget& budget, uint64_t blocksDone) {
  endThreads(m_grids[m_current], machine);
  if (m_current != 0) return blocksDone;
  const auto isSound = [&] { return machine.fault.empty() && !machine.trespass.isIllegal; };
  bool hasTime = true;
  for (Grid* grid = &m_grids[0]; isSound() && hasTime;) {
    if (grid->childrenBegun < grid->children.size()) {
      grid = &openNextChild(*grid);
      hasTime = budget.spent(blocksDone, machine.instructionsRun) < 1 && run(*grid, machine, budget, blocksDone);
    } else if (grid->number != 0) {
      grid->isOpen = false;
      runtime().childCompletes();
      grid = &m_grids[grid->parent];
    } else {
      break;
    }
  }
  for (auto& [key, finding] : std::exchange(m_refusals, {}))
    machine.reporter.add(Problem::Refused, key.first, key.first, std::move(finding));
  if (hasTime || !isSound()) return blocksDone;
  std::set<uint64_t> unfinished;
  for (const uint32_t child : std::span(m_grids[0].children).subspan(m_grids[0].childrenBegun - 1))
    unfinished.insert(m_grids[child].point.block);
  return blocksDone - std::min<uint64_t>(blocksDone, unfinished.size());
}

}  // namespace launchlab::sim
