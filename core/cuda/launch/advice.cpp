#include "core/cuda/launch/advice.h"

#include <fmt/core.h>

#include "core/base/units.h"

namespace launchlab::cuda {

Findings adviceFor(const LaunchOnCard& launch) {
  Findings advice;
  const auto add = [&](FindingKind kind, uint64_t value, uint64_t limit, std::string message) {
    advice.push_back({kind, Severity::Advice, std::move(message), value, limit});
  };
  const Occupancy occupancy = occupancyOf(launch);
  if (occupancy.blocksPerSm == 0) return advice;

  const uint64_t lanes = roundUp(launch.threads(), warpSize);
  if (lanes != launch.threads())
    add(FindingKind::PartialWarp, launch.threads(), lanes,
        fmt::format("A block of {} is not a whole number of warps, so {} of its {} lanes do nothing.",
                    counted(launch.threads(), "thread"), lanes - launch.threads(), withCommas(lanes)));

  const uint64_t blocks = volume(launch.config.grid);
  const uint64_t sms = launch.device->sms;
  if (blocks < sms)
    add(FindingKind::SmallGrid, blocks, sms,
        fmt::format("{} cannot fill {}: {} of them stay idle.", counted(blocks, "block"), counted(sms, "SM"),
                    sms - blocks));

  // Past a few waves, even an empty one costs little.
  const uint64_t tail = blocks % occupancy.blocksPerWave;
  if (occupancy.waves > 1 && occupancy.waves < 5 && tail != 0 && tail * 4 <= occupancy.blocksPerWave)
    add(FindingKind::TailWave, tail, occupancy.blocksPerWave,
        fmt::format(
            "The last of {} waves has only {} of the {} blocks that fit at once, so most of the GPU waits for it.",
            ceilDiv(blocks, occupancy.blocksPerWave), withCommas(tail), withCommas(occupancy.blocksPerWave)));

  if (launch.facts.spillBytes != 0)
    add(FindingKind::Spills, launch.facts.spillBytes, 0,
        fmt::format("{} are too few, so the compiler spills {} to slow local memory.",
                    counted(launch.facts.registers, "register"), counted(launch.facts.spillBytes, "byte")));
  return advice;
}

}  // namespace launchlab::cuda
