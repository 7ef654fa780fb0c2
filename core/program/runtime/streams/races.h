#pragma once

#include "core/program/runtime/streams/footprint.h"

namespace launchlab::runtime {

/// What a kernel that waits on a flag may have put in order is no race: for all that follows it, or for null all.
void forgetRivals(const Pending& pending, const Queued* waiter);
/// Of work that has just run: whether a flag or a lock may have ordered it after its rivals.
bool mayHaveWaited(const Queued& queued);

/// Finds work that nothing orders, and that uses the same bytes.
class StreamRaces {
 public:
  explicit StreamRaces(Context& context) : m_context(context) {}

  /// Before it runs: the queued work that it may race with. Adds the allocations at stake, also with its own rivals.
  std::vector<Mark> rivalsOf(const Queued& queued, const Pending& pending, std::set<uint64_t>& allocations);
  /// After: judges it against those that ran before it, and leaves its footprint for the others.
  void judge(const Queued& queued, const std::shared_ptr<const Footprint>& footprint, const std::vector<Mark>& rivals);

 private:
  void report(const Footprint& writer, const Footprint& other, bool otherWrites, Spans::Span span);

  Context& m_context;
  /// Following a kernel's accesses is slow, so each line gets only so many turns.
  std::map<const Site*, int> m_timesFollowed;
};

}  // namespace launchlab::runtime
