#include "core/base/half.h"

#include "core/base/float_format.h"

namespace launchlab::inline base {

Half::Half(double value) : bits(encode(value, f16Format)) {}
Half::operator double() const { return toDouble(bits, f16Format); }

BFloat16::BFloat16(double value) : bits(toBfloat16(value)) {}
BFloat16::operator double() const { return toDouble(bits, bf16Format); }

uint16_t toBfloat16(double value) { return encode(value, bf16Format); }

}  // namespace launchlab::inline base
