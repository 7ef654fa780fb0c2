#pragma once

#include "core/sim/machine.h"

/// Uninitialised data is followed through registers and memory, and reported only when it is used, since optimised
/// code loads padding and guarded elements and then discards them.
namespace launchlab::sim {

inline Mask undefinedIn(const Warp& warp, Slot slot) {
  return warp.undefinedLanes.empty() ? 0 : warp.undefinedLanes[slot / slotBytes];
}

inline Definedness definednessOf(const Warp& warp, Slot slot, unsigned lane) {
  return ((undefinedIn(warp, slot) >> lane) & 1) != 0 ? warp.blame[slot / slotBytes] : defined;
}

void setDefinedness(Warp& warp, Slot slot, Mask lanes, Definedness value);

/// Before an instruction runs: carries undefined inputs to its outputs.
void spreadUndefined(Warp& warp, const Instruction& instruction, Mask active);

/// Reports the lanes whose value in `slot` is undefined, and returns them. `use` is like "decides a branch".
Mask requireDefined(Warp& warp, const Instruction& instruction, Slot slot, Mask lanes, const char* use);

/// What a load of memory in this state gives: a never-written byte makes the load itself the suspect.
Definedness blameLoad(Warp& warp, uint32_t site, unsigned lane, Definedness state, const std::string& array,
                      uint64_t offset, uint64_t elementBytes);

}  // namespace launchlab::sim
