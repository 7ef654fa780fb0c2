#pragma once

#include "core/sim/checks/postponed.h"

/// Moves a warp's values between its registers and a footprint in memory.
namespace launchlab::sim {

template <class T>
LaneOf<T> extended(T value) {
  return static_cast<LaneOf<T>>(value);  // NOLINT(bugprone-signed-char-misuse): the sign is meant to spread
}

template <class T>
void gather(LaneOf<T>* lanes, const char* data, const Footprint& footprint, Mask active) {
  if (sizeof(T) != 4 || active != allLanes || footprint.pattern == Footprint::Pattern::Scattered) {
    forEachLane(active, [&](unsigned lane) {
      lanes[lane] = extended(*reinterpret_cast<const T*>(data + footprint.offsets[lane]));
    });
    return;
  }
  const bool same = footprint.pattern == Footprint::Pattern::Same;
#pragma GCC unroll 4
  for (unsigned first = 0; first < laneCount; first += 8) {
    const char* from = data + footprint.offsets[first];
    *reinterpret_cast<Octet*>(lanes + first) =
        same ? Octet{} + *reinterpret_cast<const uint32_t*>(from) : *reinterpret_cast<const Octet*>(from);
  }
}

template <class T>
void scatter(char* data, const LaneOf<T>* lanes, const Footprint& footprint, Mask active) {
  if (sizeof(T) != 4 || active != allLanes || footprint.pattern != Footprint::Pattern::Consecutive) {
    forEachLane(active, [&](unsigned lane) {
      *reinterpret_cast<T*>(data + footprint.offsets[lane]) = static_cast<T>(lanes[lane]);
    });
    return;
  }
  for (unsigned first = 0; first < laneCount; first += 8)
    *reinterpret_cast<Octet*>(data + footprint.offsets[first]) = *reinterpret_cast<const Octet*>(lanes + first);
}

/// A claimed load leaves nothing for the race check to reuse or to look at later.
inline void forgetLoads(Warp& warp, const Instruction& instruction, Mask active) {
  warp.machine->footprints[instruction.footprint].region = nullptr;
  forgetPostponed(warp, instruction, active);
}

}  // namespace launchlab::sim
