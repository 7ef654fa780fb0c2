#pragma once

#include "core/sim/machine.h"

/// A race check inside one block that can only say "certainly none". It knows no order but the block's barrier, and
/// keeps a tag for each unit of memory: who has touched it since the latest barrier, and how.
namespace launchlab::sim::touch {

using Tag = uint32_t;
inline constexpr Tag bySeveral = 1U << 10;
inline constexpr Tag written = 1U << 11;
inline constexpr unsigned phaseShift = 12;

/// Only the low bits of the barrier's time are kept, so an old tag may pass for new, which errs towards doubt.
inline Tag tagOf(const Warp& warp, unsigned lane) {
  return (static_cast<Tag>(warp.block->clock.barrier) << phaseShift) | warp.threadOf(lane);
}

/// Lanes in a row that access elements in a row, or that all access one.
struct Run {
  uint32_t offset = 0;
  uint8_t firstLane = 0;
  uint8_t elements = 1;
  bool isBroadcast = false;
};

/// Unit i is touched by the thread `first` + (`skipped` + i >> `unitsShift`). False when that may be a race.
inline bool note(Tag* tags, uint32_t count, Tag first, uint32_t skipped, unsigned unitsShift, bool writes) {
  Tag doubt = 0;
  if (writes) {
    for (uint32_t i = 0; i < count; ++i) {
      const Tag own = first + ((skipped + i) >> unitsShift);
      const Tag differs = (tags[i] ^ own) & ~written;
      doubt |= differs < written ? differs : 0;
      tags[i] = own | written;
    }
    return doubt == 0;
  }
  for (uint32_t i = 0; i < count; ++i) {
    const Tag own = first + ((skipped + i) >> unitsShift);
    const Tag differs = (tags[i] ^ own) & ~written;
    const Tag ofOthers = differs != 0 ? tags[i] | bySeveral : tags[i];
    doubt |= differs < written && differs != 0 ? tags[i] & written : 0;
    tags[i] = differs < written ? ofOthers : own;
  }
  return doubt == 0;
}

}  // namespace launchlab::sim::touch
