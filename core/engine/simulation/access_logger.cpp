#include <fmt/core.h>

#include "core/base/memory_units.h"
#include "core/base/resource_limits.h"
#include "core/base/units.h"
#include "core/engine/debug/declared_shapes.h"
#include "core/engine/run/runner.h"
#include "core/engine/simulation/simulated_backend.h"
#include "core/sim/bulk/bulk_request.h"
#include "core/sim/cluster.h"

namespace launchlab::engine {
namespace {

using ArraySpace = LoggedArray::Space;

constexpr size_t mostOverruns = 16384;
constexpr size_t mostAccesses = 8192;
/// So that a long loop does not crowd out the lines after it.
constexpr uint32_t mostAccessesOfOneLine = 2048;

/// Thrown through the simulator once the rest of the run can add nothing.
struct Answered {};

void remember(Touch& first, const Touch& now) {
  if (!first) first = now;
  if (first.who != now.who) first.othersToo = 1;
  first.wasUndefined |= now.wasUndefined;
}

/// A simulator that listens to one of its launches: to every access to the query's array, and of the query's warp.
class AccessLogger final : public SimulatedBackend, private sim::Listener {
 public:
  AccessLogger(const Job& job, const ProgressSink& report)
      : SimulatedBackend(job.device, job.options, report),
        m_query(std::get<AccessQuery>(job.options.mode)),
        m_plan(job.subject.plan) {}

  /// Nothing when the launch was never reached.
  std::optional<AccessLog> take() {
    if (!m_log) return std::nullopt;
    for (const std::vector<Touch>* touches : {&m_readers, &m_writers}) {
      for (uint64_t index = 0; index < touches->size(); ++index) {
        if ((*touches)[index].wasUndefined == 0) continue;
        if (m_log->readUndefined.empty()) m_log->readUndefined = experiment::BitSet::ofSize(touches->size());
        m_log->readUndefined.set(index);
      }
    }
    m_log->writers = TouchMap::of(std::exchange(m_writers, {}));
    m_log->readers = TouchMap::of(std::exchange(m_readers, {}));
    for (const auto& [index, overrun] : m_overruns) m_log->overruns.push_back(overrun);
    return std::exchange(m_log, {});
  }

 private:
  /// Repeats with the first one's shape are logged together.
  void runToTheEnd(sim::KernelRun& run, const KernelCall& launch) override {
    const LaunchConfig& config = launch.config;
    if (launch.index == m_query.launch && !m_log) begin(launch, run.machine().code);
    const bool isLogged = launch.index == m_query.launch && m_log->grid == config.grid && m_log->block == config.block;
    m_indices.clear();  // shared arrays are made afresh for each launch
    if (isLogged) run.listen(*this, {sim::Topic::Accesses, sim::Topic::Warps});
    run.run();
    if (isLogged) end(run.blocksDone() != volume(config.grid));
  }

  void begin(const KernelCall& launch, const sim::Code& code) {
    m_log = {launch.config.grid, launch.config.block};
    for (const sim::Site& site : code.sites) m_log->lines.push_back({site.file, site.line});
    // A buffer that no thread touches has a picture too.
    for (const std::string& name : m_plan.findLaunch(launch.index)->buffers())
      for (const sim::Region& region : memory().regions())
        if (region.name == name) indexOf(&region, region.bytes, 1);
  }

  void warpBegan(const sim::Warp& warp) override {
    if (m_query.array.empty() && warp.block->number > m_query.block && !warp.machine->config.cooperative &&
        !warp.machine->order.isSpread() && warp.block->rank == 0)
      throw Answered{};
  }

  bool follows(const sim::Warp& warp, const sim::Region& region, const sim::Access& access) override {
    if (warp.machine->origin && region.isShared) return false;
    const uint32_t array = indexOf(&region, region.bytes, access.elementBytes);
    return isQueriedWarp(warp) || isMapped(warp, &region, m_log->arrays[array]);
  }

  void accessed(const sim::Warp& warp, const sim::AccessEvent& event) override {
    if (warp.machine->origin && (event.region == nullptr || event.region->isShared)) return;
    const sim::Access& access = event.access;
    const uint32_t index = indexOf(event.region, event.arrayBytes, access.elementBytes);
    const LoggedArray& array = m_log->arrays[index];
    sim::forEachLane(isMapped(warp, event.region, array) ? event.lanes : 0, [&](unsigned lane) {
      if (array.space != ArraySpace::Local || warp.threadOf(lane) == m_query.thread)
        noteInMap(warp, lane, event, array);
    });
    if (!isQueriedWarp(warp)) return;
    const bool isBulk = sim::isBulkCopy(warp.machine->code.instructions[access.pc]);
    if (m_log->accesses.size() < mostAccesses && ++m_timesListed[{index, access.site}] <= mostAccessesOfOneLine)
      m_log->accesses.push_back({index, access.site, event.writes, access.strength == sim::Strength::Atomic,
                                 access.bytes, event.lanes, event.offsets, isBulk});
    else
      m_log->hasEveryAccess = false;
  }

