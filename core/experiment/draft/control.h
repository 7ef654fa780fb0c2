#pragma once

#include "core/experiment/draft/reading.h"

namespace launchlab::experiment::draft {

/// Decides which statements are read, and at what pace: branches, loops and recursion.
class Control {
 public:
  enum class Flow : uint8_t { Next, Break, Continue, Return };

  explicit Control(Reading& reading) : m_reading(reading), m_unit(reading.unit) {}
  Flow execute(Span statements);
  /// Reads a function's body, whose parameters are in scope, and gives its result.
  Value run(Span body);
  /// Whether it leads to a launch, or to an allocation or a copy as well.
  bool reaches(Span span, bool launchesOnly);

 private:
  struct Frame {
    Value result;
    bool launches = false;
    bool mayHaveReturned = false;
  };

  Flow executeOne(const Statement& statement);
  void skim(Span span, const char* what);
  Flow branch(const Statement& statement, const Value& condition);
  Flow executeSwitch(const Statement& statement, const Value& chosen);
  Flow executeLoop(const Statement& loop);
  /// Nothing unless it plainly counts up.
  std::optional<Term> roundsOf(const Statement& loop, const Value& range);
  Flow stepThrough(const Statement& loop, const Value& range);
  bool cutsShort(const Statement& loop, const std::optional<Term>& rounds, int64_t done, size_t launchesBefore);

  Reading& m_reading;
  const Unit& m_unit;
  Frame m_frame;
  /// By where a function's body starts.
  std::map<size_t, int> m_callsUnderWay;
  std::map<std::pair<size_t, bool>, bool> m_reaches;
};

/// Whether it looks at the command line. With no arguments, a program's defaults stand.
inline bool readsOptions(const Unit& unit, Span span) { return unit.has(span, "argc argv"); }

}  // namespace launchlab::experiment::draft
