#include "core/sim/instructions/lanewise.h"

namespace launchlab::sim::arithmetic {
namespace {

enum Operation : uint8_t { Add, Sub, Mul, Fma, Min, Max, Abs, Neg, Ex2, Tanh };
constexpr std::array<uint8_t, 10> inputCounts{2, 2, 2, 3, 2, 2, 1, 1, 1, 1};

/// An inexact sum is made odd, so that rounding it again gives what rounding once would.
double stickySum(double a, double b) {
  const double sum = a + b;
  const double part = sum - a;
  const double error = (a - (sum - part)) + (b - part);
  if (!std::isfinite(sum) || error == 0 || (std::bit_cast<uint64_t>(sum) & 1) != 0) return sum;
  return std::nextafter(sum, std::copysign(HUGE_VAL, error));
}

double evaluate(Mode mode, double a, double b, double c) {
  switch (mode.operation) {
    case Add: return stickySum(a, b);
    case Sub: return stickySum(a, -b);
    case Mul: return a * b;
    case Fma: return stickySum(a * b, c);
    case Min:
    case Max: return extreme(a, b, mode.operation == Max, mode);
    case Abs: return std::abs(a);
    case Neg: return -a;
    case Ex2: return std::exp2(a);
    default: return std::tanh(a);
  }
}

uint64_t compute(Mode mode, const Values& in) {
  const FloatFormat format = formatOf(mode.type);
  const auto element = [&](unsigned shift) {
    const auto input = [&](size_t i) { return toDouble(in[i] >> shift, format, mode.ftz); };
    // With .oob, the NaN that a tensor map gives for an element out of bounds counts as nothing.
    const auto isOutOfBounds = [&](size_t i) { return (in[i] >> shift & 0x7fff) == 0x7ff7; };
    if (mode.variant != 0 && (isOutOfBounds(0) || isOutOfBounds(1))) return uint64_t{0};
    return finish(evaluate(mode, input(0), input(1), input(2)), mode) << shift;
  };
  return mode.type.paired ? element(0) | element(16) : element(0);
}

}  // namespace

bool decodeHalf(Builder& builder) {
  const auto& statement = builder.statement();
  const int operation =
      indexIn(statement.opcode, {"add", "sub", "mul", "fma", "min", "max", "abs", "neg", "ex2", "tanh"});
  if (operation < 0) return false;
  Mode mode = modeOf(builder, "rn ftz sat relu approx NaN xorsign abs oob");
  mode.variant = statement.has("oob") ? 1 : 0;
  if (statement.types().size() != 1) builder.unsupported();
  mode.operation = operation;
  emitUniform(builder, generic<compute>, inputCounts[operation], mode);
  return true;
}

}  // namespace launchlab::sim::arithmetic
