#include "core/engine/run/access_cost.h"
#include "core/sim/checks/traffic.h"
#include "tests/support/matchers.h"
// After GoogleTest, which it builds on.
#include <rapidcheck/gtest.h>

namespace launchlab::test {
using namespace engine;

RC_GTEST_PROP(Traffic, TheCountersAgreeWithTheMemoryView, ()) {
  WarpAccess access{.bytes = *rc::gen::element(1U, 2U, 4U, 8U, 16U)};
  access.activeLanes = *rc::gen::resize(100, rc::gen::nonZero<uint32_t>());
  const int elements = *rc::gen::element(8, 64, 1024);
  sim::Footprint footprint;
  for (size_t lane = 0; lane < warpSize; ++lane)
    access.offsets[lane] = footprint.offsets[lane] =
        access.bytes * *rc::gen::resize(100, rc::gen::inRange(0, elements));
  const auto costIn = [&](bool shared) {
    sim::Region region("a", 0, shared);
    footprint.region = &region;
    sim::LineCost cost;
    sim::countTraffic(cost, footprint, access.activeLanes, access.bytes);
    footprint.region = nullptr;
    return cost;
  };
  RC_ASSERT(costIn(false).sectors == sectorsOf(access).size());

  // The view shows the worst part of a wide access, and the counters add the parts up.
  const uint32_t together = lanesServedTogether(access.bytes);
  uint64_t conflicts = 0;
  for (uint32_t first = 0; first < warpSize; first += together) {
    WarpAccess part = access;
    part.activeLanes &= UINT32_MAX >> (warpSize - together) << first;
    conflicts += conflictDegree(part) - 1;
  }
  RC_ASSERT(costIn(true).bankConflicts == conflicts);
}

}  // namespace launchlab::test
