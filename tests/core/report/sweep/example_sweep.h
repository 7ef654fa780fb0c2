#pragma once

#include "core/engine/sweep/sweep_result.h"

namespace launchlab::test {
using namespace experiment;
using namespace engine;

/// What tests/data/sweeps/format-1.json holds.
inline SweepResult exampleSweep() {
  const auto point = [](int64_t threads, Scalar scale, Status status) {
    const auto width = static_cast<uint64_t>(threads);
    return SweepPoint{.values = {threads, scale},
                      .status = status,
                      .kernel = "saxpy",
                      .grid = {4096 / width, 1, 1},
                      .block = {width, 1, 1},
                      .shared = 256,
                      .registers = 16};
  };
  const auto timed = [&](int64_t threads, Scalar scale, double microseconds, bool leader) {
    SweepPoint made = point(threads, scale, Status::Ok);
    made.microseconds = microseconds;
    made.lowerQuartile = microseconds - 0.25;
    made.upperQuartile = microseconds + 0.5;
    made.samples = 9;
    made.verified = Verified::Full;
    made.retimed = made.tiesWithBest = leader;
    made.occupancy = 0.75;
    return made;
  };
  const auto failed = [&](int64_t threads, Scalar scale, Status status, const char* kind, const char* reason) {
    SweepPoint made = point(threads, scale, status);
    made.kind = kind;
    made.reason = reason;
    return made;
  };
  const Scalar one = int64_t{1};
  return {
      .title = "An example with made-up times",
      .experiment = "saxpy.toml",
      .experimentText = "format = 1\nsource = \"saxpy.cu\" # y ← a × x + y\n",
      .launch = 0,
      .origin = {.device = "Example GPU", .driver = "13.0", .compiler = "NVRTC 13.0", .sourceHash = "0123456789abcdef"},
      .date = "2026-01-31T12:00:00Z",
      .parameters = {{"n", int64_t{4096}}, {"a", 2.0}},
      .axes = {{"block.x", {int64_t{64}, int64_t{128}, int64_t{256}, int64_t{2048}}}, {"scale", {one, 0.5}}},
      .pointsInSpace = 8,
      .points = {timed(64, one, 20.5, false), failed(64, 0.5, Status::WrongResult, "mismatch", "3 of y are wrong."),
                 timed(128, one, 10, true), timed(128, 0.5, 10.25, true),
                 failed(2048, one, Status::Rejected, "block-dim", "2,048 threads; the limit is 1,024."),
                 failed(2048, 0.5, Status::Rejected, "block-dim", "2,048 threads; the limit is 1,024.")},
      .best = 2,
      .bestCode = "saxpy<<<32, 128, 256>>>(y, x, a, n);",
      .state = SweepState::Stopped,
      .seconds = 1.5,
      .warnings = {"The GPU was throttled."}};
}

/// The same points as estimates at the simulator's size.
inline SweepResult exampleEstimate() {
  SweepResult sweep = exampleSweep();
  sweep.origin.estimated = sweep.origin.simulatorSize = true;
  sweep.origin.driver.clear();
  for (SweepPoint& point : sweep.points) {
    point.retimed = point.tiesWithBest = false;
    point.lowerQuartile = point.upperQuartile = 0;
    point.samples = 0;
    if (point.microseconds) point.bottleneck = "memory bandwidth";
  }
  return sweep;
}

}  // namespace launchlab::test
