#include "core/sim/instructions/lanewise.h"

namespace launchlab::sim::arithmetic {
namespace {

enum Operation : uint8_t { Add, Sub, Mul, Mad, Mul24, Mad24, Sad, Div, Rem, Abs, Neg, Min, Max };
constexpr std::array<uint8_t, 13> inputCounts{2, 2, 2, 3, 2, 3, 3, 2, 2, 1, 1, 2, 2};
enum Part : uint8_t { Low, High, Whole };

template <class T>
T add(T a, T b) {
  return a + b;
}
template <class T>
T subtract(T a, T b) {
  return a - b;
}
template <class T>
T negate(T a) {
  return T{0} - a;
}
template <class T>
T multiply(T a, T b) {
  return a * b;
}
template <class T>
T multiplyAdd(T a, T b, T c) {
  return a * b + c;
}
template <class T>
T least(T a, T b) {
  return a < b ? a : b;
}
template <class T>
T most(T a, T b) {
  return a > b ? a : b;
}
template <class T>
uint64_t multiplyWide(T a, T b) {
  return static_cast<uint64_t>(a) * static_cast<uint64_t>(b);
}
template <class T>
uint64_t multiplyAddWide(T a, T b, uint64_t c) {
  return multiplyWide(a, b) + c;
}
template <class T>
uint32_t multiplyHigh(T a, T b) {
  return multiplyWide(a, b) >> 32;
}
// 64 bits, so that INT_MIN / -1 does not trap.
template <class T>
uint32_t divide(T a, T b) {
  return b == 0 ? ~0U : static_cast<uint32_t>(int64_t{a} / b);
}
template <class T>
uint32_t modulo(T a, T b) {
  return b == 0 ? ~0U : static_cast<uint32_t>(int64_t{a} % b);
}

template <class T>
Handler fastHandler(Mode mode) {
  using U = LaneOf<T>;
  if constexpr (sizeof(T) == 4) {
    if (mode.operation == Mul && mode.variant == Whole) return fast<multiplyWide<T>>();
    if (mode.operation == Mad && mode.variant == Whole) return fast<multiplyAddWide<T>>();
    if (mode.operation == Mul && mode.variant == High) return fast<multiplyHigh<T>>();
    if (mode.operation == Div) return lanewise<divide<T>>;
    if (mode.operation == Rem) return lanewise<modulo<T>>;
  }
  if (mode.variant != Low) return nullptr;
  switch (mode.operation) {
    case Add: return fast<add<U>>();
    case Sub: return fast<subtract<U>>();
    case Neg: return fast<negate<U>>();
    case Mul: return fast<multiply<U>>();
    case Mad: return fast<multiplyAdd<U>>();
    case Min: return fast<least<T>>();
    case Max: return fast<most<T>>();
    default: return nullptr;
  }
}

Wide product(Mode mode, Wide a, Wide b) {
  __extension__ using UnsignedWide = unsigned __int128;
  const auto whole = static_cast<Wide>(static_cast<UnsignedWide>(a) * static_cast<UnsignedWide>(b));
  return mode.variant == High ? whole >> mode.type.bits() : Wide{static_cast<uint64_t>(whole)};
}

Wide exact(Mode mode, const Values& in) {
  const Wide a = widen(in[0], mode.type);
  const Wide b = widen(in[1], mode.type);
  const Wide c = mode.variant == Whole ? Wide{in[2]} : widen(in[2], mode.type);
  const auto low24 = [&](uint64_t value) { return static_cast<int64_t>(extend(value, 24, mode.type.isSigned())); };
  switch (mode.operation) {
    case Add: return a + b;
    case Sub: return a - b;
    case Mul:
    case Mad: return product(mode, a, b) + c;
    case Mul24:
    case Mad24: return ((low24(in[0]) * low24(in[1])) >> (mode.variant == High ? 16 : 0)) + c;
    case Sad: return (a < b ? b - a : a - b) + c;
    case Div: return b == 0 ? -1 : a / b;
    case Rem: return b == 0 ? -1 : a % b;
    case Abs: return a < 0 ? -a : a;
    case Neg: return -a;
    case Min: return std::min(a, b);
    default: return std::max(a, b);
  }
}

uint64_t element(Mode mode, const Values& in) {
  const Wide value = exact(mode, in);
  if (mode.relu && value < 0) return 0;
  if (mode.sat) return saturate(value, mode.type.bits(), mode.type.isSigned());
  return mode.variant == Whole ? static_cast<uint64_t>(value) : extend(static_cast<uint64_t>(value), mode.type);
}

uint64_t compute(Mode mode, const Values& in) {
  if (!mode.type.paired) return element(mode, in);
  return (element(mode, in) & 0xffff) | element(mode, {in[0] >> 16, in[1] >> 16}) << 16;
}

/// The carry, where there is one, is the last input and the second output. A borrow is the absence of a carry.
void withCarry(Registers registers, const Instruction& instruction, Mask active, Warp&) {
  const auto mode = std::bit_cast<Mode>(instruction.flags);
  const uint64_t mask = lowBits(mode.type.bits());
  forEachLane(active, [&](unsigned lane) {
    const Values in = valuesOf(registers, instruction, lane);
    Wide sum = 0;
    if (mode.operation == Add) sum = Wide{in[0]} + in[1] + (in[2] & 1);
    if (mode.operation == Sub) sum = Wide{in[0]} + (~in[1] & mask) + (instruction.in.size() > 2 ? in[2] & 1 : 1);
    if (mode.operation == Mad)
      sum = (product(mode, widen(in[0], mode.type), widen(in[1], mode.type)) & mask) + in[2] + (in[3] & 1);
    if (mode.wideOutput) {
      registers.lanes<uint64_t>(instruction.out[0])[lane] = static_cast<uint64_t>(sum);
    } else {
      registers.lanes<uint32_t>(instruction.out[0])[lane] = static_cast<uint32_t>(sum);
    }
    if (instruction.out.size() > 1) registers.lanes<uint32_t>(instruction.out[1])[lane] = (sum >> mode.type.bits()) & 1;
  });
}

void decodeCarry(Builder& builder, Mode mode, bool carryIn) {
  if (mode.type.bytes < 4 || mode.sat || mode.variant == Whole) builder.unsupported();
  if (mode.operation != Add && mode.operation != Sub && mode.operation != Mad) builder.unsupported();
  const auto type = typeName(builder);
  const unsigned count = inputCounts[mode.operation];
  const auto carry = builder.hiddenRegister("#carry");
  for (unsigned i = 1; i <= count; ++i) builder.in(builder.operand(i), type);
  if (carryIn) builder.in(carry, "u32");
  builder.out(builder.operand(0), type);
  if (builder.statement().has("cc")) builder.out(carry, "u32");
  mode.wideOutput = mode.type.bytes == 8;
  if (mode.wideOutput) mode.wideInputs = lowBits(count);
  builder.emit(withCarry, std::bit_cast<uint64_t>(mode));
}

/// `operation` is the number of products, and `variant` the first byte of b.
uint64_t dotProduct(Mode mode, const Values& in) {
  const unsigned bits = 32 / mode.operation;
  uint64_t sum = in[2];
  for (unsigned i = 0; i < mode.operation; ++i) {
    sum += extend(in[0] >> (i * bits), bits, mode.type.isSigned()) *
           extend(in[1] >> ((i + mode.variant) * 8), 8, mode.source.isSigned());
  }
  return sum;
}

}  // namespace

bool decodeInteger(Builder& builder) {
  const auto& statement = builder.statement();
  if (statement.opcode == "dp4a" || statement.opcode == "dp2a") {
    Mode mode = modeOf(builder, "lo hi");
    mode.operation = statement.opcode == "dp4a" ? 4 : 2;
    mode.variant = statement.has("hi") ? 2 : 0;
    emitUniform(builder, generic<dotProduct>, 3, mode);
    return true;
  }
  const bool carryIn = indexIn(statement.opcode, {"addc", "subc", "madc"}) >= 0;
  const int operation =
      indexIn(carryIn ? statement.opcode.substr(0, 3) : statement.opcode,
              {"add", "sub", "mul", "mad", "mul24", "mad24", "sad", "div", "rem", "abs", "neg", "min", "max"});
  if (operation < 0) return decodeVideo(builder);
  Mode mode = modeOf(builder, "lo hi wide sat cc relu");
  if (!mode.type.isInteger()) builder.unsupported();
  mode.operation = operation;
  if (statement.has("hi")) mode.variant = High;
  if (statement.has("wide")) mode.variant = Whole;
  if (carryIn || statement.has("cc")) {
    decodeCarry(builder, mode, carryIn);
    return true;
  }
  Handler run = nullptr;
  if (!mode.sat && !mode.relu) {
    if (mode.type.bytes == 4) run = mode.type.isSigned() ? fastHandler<int32_t>(mode) : fastHandler<uint32_t>(mode);
    if (mode.type.bytes == 8) run = mode.type.isSigned() ? fastHandler<int64_t>(mode) : fastHandler<uint64_t>(mode);
  }
  if (run == nullptr) run = generic<compute>;
  if (mode.variant != Whole) {
    emitUniform(builder, run, inputCounts[operation], mode);
    return true;
  }
  const auto type = typeName(builder);
  const int narrow = indexIn(type, {"u16", "s16", "u32", "s32"});
  if (narrow < 0 || (operation != Mul && operation != Mad)) builder.unsupported();
  const std::string_view wide = std::array{"u32", "s32", "u64", "s64"}[narrow];
  if (operation == Mul) emit(builder, run, wide, {type, type}, mode);
  if (operation == Mad) emit(builder, run, wide, {type, type, wide}, mode);
  return true;
}

}  // namespace launchlab::sim::arithmetic
