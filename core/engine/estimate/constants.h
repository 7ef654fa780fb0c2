#pragma once

/// What the model takes to be the same on every card. README.md in this folder says where each comes from.
namespace launchlab::engine::estimate::constants {

// Clocks.
/// From a comparison to the branch that uses it, and from there to the next instruction.
inline constexpr double predicateLatency = 8;
inline constexpr double branchLatency = 12;
inline constexpr double barrierLatency = 13;
inline constexpr double barrierLatencyPerWarp = 2;
/// An SM takes a new block no more often than this.
inline constexpr double blockInterval = 158;
/// Half-precision multiply-adds that an SM's wgmmas make in a clock, and from the end of the last to the wait's.
inline constexpr double wgmmaFmas = 2048;
inline constexpr double wgmmaLatency = 64;
/// Clocks for which a warp holds the texture unit for each square of texels, the bytes of a texel that one such turn
/// filters, and the clocks that the unit adds to a load's latency. Without a filter a turn takes twice the bytes, and
/// linear memory's is half as long.
inline constexpr double textureTurn = 8;
inline constexpr double textureBytesPerTurn = 4;
inline constexpr double textureLatency = 70;
/// L1 looks up this many lines in a clock.
inline constexpr double linesPerPass = 4;
/// For each sector between an SM and L2. A read takes at least one clock, and a write of part of a sector one more.
inline constexpr double portPerSectorRead = 0.5;
inline constexpr double portPerSectorWritten = 1.05;
/// Between two turns of the unit that does the atomics on 512 bytes of global memory. One float takes longer.
inline constexpr double atomicInterval = 1.45;
inline constexpr double floatAtomicTurns = 2.4;
/// Passes through shared memory for a compare-and-swap loop, and for each other warp that wants the same words.
inline constexpr double sharedRetryPasses = 4;
inline constexpr double sharedRetryPassesPerWarp = 1.25;

inline constexpr double launchMicroseconds = 3;
/// Of grids that kernels launch, on an H200: from a parent to its child, from a child to the next in its stream, from
/// one tail launch to the next, and between any two.
inline constexpr double childLaunchMicroseconds = 14;
inline constexpr double nextChildMicroseconds = 1.5;
inline constexpr double nextTailMicroseconds = 3.3;
inline constexpr double childIntervalMicroseconds = 0.3;
/// Of the catalogue's peak: when all traffic goes one way, and when half goes each way.
inline constexpr double memoryEfficiency = 0.94;
inline constexpr double mixedMemoryEfficiency = 0.86;
/// Bytes that memory loses to a line with one sector written in part.
inline constexpr double sectorWriteWaste = 85;
/// What L2 could have read in the time of the smallest read, of a byte written and of an atomic's turn.
inline constexpr double l2SmallestRead = 64;
inline constexpr double l2WriteCost = 1.85;
inline constexpr double l2AtomicCost = 83;
/// A working set stays in L2 up to the first fraction of its size, and not at all from the second.
inline constexpr double l2KeepsAll = 0.6;
inline constexpr double l2KeepsNone = 0.9;

// The rest were fitted to the kernels in tests/data/estimate/building.
/// Clocks for each instruction issued, which allows for register conflicts.
inline constexpr double issueCost = 1.17;
/// With no machine code: its instructions for each one guessed, since PTX does not show the moves.
inline constexpr double unseenInstructions = 1.07;
/// How far the count of a loop's machine code may move the guess. It includes paths that seldom run.
inline constexpr double leastInstructionScale = 0.4;
inline constexpr double mostInstructionScale = 1.3;
/// Trips to L2 that a fence for the whole GPU takes.
inline constexpr double fenceLatencies = 3;
/// A cache keeps all of the threads' frames up to this fraction of its size. Beyond, it keeps a power of what fits.
inline constexpr double l1KeepsLocal = 0.85;
inline constexpr double l1LossOfLocal = 2;
inline constexpr double l2KeepsLocal = 0.6;
inline constexpr double l2KeepsLocalRead = 1.25;
inline constexpr double l2LossOfLocal = 2;
/// Where lanes index their arrays differently: L2's further turns for each line, and memory's bytes for each byte.
inline constexpr double partialLocalWrite = 1.4;
inline constexpr double scatteredLocalCost = 3;
/// Spilled registers that a warp loads at once.
inline constexpr double spillsInFlight = 4;
/// Clocks for each warp, to start a block and to clear up after it.
inline constexpr double blockTurnoverPerWarp = 27;
inline constexpr double latencyScale = 1.1;
/// Of the extra wait for memory over L2, when other warps want it too.
inline constexpr double memoryLatencyScale = 1.6;
/// Bytes that memory loses to a read or a write that has no neighbours.
inline constexpr double loneReadWaste = 28;
inline constexpr double loneWriteWaste = 140;
inline constexpr double loneAtomicWaste = 60;
/// The fraction of L2 that serves accesses at random.
inline constexpr double l2KeepsGathered = 0.45;
/// Times that overlap imperfectly combine as the root of the sum of these powers.
inline constexpr double pipeOverlap = 8;
inline constexpr double phaseOverlap = 4;
inline constexpr double latencyOverlap = 2.5;
inline constexpr double latencyOverlapWithBarriers = 2;

}  // namespace launchlab::engine::estimate::constants
