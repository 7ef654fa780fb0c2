#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace launchlab::engine::estimate {

/// Clocks, told twice: [0] if whatever misses L1 is found in L2, and [1] if it comes from memory. Which is nearer the
/// truth is known only once the whole grid's working set is.
using Time = double __attribute__((vector_size(16)));

inline Time later(Time a, Time b) { return a > b ? a : b; }
inline Time earlier(Time a, Time b) { return a < b ? a : b; }

/// Up to `pipeCount`, the clocks for which that part of an SM is busy.
enum Counter : uint8_t {
  Issue,
  Integer,
  Float32,
  Float64,
  Special,
  Tensor,
  /// Shared memory and L1, which are one unit.
  LoadStore,
  /// The way from the SM to L2.
  Port,
  /// Parts of LoadStore, which name the bottleneck.
  SharedPasses,
  BankConflicts,
  SharedAtomics,
  ScatteredPasses,
  LocalPasses,
  /// Beyond those that a coalesced access of the same size would touch.
  ExtraLines,
  /// As the simulator counts them.
  Instructions,
  MatrixInstructions,
  /// Cache lines that the warp had not touched lately, which is how the age of a line is told.
  LinesMet,
  L2ReadBytes,
  /// All of L2's work, as the bytes that it could have read instead, and the atomics' part.
  L2Load,
  AtomicL2Load,
  /// Turns that L2's atomic units take.
  AtomicTurns,
  /// Parts of Port and L2Load; and bytes of local memory that L2 could not keep.
  LocalPort,
  LocalL2Load,
  LocalRead,
  LocalWritten,
  /// The rest only explain the time. These are parts of LoadStore, and of Issue the part that idle lanes waste.
  GlobalLoadPasses,
  SharedLoadPasses,
  IdleIssue,
  /// Of Issue too: integer divisions, and those of them that only choose the lanes.
  DivisionIssue,
  PickingIssue,
  /// Parts of Special: those divisions, and conversions to and from doubles.
  DivisionSpecial,
  DoubleConversions,
  /// Of Waiting: for spilled registers, one after another.
  SpillWaiting,
  /// Clocks for which warps wait for a load's data.
  Waiting,
  IntegerOperations,
  Float32Operations,
  Float64Operations,
  TensorOperations,
  /// Of global memory, as a Profile has them.
  Sectors,
  IdealSectors,
  SpillBytes,
  /// Read and written there.
  L2Bytes,
  /// Of global memory, that the block had not touched before.
  NewBytes,
  CounterCount
};
inline constexpr size_t pipeCount = Port + 1;

/// Bytes of one buffer.
enum BufferCounter : uint8_t {
  /// What the block had not read or written before, in the units that memory moves.
  FirstRead,
  FirstWritten,
  /// What the threads asked to store.
  Stored,
  /// Fetched from L2 at addresses with no pattern, or again after so long that L2 has dropped them.
  Gathered,
  ReadAgainLate,
  /// What memory could have moved in the time that it loses to lone sectors.
  ReadWaste,
  WriteWaste,
  BufferCounterCount
};
/// Any further buffers share the last place.
inline constexpr size_t buffersCounted = 16;

using Counts = std::array<double, CounterCount>;

/// What a warp or a block has done. Everything in it adds up, so it can be scaled to work that was not simulated.
struct Tally {
  Time clock{};
  std::array<double, CounterCount + (buffersCounted * BufferCounterCount)> counts{};
  /// The counters again, by the site of each source line.
  std::vector<Counts> sites;

  double& operator[](Counter counter) { return counts[counter]; }
  double operator[](Counter counter) const { return counts[counter]; }
  double& of(size_t buffer, BufferCounter counter) { return counts[placeOf(buffer, counter)]; }
  [[nodiscard]] double of(size_t buffer, BufferCounter counter) const { return counts[placeOf(buffer, counter)]; }

  void add(const Tally& other, double times = 1) {
    clock += other.clock * times;
    for (size_t i = 0; i < counts.size(); ++i) counts[i] += other.counts[i] * times;
    sites.resize(std::max(sites.size(), other.sites.size()));
    for (size_t site = 0; site < other.sites.size(); ++site)
      for (size_t i = 0; i < CounterCount; ++i) sites[site][i] += other.sites[site][i] * times;
  }

 private:
  static size_t placeOf(size_t buffer, BufferCounter counter) {
    return CounterCount + (buffer * BufferCounterCount) + counter;
  }
};

}  // namespace launchlab::engine::estimate
