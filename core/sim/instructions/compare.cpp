#include "core/sim/instructions/lanewise.h"

namespace launchlab::sim::arithmetic {
namespace {

/// Mode::operation is the set of relations for which a test holds.
enum Relation : uint8_t { Less = 1, Equal = 2, Greater = 4, Unordered = 8 };
enum Combination : uint8_t { Alone, And, Or, Xor };

Mask combine(uint8_t combination, Mask a, Mask b) {
  switch (combination) {
    case And: return a & b;
    case Or: return a | b;
    case Xor: return a ^ b;
    default: return a;
  }
}

template <class T>
uint8_t relationOf(T a, T b) {
  if (a < b) return Less;
  if (a > b) return Greater;
  return a == b ? Equal : Unordered;
}

bool holds(Mode mode, uint64_t a, uint64_t b) {
  if (mode.source.isInteger()) return (mode.operation & relationOf(widen(a, mode.source), widen(b, mode.source))) != 0;
  const FloatFormat format = formatOf(mode.source);
  return (mode.operation & relationOf(toDouble(a, format, mode.ftz), toDouble(b, format, mode.ftz))) != 0;
}

void storeTests(Registers registers, const Instruction& instruction, Mask active, Mask first, Mask second) {
  const uint8_t combination = std::bit_cast<Mode>(instruction.flags).variant;
  const Mask other = combination == Alone ? 0 : registers.predicate(instruction.in[2]);
  setPredicate(registers, instruction.out[0], active, combine(combination, first, other));
  if (instruction.out.size() > 1)
    setPredicate(registers, instruction.out[1], active, combine(combination, second, other));
}

/// Every test is one of these, or its opposite when Mode::spare is set.
template <class T, unsigned Test>
void fastTest(Registers registers, const Instruction& instruction, Mask active, Warp&) {
  using Word = std::conditional_t<(sizeof(T) < 4), uint32_t, T>;
  const Word* left = registers.lanes<Word>(instruction.in[0]);
  const Word* right = registers.lanes<Word>(instruction.in[1]);
  Mask result = 0;
  for (unsigned lane = 0; lane < laneCount; ++lane) {
    const auto a = static_cast<T>(left[lane]);
    const auto b = static_cast<T>(right[lane]);
    bool passes = a == b;
    if constexpr (Test == Less) passes = a < b;
    if constexpr (Test == Greater) passes = a > b;
    if constexpr (Test == (Less | Equal)) passes = a <= b;
    if constexpr (Test == (Greater | Equal)) passes = a >= b;
    result |= laneBits[lane] & (Mask{0} - Mask{passes});
  }
  if (std::bit_cast<Mode>(instruction.flags).spare != 0) result = ~result;
  storeTests(registers, instruction, active, result, ~result);
}

void anyTest(Registers registers, const Instruction& instruction, Mask active, Warp&) {
  const auto mode = std::bit_cast<Mode>(instruction.flags);
  Mask first = 0;
  Mask second = 0;
  forEachLane(active, [&](unsigned lane) {
    const Values in = valuesOf(registers, instruction, lane);
    if (holds(mode, in[0], in[1])) first |= laneBits[lane];
    if (mode.source.paired && holds(mode, in[0] >> 16, in[1] >> 16)) second |= laneBits[lane];
  });
  storeTests(registers, instruction, active, first, mode.source.paired ? second : ~first);
}

template <class T>
Handler fastHandler(Mode& mode) {
  constexpr bool isFloat = std::is_floating_point_v<T>;
  const bool opposite = isFloat ? (mode.operation & Unordered) != 0 : std::popcount(mode.operation & 7U) > 1;
  mode.spare = opposite;
  const unsigned test = (opposite ? ~mode.operation : mode.operation) & 7;
  if (test == Less) return vectorised<fastTest<T, Less>>();
  if (test == Equal) return vectorised<fastTest<T, Equal>>();
  if (test == Greater) return vectorised<fastTest<T, Greater>>();
  if constexpr (isFloat) {
    if (test == (Less | Equal)) return vectorised<fastTest<T, Less | Equal>>();
    if (test == (Greater | Equal)) return vectorised<fastTest<T, Greater | Equal>>();
  }
  return anyTest;
}

Handler testHandler(std::string_view type, Mode& mode) {
  if (mode.ftz) return anyTest;
  if (type == "f32") return fastHandler<float>(mode);
  if (type == "f64") return fastHandler<double>(mode);
  if (type == "s16") return fastHandler<int16_t>(mode);
  if (type == "s32") return fastHandler<int32_t>(mode);
  if (type == "s64") return fastHandler<int64_t>(mode);
  if (type == "u32" || type == "b32") return fastHandler<uint32_t>(mode);
  if (type == "u64" || type == "b64") return fastHandler<uint64_t>(mode);
  return anyTest;
}

uint64_t setValue(Mode mode, const Values& in) {
  const uint64_t ones = lowBits(mode.source.paired ? 16 : 32);
  const uint64_t truth = mode.type.isFloat() ? encode(1.0, formatOf(mode.type)) : extend(ones, mode.type);
  const auto element = [&](unsigned shift) {
    return combine(mode.variant, holds(mode, in[0] >> shift, in[1] >> shift), in[2]) != 0 ? truth << shift : 0;
  };
  return mode.source.paired ? element(0) | element(16) : element(0);
}

template <class T>
void choose(Registers registers, const Instruction& instruction, Mask active, Warp&) {
  const T* a = registers.lanes<T>(instruction.in[0]);
  const T* b = registers.lanes<T>(instruction.in[1]);
  const Mask first = registers.predicate(instruction.in[2]);
  std::array<T, laneCount> results;
  for (unsigned lane = 0; lane < laneCount; ++lane) {
    const T mask = (first & laneBits[lane]) != 0 ? ~T{0} : 0;
    results[lane] = (a[lane] & mask) | (b[lane] & ~mask);
  }
  store(registers, instruction.out[0], active, results);
}

uint64_t chooseBySign(Mode mode, const Values& in) {
  mode.operation = Greater | Equal;
  return extend(holds(mode, in[2], 0) ? in[0] : in[1], mode.type);
}

/// Mode::operation has a bit each for zero, subnormal, normal, infinite and NaN.
void classify(Registers registers, const Instruction& instruction, Mask active, Warp&) {
  const auto mode = std::bit_cast<Mode>(instruction.flags);
  const FloatFormat format = formatOf(mode.type);
  Mask result = 0;
  forEachLane(active, [&](unsigned lane) {
    const uint64_t size = valuesOf(registers, instruction, lane)[0] & ~format.sign();
    const int category =
        (size > 0) + (size > lowBits(format.fractionBits)) + (size >= format.infinity()) + (size > format.infinity());
    if ((mode.operation >> category & 1) != 0) result |= laneBits[lane];
  });
  setPredicate(registers, instruction.out[0], active, result);
}

void decodeClassify(Builder& builder) {
  Mode mode = modeOf(builder, "finite infinite number notanumber normal subnormal");
  const Types names{"finite", "infinite", "number", "notanumber", "normal", "subnormal"};
  // PTX counts zero as normal.
  constexpr std::array<uint8_t, 6> categories{7, 8, 15, 16, 5, 2};
  const int index = indexIn(builder.statement().oneOf(names), names);
  if (index < 0) builder.unsupported();
  mode.operation = categories[index];
  emit(builder, classify, "pred", {typeName(builder)}, mode);
}

void decodeTest(Builder& builder) {
  const auto& statement = builder.statement();
  Mode mode = modeOf(builder, "lt eq le gt ne ge num nan ltu equ leu gtu neu geu lo ls hi hs and or xor ftz");
  // In the order of their sets of relations.
  const Types tests{"lt", "eq", "le", "gt", "ne", "ge", "num", "nan", "ltu", "equ", "leu", "gtu", "neu", "geu"};
  const Types unsignedTests{"lo", "eq", "ls", "hi", "ne", "hs"};
  const Types combinations{"and", "or", "xor"};
  mode.operation =
      1 + std::max(indexIn(statement.oneOf(tests), tests), indexIn(statement.oneOf(unsignedTests), unsignedTests));
  mode.variant = 1 + indexIn(statement.oneOf(combinations), combinations);
  if (mode.operation == 0) builder.unsupported();
  if (statement.opcode == "set") {
    const auto from = typeName(builder, 1);
    if (mode.variant == Alone) emit(builder, generic<setValue>, typeName(builder), {from, from}, mode);
    if (mode.variant != Alone) emit(builder, generic<setValue>, typeName(builder), {from, from, "pred"}, mode);
    return;
  }
  const auto type = typeName(builder);
  builder.in(builder.operand(1), type);
  builder.in(builder.operand(2), type);
  if (mode.variant != Alone) builder.in(builder.operand(3), "pred");
  mode.wideInputs = mode.type.bytes == 8 ? 3 : 0;
  mode.predicateInputs = 4;
  const auto& result = builder.operand(0);
  if (result.items.empty()) builder.out(result, "pred");
  for (const auto& item : result.items) builder.out(item, "pred");
  const Handler run = testHandler(type, mode);
  builder.emit(run, std::bit_cast<uint64_t>(mode));
}

}  // namespace

bool decodeCompare(Builder& builder) {
  const auto opcode = builder.statement().opcode;
  if (opcode == "set" || opcode == "setp") {
    decodeTest(builder);
  } else if (opcode == "testp") {
    decodeClassify(builder);
  } else if (opcode == "selp") {
    const auto type = typeName(builder);
    if (type == "pred") builder.unsupported();
    const Handler run =
        modeOf(builder, "").type.bytes == 8 ? vectorised<choose<uint64_t>>() : vectorised<choose<uint32_t>>();
    emit(builder, run, type, {type, type, "pred"}).taint = Taint::Selects;
  } else if (opcode == "slct") {
    const auto type = typeName(builder);
    emit(builder, generic<chooseBySign>, type, {type, type, typeName(builder, 1)}, modeOf(builder, "ftz"));
  } else {
    return false;
  }
  return true;
}

}  // namespace launchlab::sim::arithmetic
