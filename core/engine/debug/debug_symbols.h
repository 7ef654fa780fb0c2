#pragma once

#include "core/engine/debug/debug_types.h"
#include "core/sim/decode/decoder.h"

namespace launchlab::engine {

/// Where a value is.
struct ValueHome {
  enum class Kind : uint8_t { None, Register, Constant, Frame, FrameParameters, Fixed, AtRegister };
  Kind kind = Kind::None;
  sim::RegisterSlot slot;
  /// A constant's bits, or an address, which counts from the frame's or the register's where there is one.
  uint64_t number = 0;
};

/// How one DebugVariable is read.
struct VariableSource {
  /// None for one that moves, and is read at its latches.
  ValueHome home;
  /// In the variable that it is part of.
  uint64_t offset = 0;
  /// Its register holds it from this pc on.
  uint32_t setAt = 0;
};

/// As lanes come to some pc, the variables from `first` to `end` take their values from a home, or with none lose them.
/// DWARF's ranges follow the text and not the jumps, so only their starts can be believed.
struct Latch {
  uint32_t first = 0;
  uint32_t end = 0;
  ValueHome home;
};

/// What a kernel's debug information says, in the terms of its decoded code. Without any, it has one empty scope.
struct DebugSymbols {
  DebugSymbols(sim::LoadedModule& module, std::string_view ptx, const std::string& kernel);

  std::vector<DebugScope> scopes{{}};
  /// By scope: how many inlined calls it is in.
  std::vector<uint16_t> inlineDepths{0};
  std::vector<DebugVariable> variables;
  std::vector<VariableSource> sources;
  /// By pc.
  std::vector<uint32_t> scopeAt;
  std::vector<std::vector<Latch>> latches;
  /// By pc: it has a line of the user's, and not only its neighbour's.
  std::vector<bool> hasOwnLine;
  /// By the names in the source.
  std::map<std::string, DeclaredArray, std::less<>> arrays;
};

}  // namespace launchlab::engine
