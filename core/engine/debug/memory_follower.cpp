#include "core/engine/debug/memory_follower.h"

#include "core/base/resource_limits.h"

namespace launchlab::engine {
namespace {

constexpr uint64_t mostBytesKept = 4 << 20;
constexpr size_t mostArrays = 256;

experiment::Shape shapeOfDeclared(const DeclaredArray& declared, uint64_t bytes) {
  experiment::Shape shape(declared.extents.begin(), declared.extents.end());
  if (shape.empty()) shape = {0};
  shape[0] = 1;
  shape[0] = bytes / std::max<uint64_t>(saturatingMultiply(experiment::elementCount(shape), declared.element.bytes), 1);
  return shape;
}

experiment::BitSet unwrittenElementsOf(const sim::Region& region, const DebugArray& array) {
  if (region.undefinedBytes == 0) return {};
  experiment::BitSet unwritten = experiment::BitSet::ofSize(array.count());
  if (region.undefinedBytes == region.bytes) {
    std::ranges::fill(unwritten.bytes, '\xFF');
    return unwritten;
  }
  for (uint64_t index = 0; index < array.count(); ++index)
    if (!region.isDefined(index * array.type.bytes, 1)) unwritten.set(index);
  return unwritten;
}

}  // namespace

MemoryFollower::MemoryFollower(const sim::Warp& warp, const experiment::Plan& plan, const DebugSymbols& symbols,
                               Recording& recording)
    : m_recording(recording) {
  for (const sim::Region& region : warp.block->shared)
    if (!region.isReserved) add(region, nullptr, symbols);
  const sim::Machine& machine = *warp.machine;
  std::set<std::string> variables;
  for (const std::string& symbol : machine.code.variables)
    if (!symbol.starts_with('$')) variables.insert(sim::sourceNameOf(symbol));  // $ marks a string literal
  for (const sim::Region& region : machine.memory.regions())
    if (const experiment::BufferPlan* buffer = plan.findBuffer(region.name);
        buffer != nullptr || variables.contains(region.name))
      add(region, buffer != nullptr && buffer->bytes() == region.bytes ? buffer : nullptr, symbols);
}

void MemoryFollower::add(const sim::Region& region, const experiment::BufferPlan* buffer, const DebugSymbols& symbols) {
  if (region.bytes == 0 || m_indices.size() == mostArrays) return;
  DebugArray array{region.name, region.isShared, ElementType::UInt8, {region.bytes}, region.address, region.bytes};
  const auto declared = symbols.arrays.find(region.name);
  if (buffer != nullptr) {
    array.type = buffer->type;
    array.shape = buffer->shape;
  } else if (declared != symbols.arrays.end()) {
    array.type = declared->second.element;
    array.shape = shapeOfDeclared(declared->second, region.bytes);
  } else if (region.bytes % sizeof(uint32_t) == 0) {
    array.type = ElementType::UInt32;
    array.shape = {region.bytes / sizeof(uint32_t)};
  }
  requireHostMemory(region.bytes, "The debugger's copy of an array");
  array.contents.assign(&region.data[0], array.count() * array.type.bytes);
  array.unwritten = unwrittenElementsOf(region, array);
  m_indices[&region] = m_recording.arrays.size();
  m_recording.arrays.push_back(std::move(array));
  m_used.emplace_back();
}

void MemoryFollower::note(const sim::AccessEvent& event, DebugAccess access) {
  const auto index = m_indices.find(event.region);
  if (index == m_indices.end()) return;
  const sim::Region& region = *event.region;
  LanePool& pool = m_recording.pool;
  access.before = m_recording.steps.size();
  access.lanes = event.lanes;
  access.bytes = event.access.bytes;
  access.offsets = pool.add(std::bit_cast<LaneValues>(event.offsets), event.lanes);
  access.written = pool.bytes.size();
  access.array = index->second;
  access.elementBytes = region.elementBytes != 0 ? region.elementBytes : event.access.elementBytes;
  access.writes = event.writes;
  sim::ByteRange& used = m_used[access.array];
  sim::forEachLane(event.lanes, [&](unsigned lane) {
    const auto offset = static_cast<uint64_t>(event.offsets[lane]);
    if (!region.holds(region.address + offset, access.bytes)) return;
    used = used.with({offset, offset + access.bytes});
    if (event.writes) pool.add({&region.data[offset], access.bytes});
  });
  m_recording.accesses.add(access);
}

void MemoryFollower::finish() {
  for (size_t index = 0; index < m_used.size(); ++index) {
    DebugArray& array = m_recording.arrays[index];
    if (array.contents.size() <= mostBytesKept) continue;
    const uint64_t count = std::max<uint64_t>(mostBytesKept / array.type.bytes, 1);
    const uint64_t firstUsed = m_used[index].isEmpty() ? 0 : m_used[index].begin / array.type.bytes;
    const uint64_t margin = (count - std::min(count, m_used[index].bytes() / array.type.bytes)) / 2;
    array.firstKept = roundDown(std::min(firstUsed - std::min(firstUsed, margin), array.count() - count), CHAR_BIT);
    array.contents = array.contents.substr(array.firstKept * array.type.bytes, (count + CHAR_BIT) * array.type.bytes);
    if (auto& bits = array.unwritten.bytes; !bits.empty())
      bits = bits.substr(array.firstKept / CHAR_BIT, experiment::BitSet::ofSize(array.countKept()).bytes.size());
  }
}

}  // namespace launchlab::engine
