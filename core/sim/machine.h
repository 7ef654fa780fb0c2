#pragma once

#include "core/base/launch_config.h"
#include "core/sim/block_order.h"
#include "core/sim/checks/reporter.h"
#include "core/sim/clocks.h"
#include "core/sim/code.h"
#include "core/sim/device/block_time.h"
#include "core/sim/line_cost.h"
#include "core/sim/listener.h"

namespace launchlab::sim {

struct Block;
struct Cluster;
class BlockClaims;
class StretchRunner;
class DeviceState;
class Family;

/// Asked before each instruction, with the lanes that have come to it.
using PauseCondition = std::function<bool(const Warp&, uint32_t pc, Mask lanes)>;

/// Lanes that were stopped just before an instruction. Meanwhile they are in none of their warp's groups.
struct Pause {
  Warp* warp = nullptr;
  uint32_t pc = 0;
  Mask lanes = 0;
  int turnLeft = 0;
};

/// Whether a block that is stuck might be waiting for one that has not run.
enum class BlockWaits : uint8_t { Possible, Impossible, EndedByAListener };

/// An access that lies in no array.
struct BadAccess {
  uint64_t address = 0;
  bool writes = false;
  /// The array that it overruns; null when there is none, and on the stack.
  const Region* region = nullptr;
  bool inDynamicShared = false;
  /// "thread 5 of block 0"
  std::string thread;
};
/// May rewrite the finding for the first such access of a line, with what only the program's host side knows.
using AccessExplainer = std::function<void(const BadAccess&, Finding&)>;

/// How bad a launch's bad accesses were. A GPU lets a short overrun pass, since there is usually memory beyond.
struct Trespass {
  /// One is sure to fault: it went to no array at all, or off the stack.
  bool isIllegal = false;
  /// The most bytes between an access and its array.
  uint64_t inGlobal = 0;
  uint64_t inShared = 0;
  /// What would have held every overrun of dynamic shared memory.
  uint64_t dynamicSharedWanted = 0;
};

inline constexpr uint64_t mostBlocksInACluster = 16;
inline constexpr size_t defaultMostPrinted = 1 << 20;

/// Where a child grid comes from: the host's launch, and the thread of it that the child descends from.
struct ChildOrigin {
  LaunchConfig config;
  uint64_t block = 0;
  uint32_t thread = 0;
};

/// What all the blocks of one launch share.
struct Machine {
  GlobalMemory& memory;
  Reporter& reporter;
  const Code& code;
  LaunchConfig config;
  /// In blocks. Those of a cluster have consecutive turns, and begin and retire together.
  Dim3 cluster{1, 1, 1};
  BlockOrder order;
  uint64_t sms = 1;
  uint64_t blocksResident = 1;
  /// For cooperative groups' grid barrier; zero in an ordinary launch.
  uint64_t gridWorkspace = 0;
  bool checks = true;
  /// What recursion may take of each thread's stack; zero when that is not known.
  uint32_t stackLimit = 0;
  std::string& printed;

  /// Advances at every barrier and fence, and keeps running between launches.
  std::reference_wrapper<Time> clock;
  GridClock gridClock;

  /// By site.
  std::vector<LineCost> costs;
  std::array<Footprint, footprintCount> footprints;
  uint64_t instructionsRun = 0;
  /// A warp that loops calls it once that many have run. It throws when the budget is gone.
  std::function<void()> lookAtBudget;
  uint64_t nextLook = 0;
  /// Memory changed or a thread ended, since the scheduler last cleared it.
  bool progressed = false;
  /// The driver's name for a fault that ends the program.
  std::string fault;

  BlockWaits blockWaits = BlockWaits::Possible;
  AccessExplainer explain;
  size_t mostPrinted = defaultMostPrinted;
  DeviceState* device = nullptr;
  ClockWaits clockWaits;
  /// Null unless the kernel calls the CUDA runtime, or is a child.
  std::shared_ptr<Family> family;
  std::optional<ChildOrigin> origin;
  Trespass trespass;
  /// What CUDA writes to standard error for the assertions that failed.
  std::string assertions;
  Listeners listeners;
  PauseCondition until;
  std::optional<Pause> pause;
  /// Set while blocks run side by side, each core with a machine of its own.
  BlockClaims* claims = nullptr;
  StretchRunner* stretches = nullptr;
};

/// Call it before touching anything that blocks share, other than global memory through a Place or a load or store.
inline void requireOrder(const Machine& machine) {
  if (machine.claims != nullptr) throw NotIndependent{};
}

/// Lanes of one warp that are at the same instruction.
struct Group {
  enum class State : uint8_t { Ready, Yielded, AtWarpSync, AtBarrier, AtWait };
  uint32_t pc = 0;
  Mask lanes = 0;
  State state = State::Ready;
};

struct Frame {
  const FunctionCode* function = nullptr;
  /// Of the call that made it.
  uint32_t callPc = 0;
  /// Its locals start here in the lane's stack, and its parameters follow them.
  uint32_t base = 0;
  bool savedRegisters = false;
  /// The least that recursion has taken of a GPU's stack, with this call.
  uint32_t recursionBytes = 0;
};

struct Stack {
  std::vector<Frame> frames;
  std::vector<char> bytes;
  std::vector<Definedness> state;
  std::vector<uint64_t> saved;
};

struct PostponedRead {
  Footprint footprint;
  Mask lanes = 0;
};

struct Warp {
  Machine* machine = nullptr;
  Block* block = nullptr;
  uint32_t index = 0;
  Mask alive = 0;
  std::vector<Group> groups;
  std::vector<SlotStorage> storage;
  std::array<Stack, laneCount> stacks;
  /// It read a flag that another thread might be about to set.
  bool polled = false;
  bool hasRunBefore = false;

  /// For each slot, the lanes whose value is undefined and the load to blame. Empty until there is one.
  std::vector<Mask> undefinedLanes;
  std::vector<Definedness> blame;

  /// The lanes that have come to each barrier.
  std::array<Mask, barrierCount> arrived{};
  WarpClock clock;
  std::vector<PostponedRead> postponed;
  /// Set by the handler of a Flow::Wait: the lanes that cannot pass yet.
  Mask blocked = 0;

  Registers registers() { return {reinterpret_cast<char*>(storage.data())}; }
  [[nodiscard]] uint32_t threadOf(unsigned lane) const { return (index * laneCount) + lane; }
};

struct Block {
  uint64_t turn = 0;
  uint64_t number = 0;
  std::vector<Warp> warps;
  std::vector<Region> shared;
  uint32_t threadsAlive = 0;
  /// One more than the highest barrier that a thread has come to.
  uint32_t barriersUsed = 0;
  std::array<uint32_t, barrierCount> arrived{};
  /// Zero means every thread that has not ended.
  std::array<uint32_t, barrierCount> awaited{};
  BlockClock clock;
  BlockTime time;
  uint32_t rank = 0;
  /// Null until clusterOf() is asked, where the block is a cluster by itself.
  std::shared_ptr<Cluster> cluster;
};

}  // namespace launchlab::sim
