#pragma once

#include <set>
#include <span>
#include <unordered_map>

#include "core/cuda/launch/occupancy.h"
#include "core/engine/estimate/local_memory.h"
#include "core/sim/bulk/bulk_request.h"
#include "core/sim/machine.h"
#include "core/sim/textures/instructions.h"

namespace launchlab::engine::estimate {

/// The allocations that a launch's sampled blocks used, by their number in the simulator's memory.
struct Touched {
  std::set<uint64_t> read;
  /// Read by a load that decides a branch or an address.
  std::set<uint64_t> steering;
  std::set<uint64_t> written;
};

/// Counts what each access costs in shared memory, L1 and L2. It lasts for all the sampled blocks of a launch.
class MemoryModel {
 public:
  MemoryModel(const LoweredKernel& kernel, const cuda::LaunchOnCard& launch, const cuda::Rates& rates,
              Touched& touched);

  void beginBlock() { ++m_block; }
  void forgetL1() { ++m_epoch; }
  [[nodiscard]] const LocalMemory& local() const { return m_local; }
  /// Adds to `tally`, and returns when the data arrives.
  Time access(sim::Warp& warp, const sim::Instruction& instruction, const Operation& operation, sim::Mask active,
              Time start, Tally& tally);

  /// The size of each buffer, in the tally's order.
  [[nodiscard]] const std::array<double, buffersCounted>& bufferBytes() const { return m_bufferBytes; }
  /// The share of all atomic turns that fall on the busiest place that most blocks use.
  [[nodiscard]] double hottestAtomicShare() const;
  /// How many lines have been looked up, which is most of the work of following scattered accesses.
  [[nodiscard]] uint64_t linesLookedUp() const { return m_linesLookedUp; }

 private:
  struct Access {
    const Operation& operation;
    /// Of the active lanes.
    std::span<uint64_t> addresses;
    uint32_t bytes;
    uint32_t warp;
    Time start;
    Tally& tally;
    size_t buffer = 0;
    bool isScattered = false;
    /// More than a line apart.
    bool isSparse = false;
    bool isAlwaysInL1 = false;
  };

  /// 128 bytes. The masks have a bit for each sector.
  struct Line {
    Time arrival{};
    /// How far its warps had come at its earliest and latest use, and how many uses it has had.
    double firstAge = 0;
    double lastAge = 0;
    uint32_t uses = 0;
    uint32_t epoch = 0;
    /// The last block to use it, and how many have.
    uint32_t block = 0;
    uint32_t blocks = 0;
    uint32_t warps = 0;
    uint8_t inL1 = 0;
    uint8_t read = 0;
    uint8_t written = 0;
    bool isSharedByBlocks = false;
    /// From L2, between two of this block's reads.
    bool wasDropped = false;
  };

  struct AtomicUnit {
    double turns = 0;
    uint32_t blocks = 0;
    uint32_t lastBlock = 0;
  };

  Time bulkCopy(const sim::BulkRequest& request, Access access);
  Time textureAccess(sim::Warp& warp, sim::texture::Traffic traffic, const Operation& operation, Time start,
                     Tally& tally);
  Time sharedAccess(const Access& access, sim::Warp& warp) const;
  Time globalAccess(Access& access, const sim::Region& region);
  size_t placeOf(uint64_t region, uint64_t bytes, const Operation& operation);
  Line& lineAt(uint64_t number, const Access& access);
  Time readLine(Line& line, unsigned sectors, const Access& access);
  static void writeLine(Line& line, unsigned sectors, size_t bytes, const Access& access);
  void countAtomics(std::span<const uint64_t> inOneLine, const Access& access);

  const cuda::Rates& m_rates;
  Touched& m_touched;
  Time m_missLatency;
  double m_clocksPerPass;
  double m_blocksPerSm;
  double m_resident;
  double m_l1Bytes;
  double m_warpsPerSm;
  LocalMemory m_local;
  /// Later blocks find what earlier ones left in L1.
  bool m_hasSeveralWaves;
  /// It counts the times that L1 was emptied.
  uint32_t m_epoch = 0;
  uint32_t m_block = 0;
  std::unordered_map<uint64_t, Line> m_lines;
  std::unordered_map<uint64_t, AtomicUnit> m_atomicUnits;
  /// By allocation: its place in the tally plus one, and the kinds of use that have been noted.
  std::vector<std::pair<uint8_t, uint8_t>> m_places;
  size_t m_placesUsed = 0;
  std::array<double, buffersCounted> m_bufferBytes{};
  /// Lines new to a warp, and those of them that no other warp had fetched.
  double m_linesMet = 1;
  double m_linesFetched = 1;
  uint64_t m_linesLookedUp = 0;
};

}  // namespace launchlab::engine::estimate
