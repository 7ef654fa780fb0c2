#pragma once

#include <unordered_map>
#include <unordered_set>

#include "core/sim/device/grid.h"
#include "core/sim/machine.h"

namespace launchlab::sim {

/// Finds the races between the grids of one family. Those run one after another here, so that the usual check sees
/// none, but on a GPU a child runs beside its parent and beside siblings in other streams.
class FamilyRaces final : public Listener {
 public:
  explicit FamilyRaces(const Grids& grids) : m_grids(grids) {}

  /// All accesses from this time on are that grid's.
  void beginGrid(uint32_t number, Time start);
  /// Whether the block has read a flag or used an atomic, by which it may have learnt of any access so far.
  [[nodiscard]] bool hasPolled(const Block& block) const { return m_polled.contains(block.number); }
  void forget(const Region& region) { m_regions.erase(region.number); }

  bool follows(const Warp& warp, const Region& region, const Access& access) override;
  void accessed(const Warp& warp, const AccessEvent& event) override;
  /// After a write, or before a read.
  void noteTransfer(const Transfer& transfer, Machine& machine, const Region& region, ByteRange bytes, bool writes);

 private:
  /// For each word of a region. A record has the block's number for its turn, and the site for its pc.
  struct History {
    explicit History(uint64_t bytes) : writes((bytes / 4) + 1), reads((bytes / 4) + 1), written(bytes) {}

    AccessList writes;
    AccessList reads;
    Zeroed<char> written;
  };

  /// One thread's access, or one row of a transfer.
  struct Touch {
    Machine& machine;
    const Region& region;
    ByteRange bytes;
    Access access;
    bool writes;
    /// One of these two.
    const Warp* warp;
    const Transfer* transfer;
    unsigned lane = 0;
  };
  enum class Relation : uint8_t { Ordered, BeforeTheLaunch, AfterTheLaunch, InAnotherStream };

  void note(const Touch& touch);
  bool check(const Touch& touch, uint64_t offset, const PastAccess& past, bool pastWrote, bool isSameValue);
  [[nodiscard]] const Grid& gridOf(const PastAccess& past) const;
  [[nodiscard]] Relation relationTo(const PastAccess& past) const;
  [[nodiscard]] std::string partyName(const PastAccess& past) const;

  const Grids& m_grids;
  /// When each grid began, and its number. The last is running.
  std::vector<std::pair<Time, uint32_t>> m_starts;
  std::unordered_set<uint64_t> m_polled;
  /// By the region's number.
  std::unordered_map<uint64_t, History> m_regions;
};

}  // namespace launchlab::sim
