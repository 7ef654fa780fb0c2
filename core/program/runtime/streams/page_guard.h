#pragma once

#include <atomic>
#include <set>
#include <tuple>

#include "core/program/runtime/streams/queued.h"

namespace launchlab::runtime {

/// Protects the pinned and managed pages that queued work uses, so that the host faults where it comes too early.
class PageGuard {
 public:
  explicit PageGuard(Context& context) : m_context(context) {}

  /// A kernel also reaches managed variables, and whatever its small buffers point to.
  void addIndirectUses(Work& kernel);
  void protect(const Work& work);
  void lift();
  /// Lets the host at one page, until `close`. False unless that is pinned or managed memory.
  bool open(uint64_t address);
  void close();

  [[nodiscard]] bool covers(uint64_t first, uint64_t last) const;
  /// Whether the host would fault in all the memory that kernels could signal it through.
  [[nodiscard]] bool coversEverything() const;
  /// It takes no lock.
  [[nodiscard]] bool isUp() const { return m_isUp; }

 private:
  /// Whether the host may not even read, and the pages. The stricter ones come last, and so prevail.
  using Stretch = std::tuple<bool, uint64_t, uint64_t>;

  static void apply(const Stretch& stretch);

  Context& m_context;
  std::set<Stretch> m_stretches;
  bool m_hasOpenings = false;
  std::atomic<bool> m_isUp = false;
};

}  // namespace launchlab::runtime