  uint32_t indexOf(const sim::Region* region, uint64_t bytes, uint32_t elementBytes) {
    const auto [known, isNew] = m_indices.try_emplace(region);
    if (!isNew) return known->second;
    std::vector<LoggedArray>& arrays = m_log->arrays;
    ArraySpace space = ArraySpace::Local;
    if (region != nullptr) space = region->isShared ? ArraySpace::Shared : ArraySpace::Global;
    // A buffer and a shared array may have one name.
    std::string name = sim::arrayName(region);
    const experiment::BufferPlan* buffer = m_plan.findBuffer(name);
    if (buffer != nullptr && space == ArraySpace::Shared) name.insert(0, "shared ");
    if (region != nullptr && region->blockBytes != 0) {
      name += fmt::format(", up to {} each", formatBytes(region->blockBytes));
      std::vector<uint64_t>& slabs = m_slabs[name];
      if (std::ranges::count(slabs, region->number) == 0) slabs.push_back(region->number);
      if (slabs[0] != region->number)
        name += fmt::format(", part {}", std::ranges::find(slabs, region->number) - slabs.begin() + 1);
    }
    if (m_log->findArray(name) == nullptr) {
      if (buffer != nullptr && space == ArraySpace::Global)
        arrays.push_back({name, space, static_cast<uint32_t>(experiment::sizeOf(buffer->type)), buffer->shape});
      else
        arrays.push_back({name, space, elementBytes, {bytes / elementBytes}});
    }
    if (name == m_query.array && space == ArraySpace::Global) m_mappedGlobal = region;
    return known->second = m_log->findArray(name) - arrays.data();
  }

  [[nodiscard]] bool isQueriedWarp(const sim::Warp& warp) const {
    return !warp.machine->origin && warp.block->number == m_query.block &&
           warp.index == m_query.thread / sim::laneCount;
  }

  [[nodiscard]] bool isMapped(const sim::Warp& warp, const sim::Region* region, const LoggedArray& array) const {
    return array.name == m_query.array &&
           (array.space == ArraySpace::Global || sim::ownerOf(*warp.block, region) == m_query.block);
  }

  void noteInMap(const sim::Warp& warp, unsigned lane, const sim::AccessEvent& event, const LoggedArray& array) {
    const auto count = static_cast<int64_t>(experiment::elementCount(array.shape));
    std::vector<Touch>& touches = event.writes ? m_writers : m_readers;
    // At worst, packing them takes as much again.
    if (touches.empty()) requireHostMemory(2 * sizeof(Touch) * count, "The picture of an array");
    touches.resize(count);
    // A child's accesses are drawn as those of the thread that launched it.
    const sim::ChildOrigin who =
        warp.machine->origin.value_or(sim::ChildOrigin{{}, warp.block->number, warp.threadOf(lane)});
    Touch now{static_cast<uint32_t>((who.block * volume(m_log->block)) + who.thread + 1)};
    now.line = event.access.site <= Touch::lastLine ? event.access.site : 0;
    now.isAtomic = event.access.strength == sim::Strength::Atomic ? 1 : 0;
    now.wasUndefined = (event.readUnwritten >> lane) & 1;

    const int64_t last = unitOf(event.offsets[lane] + event.access.bytes - 1, array.elementBytes);
    for (int64_t index = unitOf(event.offsets[lane], array.elementBytes); index <= last; ++index) {
      if (index >= 0 && index < count)
        remember(touches[index], now);
      else if (m_overruns.size() < mostOverruns || m_overruns.contains(index))
        remember(m_overruns.try_emplace(index, Overrun{index, now, event.writes}).first->second.touch, now);
    }
  }

  void end(bool wasCut) {
    m_log->isCutShort = wasCut;
    const LoggedArray* array = m_log->findArray(m_query.array);
    if (array == nullptr) return;
    const uint64_t count = experiment::elementCount(array->shape);
    m_log->neverWritten = {};
    if (wasCut || (m_mappedGlobal != nullptr && m_mappedGlobal->undefinedBytes == 0)) return;
    for (uint64_t index = 0; index < count; ++index) {
      const bool isBlank = m_mappedGlobal != nullptr
                               ? m_mappedGlobal->stateAt(index * array->elementBytes) == sim::neverWritten
                               : m_writers.empty() || !m_writers[index];
      if (isBlank && m_log->neverWritten.empty()) m_log->neverWritten = experiment::BitSet::ofSize(count);
      if (isBlank) m_log->neverWritten.set(index);
    }
  }

  AccessQuery m_query;
  const experiment::Plan& m_plan;
  std::optional<AccessLog> m_log;
  const sim::Region* m_mappedGlobal = nullptr;
  std::map<const sim::Region*, uint32_t> m_indices;
  /// The numbers of the heap's regions that share each name.
  std::map<std::string, std::vector<uint64_t>> m_slabs;
  std::vector<Touch> m_writers;
  std::vector<Touch> m_readers;
  std::map<int64_t, Overrun> m_overruns;
  std::map<std::pair<uint32_t, uint32_t>, uint32_t> m_timesListed;
};

}  // namespace

Execution logAccesses(Job job, HostData& data, const ProgressSink& report) {
  job.subject.program = programOf(job.subject);
  const int last = std::get<AccessQuery>(job.options.mode).launch;
  std::erase_if(job.subject.plan.launches, [&](const experiment::LaunchPlan& launch) { return launch.index > last; });
  AccessLogger logger(job, report);
  Execution execution;
  try {
    execution = observeLaunches(job, data, logger, report);
    data.forgetUnused();
  } catch (const Answered&) {
    execution = {};
  }
  execution.accessLog = logger.take();
  if (execution.accessLog) giveDeclaredShapes(*execution.accessLog, job.subject);
  return execution;
}

}  // namespace launchlab::engine
