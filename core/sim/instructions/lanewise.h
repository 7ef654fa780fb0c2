#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <utility>

#include "core/base/float_format.h"
#include "core/sim/decode/builder.h"

namespace launchlab::sim::arithmetic {

/// Every instruction that only computes, lane by lane, from registers to registers. False when it is not one of those.
bool decodeArithmetic(Builder& builder);
bool decodeInteger(Builder& builder);
bool decodeBits(Builder& builder);
bool decodeFloat(Builder& builder);
bool decodeHalf(Builder& builder);
bool decodeConvert(Builder& builder);
bool decodeSmallConvert(Builder& builder);
bool decodeVideo(Builder& builder);
bool decodeCompare(Builder& builder);
bool decodeMove(Builder& builder);

enum class Kind : uint8_t { Unsigned, Signed, Float, Brain, Predicate };

struct Type {
  Kind kind : 3;
  bool paired : 1;
  /// Of one element.
  uint8_t bytes : 4;

  [[nodiscard]] unsigned bits() const { return bytes * 8U; }
  [[nodiscard]] bool isSigned() const { return kind == Kind::Signed; }
  [[nodiscard]] bool isInteger() const { return kind == Kind::Unsigned || isSigned(); }
  [[nodiscard]] bool isFloat() const { return kind == Kind::Float || kind == Kind::Brain; }
};

/// An instruction's types and modifiers, as they travel in Instruction::flags.
struct Mode {
  /// The statement's first and last types.
  Type type, source;
  Round round;
  /// For each family's own use.
  uint8_t operation, variant;
  /// A bit for each input.
  uint8_t wideInputs : 4, predicateInputs : 4;
  bool ftz : 1, sat : 1, relu : 1, nan : 1, xorSign : 1, finite : 1, integral : 1, wideOutput : 1;
  uint8_t spare;
};

using Types = std::initializer_list<std::string_view>;
using Values = std::array<uint64_t, 4>;

/// Keeps the low 1 to 64 bits.
inline uint64_t extend(uint64_t value, unsigned bits, bool isSigned) {
  value <<= 64 - bits;
  return isSigned ? static_cast<uint64_t>(static_cast<int64_t>(value) >> (64 - bits)) : value >> (64 - bits);
}
inline uint64_t extend(uint64_t value, Type type) { return extend(value, type.bits(), type.isSigned()); }

__extension__ using Wide = __int128;
inline Wide widen(uint64_t value, Type type) {
  return type.isSigned() ? Wide{static_cast<int64_t>(extend(value, type))} : Wide{extend(value, type)};
}
inline uint64_t saturate(Wide value, unsigned bits, bool isSigned) {
  const Wide most = lowBits(bits - (isSigned ? 1 : 0));
  return static_cast<uint64_t>(std::clamp(value, isSigned ? -most - 1 : Wide{0}, most));
}

FloatFormat formatOf(Type type);
/// Rounds to the mode's type, with its sat, relu, satfinite and ftz.
uint64_t finish(double value, Mode mode);
/// min or max, with the mode's NaN and xorsign.abs.
double extreme(double a, double b, bool greatest, Mode mode);

/// -1 when it is absent.
int indexIn(std::string_view word, Types words);
/// The statement's type at this position; unsupported when it has too few.
std::string_view typeName(Builder& builder, size_t position = 0);
Type typeOf(Builder& builder, std::string_view name);
/// Unsupported when a modifier is neither a type nor among the space-separated `allowed`.
Mode modeOf(Builder& builder, std::string_view allowed);
/// Emits "d, a, b, ...".
Instruction& emit(Builder& builder, Handler run, std::string_view result, Types inputs, Mode mode = {});
/// Emits "d, a, b, ..." where all have the statement's first type.
void emitUniform(Builder& builder, Handler run, size_t inputs, Mode mode = {});

inline constexpr auto laneBits = [] {
  std::array<Mask, laneCount> bits{};
  for (unsigned lane = 0; lane < laneCount; ++lane) bits[lane] = Mask{1} << lane;
  return bits;
}();

/// Copies the active lanes.
template <class Word>
void blend(Word* out, const Word* values, Mask active) {
  for (unsigned lane = 0; lane < laneCount; ++lane) {
    const Word keep = (active & laneBits[lane]) == 0 ? ~Word{0} : 0;
    out[lane] = (out[lane] & keep) | (values[lane] & ~keep);
  }
}

template <class T>
void store(Registers registers, Slot slot, Mask active, const std::array<T, laneCount>& values) {
  blend(registers.lanes<LaneOf<T>>(slot), reinterpret_cast<const LaneOf<T>*>(values.data()), active);
}

template <auto Compute, class Result, class... Inputs, size_t... Index>
void applyToLanes(Result (*)(Inputs...), Registers registers, const Instruction& instruction, Mask active,
                  std::index_sequence<Index...>) {
  const std::array slots{instruction.in[Index]...};
  const auto computeInto = [&](Result* results) {
  // A result's slot is either an input's or apart from it.
#ifndef __clang__
#pragma GCC ivdep
#endif
    for (unsigned lane = 0; lane < laneCount; ++lane)
      results[lane] = Compute(registers.lanes<Inputs>(slots[Index])[lane]...);
  };
  if (active == allLanes) [[likely]]
    return computeInto(registers.lanes<Result>(instruction.out[0]));
  std::array<Result, laneCount> results;
  computeInto(results.data());
  store(registers, instruction.out[0], active, results);
}

template <class Result, class... Inputs>
constexpr auto inputsOf(Result (*)(Inputs...)) {
  return std::index_sequence_for<Inputs...>{};
}

template <auto Compute>
void lanewise(Registers registers, const Instruction& instruction, Mask active, Warp&) {
  applyToLanes<Compute>(Compute, registers, instruction, active, inputsOf(Compute));
}

/// For common instructions. `Compute` takes 32- and 64-bit values, and also sees those of inactive lanes.
template <auto Compute>
Handler fast() {
  return vectorised<lanewise<Compute>>();
}

Values valuesOf(Registers registers, const Instruction& instruction, unsigned lane);
void runGeneric(uint64_t (*compute)(Mode, const Values&), Registers registers, const Instruction& instruction,
                Mask active);

/// For rare instructions, whose types and modifiers are looked at as they run.
template <uint64_t (*Compute)(Mode, const Values&)>
void generic(Registers registers, const Instruction& instruction, Mask active, Warp&) {
  runGeneric(Compute, registers, instruction, active);
}

}  // namespace launchlab::sim::arithmetic
