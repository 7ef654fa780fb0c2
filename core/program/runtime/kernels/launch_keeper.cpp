#include "core/program/runtime/kernels/launch_keeper.h"

#include <algorithm>
#include <set>

#include "core/base/resource_limits.h"
#include "core/program/runtime/kernels/pointer_words.h"
#include "core/sim/textures/texture.h"

namespace launchlab::runtime {
namespace {
using Kept = ListedLaunch::Kept;

/// Copying this much takes a small part of the time of a warp's instruction.
constexpr uint64_t bytesCopiedPerInstruction = 16;
constexpr uint64_t bytesAlwaysCopied = 16 << 10;

/// The regions that some pointers lead to, and those that their contents lead to.
class Reach {
 public:
  explicit Reach(sim::VirtualGpu& gpu) : m_memory(gpu.memory()), m_heap(gpu.heap()) {
    const auto all = m_memory.regions();
    m_lowest = all.front().address;
    m_highest = all.back().address + all.back().bytes;
  }

  /// A pointer to the end of an array counts too, and so does a texture's handle.
  void add(uint64_t pointer) {
    if (const auto* block = m_heap.near(pointer); block != nullptr && block->holds(pointer, 0)) m_heapPointer = pointer;
    if (sim::texture::findObject(m_memory, pointer) != nullptr) pointer = sim::texture::addressOfObject(pointer);
    const sim::Region* region = pointer >= m_lowest && pointer <= m_highest ? m_memory.near(pointer) : nullptr;
    if (region == nullptr || !region->holds(pointer, 0) || region->holdsParameters || !m_seen.insert(region).second)
      return;
    m_regions.push_back(region);
    m_bytes += region->bytes;
  }
  void addPointersIn(std::string_view bytes) {
    forEachWord(bytes, [&](uint64_t word, size_t /*offset*/) { add(word); });
  }
  /// False as soon as they take more than that.
  bool follow(uint64_t mostBytes) {
    for (size_t i = 0; i < m_regions.size() && m_bytes <= mostBytes; ++i)
      addPointersIn({&m_regions[i]->data[0], m_regions[i]->bytes});
    return m_bytes <= mostBytes;
  }

  [[nodiscard]] const std::vector<const sim::Region*>& regions() const { return m_regions; }
  [[nodiscard]] uint64_t bytes() const { return m_bytes; }
  /// One that leads to the device heap, or zero.
  [[nodiscard]] uint64_t heapPointer() const { return m_heapPointer; }

 private:
  sim::GlobalMemory& m_memory;
  const sim::DeviceHeap& m_heap;
  uint64_t m_heapPointer = 0;
  uint64_t m_lowest;
  uint64_t m_highest;
  std::set<const sim::Region*> m_seen;
  std::vector<const sim::Region*> m_regions;
  uint64_t m_bytes = 0;
};

uint64_t unwrittenTailOf(const sim::Region& region) {
  uint64_t end = region.bytes;
  if (region.undefinedBytes == end && region.suspectPieces.empty()) return end;
  while (end != 0 && region.stateAt(end - 1) == sim::neverWritten) --end;
  return region.bytes - end;
}

}  // namespace

std::optional<cuda::Launch::Memory> LaunchKeeper::memoryInReach(const Invocation& launch, uint64_t mostBytes) {
  const Function& function = *launch.listed->function;
  if (!function.decoded) return std::nullopt;
  Reach reach(m_context.gpu);
  for (const std::string& argument : launch.arguments) reach.addPointersIn(argument);
  std::map<uint64_t, std::string> symbols;
  for (const std::string& symbol : function.decoded->code->variables) {
    const uint64_t address = function.module->loaded->addressOf(symbol).value();
    symbols[address] = symbol;
    if (!symbol.starts_with('$')) reach.add(address);  // $ marks a string literal
  }
  if (!reach.follow(mostBytes)) return std::nullopt;
  requireHostMemory(reach.bytes(), "The copy of a launch's memory");

  cuda::Launch::Memory memory;
  memory.reserve(reach.regions().size());
  for (const sim::Region* region : reach.regions()) {
    const bool isVariable = symbols.contains(region->address);
    memory.push_back({isVariable ? symbols[region->address] : region->name, region->address,
                      std::string(&region->data[0], region->bytes), isVariable, unwrittenTailOf(*region)});
  }
  if (reach.heapPointer() != 0) memory.push_back({"a heap block", reach.heapPointer()});
  return memory;
}

uint64_t LaunchKeeper::roomFor(const ListedLaunch& listed) const {
  if (m_context.settings.launchToKeep) return listed.number == m_context.settings.launchToKeep ? saturated : 0;
  const uint64_t left = mostKeptBytes - std::min<uint64_t>(m_context.record.totals().keptBytes, mostKeptBytes);
  if (listed.kept == Kept::NothingYet) return left;
  return std::min(left, bytesAlwaysCopied + (listed.instructions * bytesCopiedPerInstruction));
}

void LaunchKeeper::keep(const Invocation& launch, const std::optional<cuda::Launch::Memory>& memory) {
  m_context.record.keepLaunch(*launch.listed->number, launch.arguments, memory);
  if (!memory) return;
  for (const cuda::Launch::Allocation& allocation : *memory)
    m_context.record.totals().keptBytes += allocation.contents.size();
}

void LaunchKeeper::before(const Invocation& launch) {
  const ListedLaunch& listed = *launch.listed;
  m_found.reset();
  if (!listed.number || listed.kept == Kept::Failing) return;
  m_found = memoryInReach(launch, roomFor(listed));
  // At once, since the program may be ended during the launch.
  if (listed.kept == Kept::NothingYet) keep(launch, std::exchange(m_found, std::nullopt));
}

void LaunchKeeper::after(const Invocation& launch, bool failed) {
  ListedLaunch& listed = *launch.listed;
  if (!listed.number || listed.kept == Kept::Failing) return;
  // Without this time's memory, the first's would only mislead.
  if (failed && listed.kept == Kept::First) keep(launch, m_found);
  listed.kept = failed ? Kept::Failing : Kept::First;
  m_found.reset();
}

void LaunchKeeper::keepRefused(Call& call, Stream& stream, const std::shared_ptr<Invocation>& launch) {
  if (!launch->listed->number || std::exchange(launch->listed->kept, Kept::Failing) == Kept::Failing) return;
  const auto keepIt = [this, launch](Running& /*running*/) {
    keep(*launch, memoryInReach(*launch, roomFor({.number = launch->listed->number})));
  };
  m_context.streams.submit(call, stream, {.run = keepIt});
}

}  // namespace launchlab::runtime
