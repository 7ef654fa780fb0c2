#include <cfenv>

#include "core/sim/instructions/lanewise.h"

namespace launchlab::sim::arithmetic {
namespace {

enum Operation : uint8_t {
  Add,
  Sub,
  Mul,
  Fma,
  Div,
  Rcp,
  Sqrt,
  Min,
  Max,
  Abs,
  Neg,
  CopySign,
  Rsqrt,
  Sin,
  Cos,
  Lg2,
  Ex2,
  Tanh
};
constexpr std::array<uint8_t, 18> inputCounts{2, 2, 2, 3, 2, 1, 1, 2, 2, 1, 1, 2, 1, 1, 1, 1, 1, 1};
constexpr uint64_t invalidDouble = 0xfff8000000000000;

/// The GPU has one f32 NaN.
float settle(float result, float = 0, float = 0, float = 0) {
  return std::isnan(result) ? std::bit_cast<float>(0x7fffffffU) : result;
}

/// An f64 NaN operand comes through, made quiet. Later ones take priority.
double settle(double result, double first = 0, double second = 0, double third = 0) {
  uint64_t nan = invalidDouble;
  nan = std::isnan(first) ? std::bit_cast<uint64_t>(first) : nan;
  nan = std::isnan(second) ? std::bit_cast<uint64_t>(second) : nan;
  nan = std::isnan(third) ? std::bit_cast<uint64_t>(third) : nan;
  return std::isnan(result) ? std::bit_cast<double>(nan | quietBit) : result;
}

template <class T>
T add(T a, T b) {
  return settle(a + b, a, b);
}
template <class T>
T subtract(T a, T b) {
  return settle(a - b, a, b);
}
template <class T>
T multiply(T a, T b) {
  return settle(a * b, a, b);
}
template <class T>
T fused(T a, T b, T c) {
  return settle(std::fma(a, b, c), a, c, b);
}
template <class T>
T divide(T a, T b) {
  return settle(a / b, b, a);
}
template <class T>
T reciprocal(T a) {
  return settle(1 / a, a);
}
template <class T>
T root(T a) {
  return settle(std::sqrt(a), a);
}
template <class T>
T absolute(T a) {
  return settle(std::abs(a), a);
}
template <class T>
T negate(T a) {
  return settle(-a, a);
}
template <class T, bool Greatest>
T pick(T a, T b) {
  const auto x = std::bit_cast<LaneOf<T>>(a);
  const auto y = std::bit_cast<LaneOf<T>>(b);
  T result = (Greatest ? a > b : a < b) ? a : b;
  result = a == b ? std::bit_cast<T>(Greatest ? x & y : x | y) : result;
  return settle(std::isnan(b) ? a : result, a, b);
}

template <class T>
Handler fastHandler(uint8_t operation) {
  switch (operation) {
    case Add: return fast<add<T>>();
    case Sub: return fast<subtract<T>>();
    case Mul: return fast<multiply<T>>();
    case Fma: return fast<fused<T>>();
    case Div: return fast<divide<T>>();
    case Rcp: return fast<reciprocal<T>>();
    case Sqrt: return fast<root<T>>();
    case Min: return fast<pick<T, false>>();
    case Max: return fast<pick<T, true>>();
    case Abs: return fast<absolute<T>>();
    case Neg: return fast<negate<T>>();
    default: return nullptr;
  }
}

template <class T>
T basic(uint8_t operation, T a, T b, T c) {
  switch (operation) {
    case Add: return add(a, b);
    case Sub: return subtract(a, b);
    case Mul: return multiply(a, b);
    case Fma: return fused(a, b, c);
    case Div: return divide(a, b);
    case Rcp: return reciprocal(a);
    default: return root(a);
  }
}

template <class T>
T rounded(Mode mode, T a, T b, T c) {
  if (mode.round == Round::Nearest) return basic(mode.operation, a, b, c);
  constexpr std::array directions{FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD, FE_TONEAREST};
  // Volatile keeps the arithmetic between the two changes of direction.
  const volatile T x = a, y = b, z = c;
  std::fesetround(directions[static_cast<size_t>(mode.round)]);
  const volatile T result = basic<T>(mode.operation, x, y, z);
  std::fesetround(FE_TONEAREST);
  return result;
}

/// `variant` is set for "approx".
double evaluate(Mode mode, double a, double b, double c) {
  switch (mode.operation) {
    case Min:
    case Max: return extreme(a, b, mode.operation == Max, mode);
    case Abs: return absolute(a);
    case Neg: return negate(a);
    case Rsqrt: return settle(1 / std::sqrt(a), a);
    // The hardware's sine takes no subnormals.
    case Sin: return std::sin(std::abs(a) < 0x1p-126 ? a * 0 : a);
    case Cos: return std::cos(a);
    case Lg2: return std::log2(a);
    case Ex2: return std::exp2(a);
    case Tanh: return std::tanh(a);
    default: break;
  }
  if (mode.type.bytes == 8) return rounded(mode, a, b, c);
  // div.approx multiplies by a reciprocal, which underflows.
  if (mode.operation == Div && mode.variant != 0 && std::abs(b) > 0x1p126) return a * std::copysign(0.0, b);
  const auto single = [&](double x, double y, double z) {
    return rounded(mode, static_cast<float>(x), static_cast<float>(y), static_cast<float>(z));
  };
  const float result = single(a, b, c);
  if (!mode.ftz || std::abs(result) != 0x1p-126F || mode.operation == Add || mode.operation == Sub) return result;
  // Twice the result has the full precision by which ftz judges it.
  const float twice = single(mode.operation == Rcp ? a / 2 : a * 2, b, c * 2);
  return std::abs(twice) < 0x1p-125F ? std::copysign(0.0F, result) : result;
}

uint64_t compute(Mode mode, const Values& in) {
  const FloatFormat format = formatOf(mode.type);
  if (mode.operation == CopySign) return (in[0] & format.sign()) | (in[1] & ~format.sign());
  const auto input = [&](size_t i) { return toDouble(in[i], format, mode.ftz); };
  return finish(evaluate(mode, input(0), input(1), input(2)), mode);
}

/// rcp.approx.ftz.f64 and rsqrt.approx.ftz.f64 read and write only the upper word.
uint64_t coarse(Mode mode, const Values& in) {
  const double value = evaluate(mode, toDouble(in[0] & ~lowBits(32), f64Format, true), 0, 0);
  return (std::isnan(value) ? lowBits(63) : finish(value, mode)) & ~lowBits(32);
}

}  // namespace

bool decodeFloat(Builder& builder) {
  const auto& statement = builder.statement();
  const int operation = indexIn(statement.opcode == "mad" ? "fma" : statement.opcode,
                                {"add", "sub", "mul", "fma", "div", "rcp", "sqrt", "min", "max", "abs", "neg",
                                 "copysign", "rsqrt", "sin", "cos", "lg2", "ex2", "tanh"});
  if (operation < 0) return false;
  Mode mode = modeOf(builder, "rn rz rm rp ftz sat approx full NaN xorsign abs");
  if (statement.has("abs") != mode.xorSign) builder.unsupported();
  mode.operation = operation;
  mode.variant = statement.has("approx") ? 1 : 0;
  Handler run = nullptr;
  if (mode.round == Round::Nearest && !mode.ftz && !mode.sat && !mode.nan && !mode.xorSign && mode.variant == 0) {
    run = mode.type.bytes == 8 ? fastHandler<double>(mode.operation) : fastHandler<float>(mode.operation);
  }
  if (mode.type.bytes == 8 && mode.ftz && mode.variant != 0) run = generic<coarse>;
  emitUniform(builder, run != nullptr ? run : generic<compute>, inputCounts[operation], mode);
  return true;
}

}  // namespace launchlab::sim::arithmetic
