#pragma once

#include <functional>
#include <map>
#include <set>

#include "core/launch/finding.h"
#include "core/sim/region.h"

namespace launchlab::sim {

/// Causes come before what may follow from them.
enum class Problem : uint8_t {
  Misaligned,
  OutOfBounds,
  BarrierDivergence,
  WarpMask,
  SharedRace,
  GlobalRace,
  Uninitialized,
  Assert,
  Trap,
  Timeout,
  SameValueSharedRace,
  SameValueGlobalRace
};

/// "line 12", or what stands for it in code that is not the user's.
std::string lineOf(const Warp& warp, uint32_t site);
/// "thread 5 of block (1, 2)"
std::string threadName(const Warp& warp, uint64_t block, uint64_t thread);
int64_t elementIndex(int64_t offset, uint64_t elementBytes);
/// "tile[33]", in elements of the size accessed.
std::string elementName(const std::string& array, int64_t offset, uint64_t elementBytes);

/// Gathers findings. A repeat on the same lines only adds to the first one's count.
class Reporter {
 public:
  void beginLaunch(int index) { m_launch = index; }

  /// `describe` is called for the first occurrence only, and need set only the message and the details.
  template <class Describe>
  void report(Problem problem, const Warp& warp, unsigned lane, uint32_t site, uint32_t otherSite,
              const Describe& describe) {
    const auto [entry, isNew] =
        m_findings.try_emplace({m_launch, problem, std::min(site, otherSite), std::max(site, otherSite)});
    if (isNew) describe(entry->second = locate(problem, warp, lane, site, otherSite));
    ++entry->second.count;
  }

  /// Notes a value that is undefined but may never be used. Returns what marks it in registers and memory.
  template <class Describe>
  Definedness suspect(Problem problem, const Warp& warp, unsigned lane, uint32_t site, const Describe& describe) {
    const Key key{m_launch, problem, site, site};
    for (size_t i = 0; i < m_suspects.size(); ++i)
      if (m_suspects[i].first == key) return static_cast<Definedness>(i + firstSuspect);
    if (m_suspects.size() + firstSuspect > UINT8_MAX) return defined;
    describe(m_suspects.emplace_back(key, locate(problem, warp, lane, site, site)).second);
    return static_cast<Definedness>(m_suspects.size() - 1 + firstSuspect);
  }

  /// The suspect was used: "decides a branch on line 9".
  void convict(Definedness suspect, uint64_t times, const std::function<std::string()>& use,
               Severity severity = Severity::Error);
  /// Convicts the suspects that ended up in buffers, and returns everything, causes first.
  Findings take(const GlobalMemory& memory, const std::set<std::string>& comparedBuffers);

 private:
  using Key = std::tuple<int, Problem, uint32_t, uint32_t>;
  static constexpr size_t firstSuspect = neverWritten + 1;

  [[nodiscard]] Finding locate(Problem problem, const Warp& warp, unsigned lane, uint32_t site,
                               uint32_t otherSite) const;

  int m_launch = 0;
  std::map<Key, Finding> m_findings;
  std::vector<std::pair<Key, Finding>> m_suspects;
};

}  // namespace launchlab::sim
