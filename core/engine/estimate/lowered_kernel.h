#pragma once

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
  /// It may be moved above any store.
  bool isReadOnly = false;
  /// An atomic whose lanes are added up before it leaves the warp, because they are known to share an address.
  bool isCombinable = false;
  /// In shared memory, such an atomic counts its lanes instead of taking them in turn.
  bool addsOne = false;
  /// An arrival that is made once the warp's copies are done.
  bool followsCopies = false;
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

/// A decoded kernel, with a guess at what ptxas makes of each instruction.
struct LoweredKernel {
  LoweredKernel(sim::LoadedModule& module, const std::string& symbol, const cuda::Rates& rates);
  LoweredKernel(const LoweredKernel&) = delete;
  LoweredKernel& operator=(const LoweredKernel&) = delete;

  sim::Code code;
  /// One for each instruction.
  std::vector<Operation> operations;
  std::vector<Loop> loops;
  /// By slot number: 0 for a predicate, 4 or 8.
  std::vector<uint8_t> widths;
};

inline size_t numberOf(sim::Slot slot) { return slot / sim::slotBytes; }

/// For a statement that the simulator has decoded.
Operation priceMatrixInstruction(const sim::ptx::Statement& statement, const cuda::Rates& rates);

/// Folds what ptxas folds: address arithmetic, multiply-adds, and neighbouring accesses to shared memory.
void foldInstructions(LoweredKernel& kernel);
void findLoops(LoweredKernel& kernel);
void markSteeringLoads(LoweredKernel& kernel);

}  // namespace launchlab::engine::estimate
