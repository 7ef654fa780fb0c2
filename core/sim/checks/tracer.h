#pragma once

#include <map>

#include "core/engine/run/access_log.h"
#include "core/engine/run/backend.h"
#include "core/experiment/plan.h"
#include "core/sim/checks/races.h"

namespace launchlab::sim {

/// Answers a AccessQuery. It hears each lane's access to the query's array, and every access of the query's warp.
class Tracer {
 public:
  /// Thrown through the simulator once the rest of the run can add nothing.
  struct Done {};

  /// Where one lane's access points, which may be outside its array.
  struct Target {
    /// Null for the stack.
    const Region* region;
    const std::string& name;
    uint64_t arrayBytes;
    int64_t offset;
    bool isUndefined;
  };

  Tracer(AccessQuery query, const Plan& plan) : m_query(std::move(query)), m_plan(plan) {}

  /// Whether to trace this launch. Repeats with the first one's shape are traced together.
  bool begin(const KernelLaunch& launch, const Machine& machine, const Region* parameters);
  /// Whether this warp's access must be made a lane at a time, so that note() hears of it.
  bool follows(const Warp& warp, const Region& region, const Access& access);
  void note(const Warp& warp, unsigned lane, const Target& target, const Access& access, bool writes);
  void end(bool isCutShort);

  /// Nothing when the launch was never reached.
  std::optional<AccessLog> take();

 private:
  uint32_t indexOf(const Target& target, const Access& access);
  [[nodiscard]] bool isQueriedWarp(const Warp& warp) const;
  [[nodiscard]] bool isMapped(const Warp& warp, uint32_t array) const;
  void noteInMap(const Warp& warp, unsigned lane, const Target& target, const Access& access, bool writes,
                 const LoggedArray& array);
  void noteInList(const Warp& warp, unsigned lane, int64_t offset, const WarpAccess& access);

  AccessQuery m_query;
  const Plan& m_plan;
  std::optional<AccessLog> m_trace;
  const Region* m_parameters = nullptr;
  const Region* m_mappedGlobal = nullptr;
  std::map<const Region*, uint32_t> m_indices;
  std::vector<Touch> m_writers;
  std::vector<Touch> m_readers;
  std::map<int64_t, Overrun> m_overruns;
  std::map<std::pair<uint32_t, uint32_t>, uint32_t> m_timesListed;
  /// Of the access being gathered, which is dropped if it is not in the list.
  WarpAccess m_latest;
  uint64_t m_latestInstruction = 0;
  bool m_latestIsListed = false;
};

}  // namespace launchlab::sim
