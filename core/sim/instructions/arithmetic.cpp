#include "core/sim/instructions/arithmetic.h"

#include "core/sim/instructions/lanewise.h"

namespace launchlab::sim {

bool decodeArithmetic(Builder& builder) {
  using namespace arithmetic;
  if (decodeMove(builder) || decodeBits(builder) || decodeCompare(builder) || decodeConvert(builder)) return true;
  // The remaining families share their opcodes.
  const auto& statement = builder.statement();
  if (!statement.oneOf({"f16", "f16x2", "bf16", "bf16x2"}).empty()) return decodeHalf(builder);
  if (!statement.oneOf({"f32", "f64", "f32x2"}).empty()) return decodeFloat(builder);
  return decodeInteger(builder);
}

}  // namespace launchlab::sim
