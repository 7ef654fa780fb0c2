#pragma once

#include "core/sim/checks/flight_table.h"
#include "core/sim/cluster.h"

/// Asynchronous accesses. Their bytes move at once, and the race check counts them as lasting until their wait.
///
///     AsyncOperation load(warp, lane, instruction, barrierAddress);  // or Queue::Bulk, for a store
///     load.reads(source, {from, from + size});
///     load.writes(tile, to, bytes);  // and only then store them
///     load.completeTransaction(size);
///
/// The caller checks bounds, tells listeners and moves the data, but makes no race check of its own: it uses Place
/// without noteRead(), and store() for write(). A shared address with a rank (address::withRank, for a multicast) leads
/// Place and regionNear to that block's array. A multicast is one operation for each block, with that block's barrier.
/// Give the instruction Effect::CopiesAsync if it writes, and a commit or a wait Effect::Orders.
namespace launchlab::sim {

/// Each thread counts the groups of each apart. The four warps of a warpgroup share their wgmmas.
enum class Queue : uint8_t { Copies, Bulk, Wgmma };

/// One thread's copy, or one warp's part of a wgmma, with any of its lanes. Long ranges are cheapest.
class AsyncOperation {
 public:
  /// It joins the group that the thread commits next.
  AsyncOperation(Warp& warp, unsigned lane, const Instruction& instruction, Queue queue);
  /// It ends with the present phase of the mbarrier at this generic address. A bad barrier is reported here.
  AsyncOperation(Warp& warp, unsigned lane, const Instruction& instruction, uint64_t barrier);

  /// Ranges are in bytes from the region's start, and lie inside it. A read of global memory may be checked only as it
  /// begins.
  void reads(Region& region, const ByteRange& range, bool lasts = true);
  /// Call it before the bytes are stored.
  void writes(Region& region, uint64_t offset, std::span<const char> bytes);
  /// A write that may meet other reductions and atomics.
  void reduces(Region& region, const ByteRange& range);
  /// Reports a destination that is not in the same block as the mbarrier.
  void requireInBarriersBlock(uint64_t destination) const;
  /// The last call for an operation with an mbarrier: its complete_tx.
  void completeTransaction(uint64_t bytes);

 private:
  void begin(FlightKind kind);
  void inShared(Region& region, const ByteRange& range, FlightUse use, bool isSameValue);
  void inGlobal(Region& region, const ByteRange& range, FlightUse use, const char* value, bool lasts = true);
  void keepPending(Region& region, const ByteRange& range, FlightUse use);

  Warp& m_warp;
  unsigned m_lane;
  const Instruction& m_instruction;
  Member& m_member;
  Mbarrier* m_barrier = nullptr;
  /// Of no kind when nothing is to be checked.
  Flight m_flight;
  /// The latest flight that was found to be over, since neighbouring bytes mostly have the same.
  Flight m_over;
  Time m_issued = 0;
};

/// For Queue::Wgmma, once for the warp.
void commitGroup(Warp& warp, Mask lanes, Queue queue);

enum class Awaited : uint8_t { Everything, Reads };

/// Ends all but the latest `groupsLeft` of the groups that these lanes have committed. Awaited::Reads is bulk's
/// `.read`. A wgmma is the whole warpgroup's, and one thread's wait lets it free the tiles for all. So the instruction
/// that waits for Queue::Wgmma needs Flow::Wait: until all four warps have committed, this only sets Warp::blocked, and
/// the handler is called again later.
void waitForGroups(Warp& warp, Mask lanes, Queue queue, uint64_t groupsLeft, Awaited awaited = Awaited::Everything);

/// cp.async.mbarrier.arrive: the barrier's present phase also ends the lanes' earlier cp.async copies.
void attachCopies(Warp& warp, Mask lanes, Mbarrier& barrier);
/// A wait has seen this barrier's earlier phases complete.
void landSources(Mbarrier& barrier);
/// Bulk stores that nobody waited for end with their block.
void landStores(Member& member);

}  // namespace launchlab::sim
