#include "core/engine/run/resident_memory.h"

#include <algorithm>

namespace launchlab::engine {

Address ResidentMemory::allocateAnew(const std::string& name, uint64_t bytes) {
  try {
    return m_backend.allocate(name, bytes);
  } catch (const DeviceError&) {
    releaseIdle();
    return m_backend.allocate(name, bytes);
  }
}

Address ResidentMemory::allocate(const std::string& name, uint64_t bytes) {
  for (Allocation& kept : m_allocations) {
    if (kept.busy || kept.owner || kept.bytes != bytes || kept.name != name) continue;
    kept.busy = true;
    return kept.address;
  }
  return m_allocations.emplace_back(Allocation{allocateAnew(name, bytes), bytes, name}).address;
}

Address ResidentMemory::copyOf(std::shared_ptr<const void> owner, std::span<const char> bytes) {
  for (Allocation& kept : m_allocations) {
    if (!kept.owner || kept.original != bytes.data() || kept.bytes != bytes.size()) continue;
    kept.busy = true;
    return kept.address;
  }
  Address address = 0;
  try {
    address = bytes.empty() ? 0 : allocateAnew("a resident copy", bytes.size());
  } catch (const DeviceError&) {
    return 0;
  }
  if (address == 0) return 0;
  m_allocations.push_back({address, bytes.size(), {}, std::move(owner), bytes.data()});
  m_backend.upload(address, bytes, false);
  return address;
}

bool ResidentMemory::copiesAreIntact() {
  constexpr uint64_t pieceBytes = 4 << 20;
  std::string piece;
  for (const Allocation& kept : m_allocations) {
    for (uint64_t start = 0; kept.owner && kept.busy && start < kept.bytes; start += pieceBytes) {
      piece.resize(std::min(pieceBytes, kept.bytes - start));
      m_backend.download(piece, kept.address + start);
      if (piece != std::string_view(kept.original + start, piece.size())) return false;
    }
  }
  return true;
}

void ResidentMemory::releaseIdle() {
  m_allocations.remove_if([&](const Allocation& kept) {
    if (!kept.busy) m_backend.release(kept.address);
    return !kept.busy;
  });
}

void ResidentMemory::beginRun() {
  releaseIdle();
  for (Allocation& kept : m_allocations) kept.busy = false;
}

void ResidentMemory::clear() {
  beginRun();
  releaseIdle();
}

}  // namespace launchlab::engine
