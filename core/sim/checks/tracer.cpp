#include "core/sim/checks/tracer.h"

#include "core/base/memory_units.h"

namespace launchlab::sim {
namespace {

using ArraySpace = LoggedArray::Space;

constexpr size_t mostOverruns = 16384;
constexpr size_t mostAccesses = 8192;
/// So that a long loop does not crowd out the lines after it.
constexpr uint32_t mostAccessesOfOneLine = 2048;

void remember(Touch& first, const Touch& now) {
  if (!first) first = now;
  if (first.who != now.who) first.othersToo = 1;
  first.wasUndefined |= now.wasUndefined;
}

}  // namespace

bool Tracer::begin(const KernelLaunch& launch, const Machine& machine, const Region* parameters) {
  if (launch.index != m_query.launch) return false;
  m_parameters = parameters;
  m_indices.clear();  // shared arrays are made afresh for each launch
  if (m_trace) return m_trace->grid == launch.config.grid && m_trace->block == launch.config.block;
  m_trace = {launch.config.grid, launch.config.block};
  for (const Site& site : machine.code.sites) m_trace->lines.push_back({site.file, site.line});
  // A buffer that no thread touches has a picture too.
  for (const std::string& name : m_plan.findLaunch(launch.index)->buffers())
    for (const auto& region : machine.memory.regions())
      if (region && region->name == name) indexOf({region.get(), name, region->bytes, 0, false}, {.elementBytes = 1});
  return true;
}

uint32_t Tracer::indexOf(const Target& target, const Access& access) {
  const auto [known, isNew] = m_indices.try_emplace(target.region);
  if (!isNew) return known->second;
  std::vector<LoggedArray>& arrays = m_trace->arrays;
  ArraySpace space = ArraySpace::Local;
  if (target.region != nullptr) space = target.region->isShared ? ArraySpace::Shared : ArraySpace::Global;
  // A buffer and a shared array may have one name.
  const BufferPlan* buffer = m_plan.findBuffer(target.name);
  const std::string name = buffer != nullptr && space == ArraySpace::Shared ? "shared " + target.name : target.name;
  if (m_trace->findArray(name) == nullptr) {
    if (buffer != nullptr && space == ArraySpace::Global)
      arrays.push_back({name, space, static_cast<uint32_t>(sizeOf(buffer->type)), buffer->shape});
    else
      arrays.push_back({name, space, access.elementBytes, {target.arrayBytes / access.elementBytes}});
  }
  if (name == m_query.array && space == ArraySpace::Global) m_mappedGlobal = target.region;
  return known->second = m_trace->findArray(name) - arrays.data();
}

bool Tracer::isQueriedWarp(const Warp& warp) const {
  return warp.block->number == m_query.block && warp.index == m_query.thread / laneCount;
}

bool Tracer::isMapped(const Warp& warp, uint32_t array) const {
  const LoggedArray& traced = m_trace->arrays[array];
  return traced.name == m_query.array && (traced.space == ArraySpace::Global || warp.block->number == m_query.block);
}

bool Tracer::follows(const Warp& warp, const Region& region, const Access& access) {
  if (m_query.array.empty() && warp.block->number > m_query.block && !warp.machine->config.cooperative &&
      !warp.machine->order.isSpread())
    throw Done{};
  if (&region == m_parameters) return false;
  const uint32_t array = indexOf({&region, region.name, region.bytes, 0, false}, access);
  return isQueriedWarp(warp) || isMapped(warp, array);
}

void Tracer::note(const Warp& warp, unsigned lane, const Target& target, const Access& access, bool writes) {
  if (target.region == m_parameters) return;
  const uint32_t array = indexOf(target, access);
  const LoggedArray& traced = m_trace->arrays[array];
  if (isMapped(warp, array) && (traced.space != ArraySpace::Local || warp.threadOf(lane) == m_query.thread))
    noteInMap(warp, lane, target, access, writes, traced);
  if (isQueriedWarp(warp))
    noteInList(warp, lane, target.offset,
               {array, access.site, writes, access.strength == Strength::Atomic, access.bytes});
}

void Tracer::noteInMap(const Warp& warp, unsigned lane, const Target& target, const Access& access, bool writes,
                       const LoggedArray& array) {
  const auto count = static_cast<int64_t>(elementCount(array.shape));
  std::vector<Touch>& touches = writes ? m_writers : m_readers;
  touches.resize(count);
  Touch now{static_cast<uint32_t>((warp.block->number * volume(m_trace->block)) + warp.threadOf(lane) + 1)};
  now.line = access.site <= Touch::lastLine ? access.site : 0;
  now.isAtomic = access.strength == Strength::Atomic ? 1 : 0;
  // An atomic also reads.
  now.wasUndefined = target.isUndefined && (!writes || now.isAtomic != 0) ? 1 : 0;

  const int64_t last = unitOf(target.offset + access.bytes - 1, array.elementBytes);
  for (int64_t index = unitOf(target.offset, array.elementBytes); index <= last; ++index) {
    if (index >= 0 && index < count)
      remember(touches[index], now);
    else if (m_overruns.size() < mostOverruns || m_overruns.contains(index))
      remember(m_overruns.try_emplace(index, Overrun{index, now, writes}).first->second.touch, now);
  }
}

void Tracer::noteInList(const Warp& warp, unsigned lane, int64_t offset, const WarpAccess& access) {
  // The lanes of one access come in rising order.
  const bool continues = m_latest.activeLanes != 0 && m_latest.activeLanes >> lane == 0 &&
                         m_latestInstruction == warp.machine->instructionsRun && m_latest.array == access.array &&
                         m_latest.line == access.line && m_latest.writes == access.writes;
  std::vector<WarpAccess>& list = m_trace->accesses;
  if (!continues) {
    m_latest = access;
    m_latestInstruction = warp.machine->instructionsRun;
    m_latestIsListed =
        list.size() < mostAccesses && ++m_timesListed[{access.array, access.line}] <= mostAccessesOfOneLine;
    if (m_latestIsListed) list.push_back(access);
    m_trace->hasEveryAccess = m_trace->hasEveryAccess && m_latestIsListed;
  }
  m_latest.activeLanes |= 1U << lane;
  if (!m_latestIsListed) return;
  list.back().activeLanes = m_latest.activeLanes;
  list.back().offsets[lane] = offset;
}

void Tracer::end(bool isCutShort) {
  m_trace->isCutShort = isCutShort;
  const LoggedArray* array = m_trace->findArray(m_query.array);
  if (array == nullptr) return;
  const uint64_t count = elementCount(array->shape);
  m_trace->neverWritten = {};
  if (m_trace->isCutShort || (m_mappedGlobal != nullptr && m_mappedGlobal->undefinedBytes == 0)) return;
  for (uint64_t index = 0; index < count; ++index) {
    const bool isBlank = m_mappedGlobal != nullptr
                             ? m_mappedGlobal->stateAt(index * array->elementBytes) == neverWritten
                             : m_writers.empty() || !m_writers[index];
    if (isBlank && m_trace->neverWritten.empty()) m_trace->neverWritten = BitSet::ofSize(count);
    if (isBlank) m_trace->neverWritten.set(index);
  }
}

std::optional<AccessLog> Tracer::take() {
  if (!m_trace) return std::nullopt;
  for (const std::vector<Touch>* touches : {&m_readers, &m_writers}) {
    for (uint64_t index = 0; index < touches->size(); ++index) {
      if ((*touches)[index].wasUndefined == 0) continue;
      if (m_trace->readUndefined.empty()) m_trace->readUndefined = BitSet::ofSize(touches->size());
      m_trace->readUndefined.set(index);
    }
  }
  m_trace->writers = TouchMap::of(std::exchange(m_writers, {}));
  m_trace->readers = TouchMap::of(std::exchange(m_readers, {}));
  for (const auto& [index, overrun] : m_overruns) m_trace->overruns.push_back(overrun);
  return std::exchange(m_trace, {});
}

}  // namespace launchlab::sim
