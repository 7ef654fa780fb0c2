#pragma once

#include <map>
#include <optional>
#include <set>

#include "core/program/runtime/streams/queued.h"

namespace launchlab::runtime {

/// A set of addresses.
class Spans {
 public:
  using Span = std::pair<uint64_t, uint64_t>;

  /// Once it has very many gaps it takes no more, so it may lack some but never has too many.
  void add(uint64_t first, uint64_t last);
  [[nodiscard]] bool meets(uint64_t first, uint64_t last) const;
  [[nodiscard]] bool isEmpty() const { return m_ends.empty(); }
  /// The first stretch that both have, and that `counts`.
  [[nodiscard]] std::optional<Span> firstShared(const Spans& other, const std::function<bool(Span)>& counts) const;

 private:
  std::map<uint64_t, uint64_t> m_ends;
};

/// The bytes that one run of some work really used, within the allocations that something else may use too.
class Footprint : public sim::Listener {
 public:
  /// Just before the work runs.
  Footprint(Context& context, const Queued& queued, std::set<uint64_t> allocations);
  /// Just after.
  void finish();

  bool follows(const sim::Warp& warp, const sim::Region& region, const sim::Access& access) override;
  void accessed(const sim::Warp& warp, const sim::AccessEvent& event) override;
  void transferred(const sim::Region& region, sim::ByteRange bytes, bool isWritten) override;

  /// Whether one of its flags or locks was used by that work, or has changed since that began.
  [[nodiscard]] bool mayHaveHeardFrom(const Footprint& earlier) const;
  /// Writing what is already there harms nobody.
  [[nodiscard]] bool changed(Spans::Span span) const;

  /// Frees what only `changed` needs.
  void forgetChanges() { m_changes = {}; }

  std::string label;
  const Site* site;
  uint64_t stream;
  uint64_t sequence;
  Spans reads;
  Spans writes;
  Spans atomics;
  Spans volatiles;
  /// It is a kernel that read a flag or took a lock.
  bool lookedAtAFlag = false;

 private:
  struct Change {
    uint64_t address = 0;
    std::string before;
    std::string after;
  };

  [[nodiscard]] bool isContested(const sim::Region& region) const;
  void findFlags();

  Context& m_context;
  std::set<uint64_t> m_allocations;
  std::vector<Change> m_changes;
  /// By address, what it found in the small buffers and variables, which a kernel may reach without being given them.
  std::map<uint64_t, std::string> m_small;
  /// Those of them that it used atomically or as volatile.
  std::set<uint64_t> m_flags;
  bool m_isKernel;
};

}  // namespace launchlab::runtime
