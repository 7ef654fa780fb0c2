#pragma once

#include <map>

#include "core/program/runtime/context.h"
#include "core/program/runtime/streams/footprint.h"

namespace launchlab::runtime {

/// The host's use of pinned or managed memory before it has waited. It goes on with what is there, and is judged when
/// the work has run and shown which bytes it really uses.
class EarlyTouches : public Part {
 public:
  explicit EarlyTouches(Context& context) : m_context(context) {}

  /// What the thread that faulted is to do. After a single step its page must be closed again, so that a harmless
  /// access does not hide the next one.
  enum class Sequel : uint8_t { Crash, GoOn, Step };

  Sequel handleFault(uint64_t address, bool writes, uintptr_t instruction);
  /// A system call does not fault but fails, so the work that guards its buffer runs first.
  void beforeSystemCall(uint64_t address, uint64_t bytes, bool writes);
  void judge(const Queued& queued, const Footprint& footprint);

 private:
  /// The latest first.
  std::vector<Mark> workInTheWayOf(const EarlyTouch& touch);
  /// Gives a host that polls the work that it waits for, and no more.
  void servePoll(const EarlyTouch& touch, const std::vector<Mark>& suspects);
  void report(const Queued& queued, const EarlyTouch& touch, bool workWrites);

  Context& m_context;
  /// Since this much work had been queued: instructions and their addresses, with the round in which each came.
  std::map<std::pair<uintptr_t, uint64_t>, uint64_t> m_faults;
  uint64_t m_faultsSince = 0;
  uint64_t m_stepsSince = 0;
  uint64_t m_steps = 0;
};

}  // namespace launchlab::runtime
