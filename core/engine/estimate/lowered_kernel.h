#pragma once

#include <map>
#include <set>

#include "core/cuda/device/catalogue.h"
#include "core/engine/estimate/tally.h"
#include "core/sim/code.h"
#include "core/sim/decode/loaded_module.h"
#include "core/sim/ptx/statement.h"

namespace launchlab::engine::estimate {

enum class Role : uint8_t {
  Compute,
  Load,
  Store,
  Atomic,
  AsyncCopy,
  AsyncWait,
  BulkLoad,
  BulkStore,
  MatrixLoad,
  MatrixStore,
  Barrier,
  Jump
};

/// What an instruction is to the passes that fold it into another or follow its value.
enum class Form : uint8_t {
  Other,
  Copy,
  Add,
  Multiply,
  MultiplyAdd,
  ShiftLeft,
  And,
  Logic,
  Compare,
  PredicateLogic,
  FloatAdd,
  FloatMultiply
};

enum class LoopPart : uint8_t { None, Test, Exit };

/// What one of the simulator's instructions would cost as machine code.
struct Operation {
  Role role = Role::Compute;
  Form form = Form::Other;
  Counter pipe = Integer;
  LoopPart loopPart = LoopPart::None;
  /// Of a lane's memory access, or of an integer's type.
  uint16_t bytes = 0;
  /// Of ldmatrix and stmatrix: how many lanes give a row's address.
  uint8_t rows = 0;
  /// Indexes LoweredKernel::loops.
  uint32_t loop = 0;
  /// Machine instructions; zero when the assembler folds it away.
  double instructions = 0;
  /// The same, scaled so that its loop has as many as ptxas really made.
  double issues = 0;
  /// Of a branch that closes a loop: how many of its turns ptxas made into one.
  uint32_t unrolled = 1;
  /// Indexes LoweredKernel::spills.
  uint32_t spills = 0;
  /// The arithmetic of one lane, and where that is counted.
  Counter arithmetic = IntegerOperations;
  double operations = 0;
  /// For how many clocks it holds its pipe, as a share of the whole SM's.
  double busy = 0;
  double latency = 0;
  /// What a wgmma reads of shared memory, with no bank conflict.
  double sharedBytes = 0;
  /// How long the simulator takes over it, where one mma of 16 × 8 × 16 halves counts as 1.
  double matrixWork = 0;

  bool isFloat = false;
  bool isShared = false;
  bool hasNarrowAddress = false;
  bool isLocal = false;
  /// Its coordinates, and not an address, tell what it touches.
  bool isTexture = false;
  bool isSurface = false;
  /// Volatile or atomic, so it goes past L1.
  bool isStrong = false;
  /// It waits until the whole GPU can see the warp's earlier stores; it makes the SM forget what L1 holds.
  bool releases = false;
  bool acquires = false;
  /// It may be moved above any store.
  bool isReadOnly = false;
  /// An atomic whose lanes are added up before it leaves the warp, because they are known to share an address.
  bool isCombinable = false;
  /// In shared memory, such an atomic counts its lanes instead of taking them in turn.
  bool addsOne = false;
  /// An arrival that is made once the warp's copies are done.
  bool followsCopies = false;
  /// An integer division or remainder by a number that is not constant; one that only decides which threads work.
  bool divides = false;
  bool picksLanes = false;
  bool convertsDouble = false;
  /// What it loads goes on to decide a branch or an address.
  bool steers = false;

  [[nodiscard]] bool reads() const {
    return role == Role::Load || role == Role::Atomic || role == Role::AsyncCopy || role == Role::BulkLoad ||
           role == Role::MatrixLoad;
  }
  [[nodiscard]] bool writes() const {
    return role == Role::Store || role == Role::Atomic || role == Role::BulkStore || role == Role::MatrixStore;
  }
  [[nodiscard]] bool isBulk() const { return role == Role::BulkLoad || role == Role::BulkStore; }
  void foldAway() { instructions = busy = latency = 0; }
};

/// A loop that counts its way to a single exit, or one that waits for memory to change.
struct Loop {
  uint32_t exit = 0;
  /// Otherwise it is left when the branch at `exit` is not taken.
  bool leavesWhenTaken = false;
  /// The load that a waiting loop repeats.
  std::optional<uint32_t> poll;
  bool hasBarrier = false;
  size_t instructions = 0;
  /// The integer registers that it writes.
  std::vector<sim::RegisterSlot> integers;
};

/// A load or store of a register that did not fit.
struct Spill {
  /// For each time that its statement runs.
  double times = 1;
  uint32_t words = 1;
  bool stores = false;
  /// How many other words of the frame were used since this one; nothing for its first use.
  std::optional<uint32_t> wordsSinceUse;
};

/// A decoded kernel, with a guess at what ptxas makes of each instruction. A cubin of that PTX corrects the guess.
struct LoweredKernel {
  LoweredKernel(sim::LoadedModule& module, const std::string& symbol, const cuda::Rates& rates,
                const std::string& cubin = {});
  LoweredKernel(const LoweredKernel&) = delete;
  LoweredKernel& operator=(const LoweredKernel&) = delete;

  sim::Code code;
  /// One for each instruction.
  std::vector<Operation> operations;
  std::vector<Loop> loops;
  /// By slot number: 0 for a predicate, 4 or 8.
  std::vector<uint8_t> widths;
  /// Those of each operation. The first list is empty.
  std::vector<std::vector<Spill>> spills{{}};
  /// The most words of the frame that one loop spills to.
  uint32_t spilledWords = 0;
  /// How much of the frame is written again and again, rather than only read.
  double rewrittenShare = 1;
};

inline size_t numberOf(sim::Slot slot) { return slot / sim::slotBytes; }

/// For a statement that the simulator has decoded.
Operation priceMatrixInstruction(const sim::ptx::Statement& statement, const cuda::Rates& rates);

/// Folds what ptxas folds: address arithmetic, multiply-adds, and neighbouring accesses to shared memory.
void foldInstructions(LoweredKernel& kernel);
/// Scales each loop to the instructions that ptxas made of it, and adds its spills. `pcOfLine` is by line of PTX.
void fitToMachineCode(LoweredKernel& kernel, const std::string& cubin, const std::map<int, uint32_t>& pcOfLine);
/// The instructions of each loop, smallest first.
std::vector<std::set<uint32_t>> loopBodiesOf(const sim::Code& code);
void findLoops(LoweredKernel& kernel);
void markSteeringLoads(LoweredKernel& kernel);

}  // namespace launchlab::engine::estimate
