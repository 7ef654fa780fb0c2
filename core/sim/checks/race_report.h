#pragma once

#include "core/sim/checks/races.h"

namespace launchlab::sim {

struct Race {
  const Warp& warp;
  unsigned lane;
  const Region& region;
  uint64_t offset;
  const Access& access;
  PastAccess now;
  bool writes;
  PastAccess past;
  bool pastWrote;
  /// Both store the same value, and nobody reads it meanwhile.
  bool isSameValue;
};

/// A blank one for an access too far into the code to have been remembered.
const Instruction& instructionOf(const Code& code, const PastAccess& access);
/// Of the races between two lines, the one whose threads are furthest apart is told, since its remedy serves for all.
void reportRace(const Race& race);

/// Whether either is atomic only within its block.
bool hasBlockScope(const Code& code, const PastAccess& a, const PastAccess& b);

}  // namespace launchlab::sim
