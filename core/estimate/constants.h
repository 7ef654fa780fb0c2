#pragma once

/// What the model takes to be the same on every card. docs/estimate.md says where each comes from.
namespace launchlab::estimate::constants {

// Clocks.
inline constexpr double branchLatency = 14;
inline constexpr double barrierLatency = 20;
inline constexpr double blockStartLatency = 300;
/// An SM takes a new block no more often than this.
inline constexpr double blockInterval = 157;
/// For each line that an SM asks of L2, and for each sector.
inline constexpr double portPerRequest = 1.0;
inline constexpr double portPerSectorRead = 0.5;
inline constexpr double portPerSectorWritten = 1.0;
/// Between two atomics on one line of global memory, and for each lane of a shared one that has to wait.
inline constexpr double sameLineAtomicInterval = 2.5;
inline constexpr double sharedAtomicPass = 2;
inline constexpr double sharedRetryPass = 6;

inline constexpr double launchMicroseconds = 4.2;
/// Of the catalogue's peak.
inline constexpr double memoryEfficiency = 0.92;
/// L2's cost of a byte written and of an atomic's turn, in bytes read.
inline constexpr double l2WriteCost = 1.5;
inline constexpr double l2AtomicCost = 64;
/// A working set stays in L2 up to the first fraction of its size, and not at all from the second.
inline constexpr double l2KeepsAll = 0.5;
inline constexpr double l2KeepsNone = 1.1;

/// Times that overlap imperfectly combine as the root of the sum of their powers.
inline constexpr double pipeOverlap = 4;
inline constexpr double latencyOverlap = 2.5;

}  // namespace launchlab::estimate::constants
