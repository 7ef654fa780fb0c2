#include "core/sim/side_by_side/ledger.h"

#include "core/sim/instructions/families.h"

namespace launchlab::sim {

RegionClaims* Ledger::claimsOn(Region& region, bool writes, uint32_t unitBytes) {
  const std::scoped_lock lock(m_mutex);
  const auto [entry, isNew] = m_claims.try_emplace(&region);
  const auto lesson = m_lessons.unitBytes.find(region.number);
  const bool isKnown = lesson != m_lessons.unitBytes.end();
  if (!isNew || !(writes || isKnown)) return entry->second.get();
  entry->second = std::make_unique<RegionClaims>(region, std::min(unitBytes, isKnown ? lesson->second : unitBytes));
  // With a thread for every few elements, most of it is about to be written.
  if (writes && region.bytes / 64 <= m_threads) region.data.expectFilling();
  return entry->second.get();
}

Lessons::Shared Ledger::lessonOf(size_t sharedArray) {
  const std::scoped_lock lock(m_mutex);
  return m_lessons.shared.at(sharedArray);
}

void Ledger::learnOfWrites(const Region& region, uint32_t unitBytes) {
  const std::scoped_lock lock(m_mutex);
  uint32_t& known = m_lessons.unitBytes.try_emplace(region.number, unitBytes).first->second;
  known = std::min(known, unitBytes);
  throw StartOver{};
}

void Ledger::learnOfShared(size_t array, Lessons::Shared needed) {
  const std::scoped_lock lock(m_mutex);
  Lessons::Shared& known = m_lessons.shared.at(array);
  known = {std::max(known.watch, needed.watch), std::min(known.unitBytes, needed.unitBytes)};
  throw StartOver{};
}

void Ledger::handIn(uint64_t first, uint64_t count, std::vector<LateAtomic> atomics) {
  const std::scoped_lock lock(m_atomicsMutex);
  m_atomicsWaiting += atomics.size();
  m_atomics[first] = {count, std::move(atomics)};
  while (!m_atomics.empty() && (m_atomics.begin()->first == m_nextBlock || !m_ordersAtomics)) applyEarliestAtomics();
}

void Ledger::stopOrderingAtomics() {
  const std::scoped_lock lock(m_atomicsMutex);
  m_ordersAtomics = false;
  while (!m_atomics.empty()) applyEarliestAtomics();
}

void Ledger::applyEarliestAtomics() {
  const auto entry = m_atomics.extract(m_atomics.begin());
  const auto& [count, atomics] = entry.mapped();
  m_nextBlock = entry.key() + count;
  m_atomicsWaiting -= atomics.size();
  for (const LateAtomic& atomic : atomics) {
    atomic.claims->claimForAtomics(atomic.offset, bytesOfAtomic(atomic.flags));
    applyAtomic(atomic.flags, atomic.data, atomic.operand);
  }
}

void Ledger::keep() {
  for (const auto& [region, claims] : m_claims)
    if (claims) claims->keep();
}

void Ledger::undo() {
  for (const auto& [region, claims] : m_claims)
    if (claims) claims->undo();
}

}  // namespace launchlab::sim
