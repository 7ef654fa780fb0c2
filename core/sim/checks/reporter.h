#pragma once

#include <functional>
#include <map>
#include <set>

#include "core/base/finding.h"
#include "core/base/launch_config.h"
#include "core/sim/global_memory.h"

namespace launchlab::sim {

struct Code;

/// Causes come before what may follow from them.
enum class Problem : uint8_t {
  Padding,
  FullHeap,
  Refused,
  Misaligned,
  OutOfBounds,
  BadCopy,
  BarrierDivergence,
  WarpMask,
  UnreadyBarrier,
  BarrierMisuse,
  PeerNotBegun,
  SharedRace,
  GlobalRace,
  CopyOverItself,
  PeerEnded,
  Uninitialized,
  Assert,
  Trap,
  Timeout,
  UnbegunChild,
  ClockRead,
  SameValueSharedRace,
  SameValueGlobalRace,
  ProxyFence,
  LateArrival
};

/// "line 12", or what stands for it in code that is not the user's.
std::string lineOf(const Warp& warp, uint32_t site);
/// "thread 5 of block (1, 2)"
std::string threadName(const Warp& warp, uint64_t block, uint64_t thread);
std::string threadName(const LaunchConfig& config, uint64_t block, uint64_t thread);
/// With -G, even atomicAdd and assert are functions of a library, and the user's line is that of the call.
uint32_t callingSite(const Warp& warp, unsigned lane);
/// "tile[33]", in elements of the size accessed.
std::string elementName(const std::string& array, int64_t offset, uint64_t elementBytes);

/// Thrown through the simulator when the run would go on by a value that it does not know.
struct Misled {};
/// Thrown after a fault that leaves nothing sensible to go on with. Machine::fault is then this.
struct Aborted {
  static constexpr const char* fault = "CUDA_ERROR_ILLEGAL_INSTRUCTION";
};

/// Ends an attempt to run blocks side by side. What they did is undone, and the launch runs again in order.
struct NotIndependent {};

/// Gathers findings. A repeat on the same lines only adds to the first one's count. While blocks run side by side it
/// changes nothing, and throws NotIndependent in place of any finding.
class Reporter {
 public:
  void beginLaunch(int index) { m_launch = index; }

  /// `describe` is called for the first occurrence only, and need set only the message and the details. One of a
  /// higher rank is described in its place.
  template <class Describe>
  void report(Problem problem, const Warp& warp, unsigned lane, uint32_t site, uint32_t otherSite,
              const Describe& describe, int rank = 0) {
    if (runsSideBySide(warp)) throw NotIndependent{};
    const auto [entry, isNew] =
        m_findings.try_emplace({m_launch, problem, std::min(site, otherSite), std::max(site, otherSite)});
    auto& [finding, highestRank] = entry->second;
    const uint64_t count = finding.count + 1;
    if (isNew || rank > highestRank) describe(finding = locate(problem, warp, lane, site, otherSite));
    finding.count = count;
    highestRank = std::max(highestRank, rank);
  }

  /// For one that is told when its thread is gone: locate it, describe it, and add it later.
  [[nodiscard]] Finding locate(Problem problem, const Warp& warp, unsigned lane, uint32_t site,
                               uint32_t otherSite) const;
  void add(Problem problem, uint32_t site, uint32_t otherSite, Finding finding);
  /// About a line, and no thread.
  void advise(Problem problem, const Code& code, uint32_t site, std::string message);

  /// Notes a value that is undefined but may never be used. Returns what marks it in registers and memory.
  template <class Describe>
  Definedness suspect(Problem problem, const Warp& warp, unsigned lane, uint32_t site, const Describe& describe) {
    if (runsSideBySide(warp)) return unnamedSuspect;
    const auto [entry, isNew] = m_numbers.try_emplace({m_launch, problem, site, site});
    if (!isNew) return entry->second;
    if (m_suspects.size() + firstNamed > UINT16_MAX) return entry->second = standIn(problem, site);
    describe(m_suspects.emplace_back(entry->first, locate(problem, warp, lane, site, site)).second);
    return entry->second = static_cast<Definedness>(m_suspects.size() - 1 + firstNamed);
  }

  /// The suspect was used: "decides a branch on line 9". Throws Misled for a value that is only unknown.
  void convict(Definedness suspect, uint64_t times, const std::function<std::string()>& use,
               Severity severity = Severity::Error);
  /// Convicts the suspects that ended up in buffers, and returns everything, causes first.
  Findings take(GlobalMemory& memory, const std::set<std::string>& comparedBuffers);
  /// Leaves those alone.
  Findings take();
  [[nodiscard]] const Finding& suspicionOf(Definedness suspect) const {
    return m_suspects.at(suspect - firstNamed).second;
  }

  /// Hears where each finding is first seen, and where each suspect is.
  std::function<void(FindingKind, const Warp&, unsigned lane)> onFinding;

 private:
  static constexpr Definedness unnamedSuspect = firstSuspect;
  static constexpr Definedness firstNamed = firstSuspect + 1;
  static bool runsSideBySide(const Warp& warp);

  using Key = std::tuple<int, Problem, uint32_t, uint32_t>;

  /// Once the numbers have run out: the same load in an earlier launch, or failing that the latest suspect.
  [[nodiscard]] Definedness standIn(Problem problem, uint32_t site) const;

  int m_launch = 0;
  std::map<Key, std::pair<Finding, int>> m_findings;
  std::vector<std::pair<Key, Finding>> m_suspects;
  std::map<Key, Definedness> m_numbers;
};

}  // namespace launchlab::sim
