#pragma once

#include "core/base/json_output.h"
#include "core/engine/sweep/sweep_result.h"

namespace launchlab::engine {

/// The members of a saved point that are left out when they are empty, zero or false.
void forOptionalMembers(auto& point, const auto& member) {
  member("kind", point.kind);
  member("reason", point.reason);
  member("samples", point.samples);
  member("bottleneck", point.bottleneck);
  member("retimed", point.retimed);
  member("ties_with_best", point.tiesWithBest);
  member("kernel", point.kernel);
  member("grid", point.grid);
  member("block", point.block);
  member("shared", point.shared);
  member("registers", point.registers);
  member("spill_bytes", point.spillBytes);
  member("occupancy", point.occupancy);
  member("gpu", point.gpu);
}

/// An object with a value for each axis.
Json valuesAsJson(const SweepResult& sweep, const SweepPoint& point);

}  // namespace launchlab::engine
