#include "core/program/runtime/streams/page_guard.h"

#include <sys/mman.h>

#include <algorithm>

#include "core/program/runtime/context.h"
#include "core/program/runtime/mistakes/crashes.h"

namespace launchlab::runtime {
namespace {

constexpr uint64_t mostBytesSearched = 1024;
constexpr size_t mostUsesOfAKernel = 64;

}  // namespace

void PageGuard::addIndirectUses(Work& kernel) {
  Allocations& memory = m_context.memory;
  const auto add = [&](uint64_t address) {
    const Allocation* allocation = memory.find(address);
    if (allocation != nullptr && kernel.uses.size() < mostUsesOfAKernel &&
        std::ranges::count(kernel.uses, allocation->address, &Use::address) == 0)
      kernel.uses.push_back({allocation->address, allocation->bytes, true, true});
  };
  for (const uint64_t variable : memory.managedVariables()) add(variable);
  for (size_t i = 0; i < kernel.uses.size(); ++i) {  // NOLINT(modernize-loop-convert): it grows
    Allocation* allocation = memory.find(kernel.uses[i].address);
    if (allocation == nullptr) continue;
    const uint64_t bytes = std::min(allocation->bytes, mostBytesSearched);
    if (!covers(allocation->address, allocation->address + bytes)) {
      std::vector<Use> found;
      memory.addUses(found, {memory.contents(allocation->address, bytes, false), bytes}, true);
      allocation->history.pointsTo.clear();
      for (const Use& use : found) allocation->history.pointsTo.push_back(use.address);
    }
    for (const uint64_t address : allocation->history.pointsTo) add(address);
  }
}

void PageGuard::apply(const Stretch& stretch) {
  const auto& [isStrict, first, last] = stretch;
  mprotect(pointerTo(first), last - first, isStrict ? PROT_NONE : PROT_READ);
}

void PageGuard::protect(const Work& work) {
  const uint64_t page = hostPageBytes();
  for (const Use& use : work.uses) {
    const Allocation* allocation = m_context.memory.find(use.address);
    if (allocation == nullptr || !allocation->isHostVisible()) continue;
    uint64_t first = roundDown(use.address, page);
    uint64_t last = roundUp(use.end(), page);
    if (allocation->kind == MemoryKind::Registered) {
      // Its first and last pages also hold other things of the program's.
      if ((allocation->flags & cudaHostRegisterReadOnly) != 0) continue;
      first = std::max(first, roundUp(allocation->address, page));
      last = std::min(last, roundDown(allocation->address + allocation->bytes, page));
    }
    const Stretch stretch{use.writes, first, last};
    if (first >= last || m_stretches.contains(stretch) || !prepareForFaults()) continue;
    m_stretches.insert(stretch);
    m_isUp = true;
    apply(stretch);
    for (auto other = m_stretches.lower_bound({true, 0, 0}); !use.writes && other != m_stretches.end(); ++other)
      if (std::get<1>(*other) < last && first < std::get<2>(*other)) apply(*other);
  }
}

void PageGuard::lift() {
  for (const auto& [isStrict, first, last] : m_stretches)
    mprotect(pointerTo(first), last - first, PROT_READ | PROT_WRITE);
  m_stretches.clear();
  m_hasOpenings = false;
  m_isUp = false;
}

bool PageGuard::open(uint64_t address) {
  const Allocation* allocation = m_context.memory.findByPage(address);
  if (allocation == nullptr || !allocation->isHostVisible()) return false;
  if (allocation->kind == MemoryKind::Registered && (allocation->flags & cudaHostRegisterReadOnly) != 0) return false;
  m_hasOpenings = true;
  const uint64_t page = hostPageBytes();
  if (mprotect(pointerTo(roundDown(address, page)), page, PROT_READ | PROT_WRITE) == 0) return true;
  // Linux allows a process only so many differently protected stretches.
  const bool wasUp = m_isUp;
  lift();
  return wasUp;
}

void PageGuard::close() {
  if (std::exchange(m_hasOpenings, false)) std::ranges::for_each(m_stretches, apply);
}

bool PageGuard::coversEverything() const {
  return std::ranges::all_of(m_context.memory.all(), [&](const Allocation& it) {
    return !it.isHostVisible() || (it.kind != MemoryKind::Registered && covers(it.address, it.address + it.bytes));
  });
}

bool PageGuard::covers(uint64_t first, uint64_t last) const {
  return std::ranges::any_of(m_stretches,
                             [&](const Stretch& it) { return std::get<1>(it) < last && first < std::get<2>(it); });
}

}  // namespace launchlab::runtime
