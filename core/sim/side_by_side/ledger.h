#pragma once

#include <map>
#include <mutex>

#include "core/sim/side_by_side/lessons.h"
#include "core/sim/side_by_side/region_claims.h"

namespace launchlab::sim {

/// An atomic whose result nobody reads. It can wait for its block's turn, which keeps a sum of floats the same.
struct LateAtomic {
  RegionClaims* claims;
  char* data;
  uint64_t operand;
  uint32_t offset;
  /// The instruction's.
  uint32_t flags;
};

/// What the cores of one attempt share: the claims on every buffer, and the atomics that wait. Any thread may call it.
class Ledger {
 public:
  /// With more atomics waiting than this, blocks run in order.
  static constexpr size_t mostLateAtomics = 1 << 21;

  Ledger(Lessons& lessons, uint64_t threads) : m_lessons(lessons), m_threads(threads) {}

  /// Null for a buffer that is taken to be only read. The first access of the attempt decides.
  RegionClaims* claimsOn(Region& region, bool writes, uint32_t unitBytes);
  [[nodiscard]] Lessons::Shared lessonOf(size_t sharedArray);
  /// Each throws StartOver.
  [[noreturn]] void learnOfWrites(const Region& region, uint32_t unitBytes);
  [[noreturn]] void learnOfShared(size_t array, Lessons::Shared needed);

  /// The atomics of `count` blocks from `first`. They happen once those of all earlier blocks have.
  void handIn(uint64_t first, uint64_t count, std::vector<LateAtomic> atomics);
  [[nodiscard]] bool isBacklogged() const { return m_atomicsWaiting > mostLateAtomics; }
  /// For when blocks are left out.
  void stopOrderingAtomics();

  void keep();
  void undo();

 private:
  void applyEarliestAtomics();

  std::mutex m_mutex;
  Lessons& m_lessons;
  uint64_t m_threads;
  std::map<Region*, std::unique_ptr<RegionClaims>> m_claims;

  std::mutex m_atomicsMutex;
  std::map<uint64_t, std::pair<uint64_t, std::vector<LateAtomic>>> m_atomics;
  uint64_t m_nextBlock = 0;
  bool m_ordersAtomics = true;
  std::atomic<size_t> m_atomicsWaiting = 0;
};

}  // namespace launchlab::sim
