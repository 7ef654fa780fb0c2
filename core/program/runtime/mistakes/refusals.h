#pragma once

#include <set>
#include <thread>

#include "core/program/runtime/context.h"

namespace launchlab::runtime {

/// Follows each error that the program is given: whether anybody looks at it, and whether the program gets over it.
class Refusals : public Part {
 public:
  explicit Refusals(Context& context) : m_context(context) {}

  void noteRefusal(Call& call, cudaError_t error, Findings explanation);
  void noteSuccess(Call& call);
  /// This thread has asked for the last error, and been told one.
  void noteSeen();
  /// At the program's end. One that failed has got over only what it tried again with success.
  void forgiveRecovered(bool programFailed);
  void reset() override { m_wasReset = true; }

 private:
  /// All the times that one line got one error.
  struct Refused {
    Step::Kind kind = Step::Kind::Other;
    std::string kernel;
    std::string errorName;
    std::set<Recorder::FindingId> findings;
    std::optional<Recorder::FindingId> unchecked;
    /// Whose last error it became.
    std::thread::id thread;
    bool wasSeen = false;
    /// Nothing is known but the error.
    bool isUnexplained = false;
    /// Counted in successful calls.
    uint64_t lastAt = 0;
  };
  using Key = std::pair<const Site*, cudaError_t>;

  void markSeen(Refused& refused) const;
  [[nodiscard]] bool hasRecovered(const Key& key, const Refused& refused, bool programFailed);

  Context& m_context;
  std::map<Key, Refused> m_refused;
  /// With when each last did.
  std::map<const Site*, uint64_t> m_sitesThatSucceeded;
  std::set<int> m_launchesThatSucceeded;
  uint64_t m_successes = 0;
  uint64_t m_lastWork = 0;
  bool m_wasReset = false;
};

}  // namespace launchlab::runtime
