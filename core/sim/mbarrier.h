#pragma once

#include "core/sim/checks/flight_table.h"

namespace launchlab::sim {

/// The state of one mbarrier. Its eight bytes of shared memory hold only a mark, which tells when they are overwritten.
struct Mbarrier {
  static constexpr uint32_t mostArrivals = (1U << 20) - 1;

  Block* home = nullptr;
  const Region* array = nullptr;
  uint64_t offset = 0;
  uint64_t mark = 0;
  Channel channel = 0;

  /// Who initialised it, and how often that thread had arrived at the cluster's barrier.
  PastAccess init{};
  uint32_t clusterArrivals = 0;
  /// The site of the mbarrier.inval that ended it.
  std::optional<uint32_t> invalidated;

  /// Phases are numbered on when it is initialised again, so that what is known of the old ones stays true.
  uint32_t phase = 0;
  uint32_t firstPhase = 0;
  /// Arrivals: what each phase needs, and what the present one still does.
  int64_t expected = 0;
  int64_t pending = 0;
  /// Of the present phase.
  uint64_t bytesExpected = 0;
  uint64_t bytesCompleted = 0;

  /// What has arrived so far, and what had when the last phase completed.
  Knowledge gathered;
  Known completed;
  /// The global memory that its copies read.
  std::vector<PendingAccess> sources;

  /// "full[2]", or "full" for a lone one.
  [[nodiscard]] std::string name() const;
  [[nodiscard]] uint32_t parityOf(uint32_t number) const { return (number - firstPhase) % 2; }

  /// Each of these completes the phase if nothing more is awaited.
  void arrive(Warp& warp, uint32_t count);
  void expectBytes(Warp& warp, uint64_t bytes);
  void completeBytes(Warp& warp, uint64_t bytes);

 private:
  void advance(Warp& warp);
};

/// Addresses are generic.
void initMbarrier(Warp& warp, unsigned lane, const Instruction& instruction, uint64_t address, uint32_t count);
/// For these lanes' use of it. Null where there is none, which has then been reported.
Mbarrier* findMbarrier(Warp& warp, Mask lanes, const Instruction& instruction, uint64_t address);
/// The same with no check and no report.
const Mbarrier* mbarrierAt(Warp& warp, uint64_t address);

/// Reports a use of a barrier that the PTX ISA leaves undefined. `what` follows the thread's name.
void reportMisuse(const Warp& warp, unsigned lane, const Instruction& instruction, const std::string& what);

}  // namespace launchlab::sim
