#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace launchlab::engine::estimate {

/// The little that is read of one instruction that ptxas made.
struct MachineInstruction {
  uint16_t opcode = 0;
  /// The line of PTX that it came from.
  int ptxLine = 0;
  /// Of a conditional branch that goes back: the number of the instruction that it goes to.
  std::optional<uint32_t> loopStart;
  bool branches = false;
  bool usesLocalMemory = false;
  /// Of a load or store at a fixed place in the thread's stack frame: its size in words, and that place.
  uint8_t frameWords = 0;
  bool stores = false;
  uint32_t frameOffset = 0;
};

/// A kernel's own code, without the functions that it calls. Empty unless the cubin is for compute capability 7.0 or
/// later, and has line information.
std::vector<MachineInstruction> readMachineCode(const std::string& cubin, const std::string& symbol);

}  // namespace launchlab::engine::estimate
