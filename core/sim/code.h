#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "core/base/dim3.h"
#include "core/sim/instruction.h"

namespace launchlab::sim {

/// A line of the user's source. Site 0 stands for none.
struct Site {
  std::string file;
  int line = 0;
};

/// Part of a frame's parameters.
struct ParameterSpan {
  uint32_t offset = 0;
  uint32_t bytes = 0;
};

struct CallSite {
  std::vector<ParameterSpan> results;
  std::vector<ParameterSpan> arguments;
};

struct RegisterSlot {
  Slot slot = 0;
  /// Zero for a predicate.
  uint32_t bytes = 0;
};

struct FunctionCode {
  uint32_t entry = 0;
  uint32_t localBytes = 0;
  uint32_t parameterBytes = 0;
  CallSite signature;
  /// Saved when it calls itself.
  std::vector<RegisterSlot> registers;
};

/// A special register's value for a lane, which is fixed once its warp has begun.
using SpecialValue = std::function<uint32_t(const Warp&, unsigned lane)>;

struct SpecialRegister {
  Slot slot = 0;
  SpecialValue value;
  bool byLane = false;
  bool isSameInEveryBlock = false;
};

struct SharedArray {
  std::string name;
  /// Zero for dynamic shared memory.
  uint64_t bytes = 0;
  bool isReserved = false;
  /// In the shared space. Arrays lie in the order of their offsets.
  uint32_t address = 0;
};

/// One kernel and all that it can call, decoded. Callees come first, so the lowest address is the deepest work.
struct Code {
  std::string symbol;
  std::vector<Instruction> instructions;
  /// By their address.
  std::map<uint64_t, FunctionCode> functions;
  const FunctionCode* kernel = nullptr;
  uint64_t parameterAddress = 0;
  std::vector<ParameterSpan> kernelParameters;
  std::vector<Site> sites{{}};
  std::vector<CallSite> calls;
  std::vector<std::vector<uint32_t>> jumpTables;
  /// Why each instruction that cannot be run cannot.
  std::vector<std::string> refusals;
  std::vector<SharedArray> sharedArrays;
  /// A warp's registers at the start, with every constant in place.
  std::vector<SlotStorage> initialRegisters;
  /// By slot number: 4 or 8 bytes, or zero for a predicate.
  std::vector<uint8_t> slotWidths;
  std::vector<SpecialRegister> specialRegisters;
  /// Four inputs and two outputs, for a shuffle or vote whose lanes are in different branches.
  std::vector<Slot> spareSlots;
  std::vector<uint32_t> postponedLoads;
  /// Registers that some path reads before it has written them.
  std::vector<Slot> readBeforeWritten;
  /// The module's global and constant variables that it can name.
  std::vector<std::string> variables;
  bool usesFrames = false;
  /// These count its children's too. To queue work is to launch, copy or fill through the CUDA runtime.
  bool usesHeap = false;
  bool usesRuntime = false;
  bool queuesWork = false;
  /// Where it reads a clock.
  std::optional<uint32_t> clockSite;
  /// By their address, the kernels that it and they can launch. All have its sites.
  std::map<uint64_t, std::shared_ptr<Code>> children;
  /// It can name the shared memory of another block of its cluster.
  bool reachesPeers = false;
  std::optional<Dim3> requiredCluster;
  /// Its user wrote for whole blocks, and Triton chose what each thread does.
  bool isFromTriton = false;
};

}  // namespace launchlab::sim
