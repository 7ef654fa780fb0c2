#pragma once

#include "core/sim/checks/knowledge.h"

namespace launchlab::sim {

/// By what ends it. A transaction is a bulk copy, an st.async or a red.async that ends at an mbarrier.
enum class FlightKind : uint8_t { None, Copy, BulkGroup, Transaction, Wgmma };
enum class FlightUse : uint8_t { Reads, Writes, Reduces };

/// An asynchronous access. It is over for those who are ordered after its thread's wait, or know its channel's step.
struct Flight {
  /// When its own thread waited for it; `inFlight` until then.
  Time landed : 40 = 0;
  uint64_t pc : 18 = 0;
  FlightKind kind : 3 = FlightKind::None;
  FlightUse use : 3 = FlightUse::Reads;
  /// Without a channel, how many groups its thread had committed before it.
  uint32_t step = 0;
  /// Its block's rank, and then the thread.
  uint16_t thread = 0;
  Channel channel = 0;

  [[nodiscard]] uint32_t rank() const { return thread >> PastAccess::threadBits; }
  [[nodiscard]] uint32_t threadInBlock() const { return thread & ((1U << PastAccess::threadBits) - 1); }
  bool operator==(const Flight&) const = default;
};

bool isOver(const Flight& flight, const Warp& warp, unsigned lane);

/// An access whose end has yet to be noted.
struct PendingAccess {
  Warp* warp;
  Region* region;
  ByteRange bytes;
  Flight flight;
  /// In global memory: a time after all earlier accesses.
  Time issued;

  [[nodiscard]] unsigned lane() const { return flight.thread % laneCount; }
};

/// The latest asynchronous write to each piece of a shared array, and two such reads. Pieces have 16 bytes until an
/// access needs finer ones.
class FlightTable {
 public:
  explicit FlightTable(uint64_t bytes) : m_bytes(bytes) {}

  /// Calls `visit(offset, flight)` for the writes, and if this is a write also for the reads.
  template <class Visit>
  void forEachConflict(const ByteRange& range, bool writes, const Visit& visit) const {
    for (size_t list = 0; list < (writes ? m_lists.size() : 1); ++list) {
      if (m_lists[list].empty()) continue;
      for (uint64_t piece = range.begin >> m_shift; piece <= (range.end - 1) >> m_shift; ++piece)
        if (const Flight& flight = m_lists[list][piece]; flight.kind != FlightKind::None)
          visit(std::max(piece << m_shift, range.begin), flight);
    }
  }
  [[nodiscard]] bool isWritten(uint64_t offset) const {
    return !m_lists[0].empty() && m_lists[0][offset >> m_shift].kind != FlightKind::None;
  }

  void add(const ByteRange& range, const Flight& flight, const Warp& issuer);
  void update(const ByteRange& range, const Flight& from, const Flight& to);
  /// After an ordinary write, which the race check remembers in their place.
  void forgetWrites(const ByteRange& range);

 private:
  void refine(unsigned shift);
  std::span<Flight> piecesOf(size_t list, const ByteRange& range);

  uint64_t m_bytes;
  unsigned m_shift = 4;
  /// The writes, and then the reads. Each is made when it is first needed.
  std::array<std::vector<Flight>, 3> m_lists;
};

FlightTable& flightsOf(Region& array);

/// Checks ordinary accesses to a shared array that has a table.
void checkFlights(const Warp& warp, Region& array, const Access& access, uint64_t offset, unsigned lane, bool writes);
void checkFlights(const Warp& warp, Region& array, const Access& access, const Offsets& offsets, Mask lanes,
                  bool writes);

}  // namespace launchlab::sim
