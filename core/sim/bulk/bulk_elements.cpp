#include "core/sim/bulk/bulk_elements.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/base/float_format.h"

namespace launchlab::sim {
namespace {

FloatFormat floatFormatOf(TensorElement element) {
  if (element == TensorElement::F16) return f16Format;
  if (element == TensorElement::Bf16) return bf16Format;
  return element == TensorElement::F64 ? f64Format : f32Format;
}

uint64_t reduceFloats(BulkReduction reduction, TensorElement element, uint64_t oldBits, uint64_t newBits) {
  const FloatFormat format = floatFormatOf(element);
  const bool flushes = element == TensorElement::F32Ftz || element == TensorElement::Tf32Ftz;
  const double old = toDouble(oldBits, format, flushes);
  const double value = toDouble(newBits, format, flushes);
  if (reduction != BulkReduction::Add) {
    if (std::isnan(old) || std::isnan(value)) return encode(std::isnan(old) ? value : old, format);
    const bool isLess = old == value ? std::signbit(value) : value < old;
    return isLess == (reduction == BulkReduction::Min) ? newBits : oldBits;
  }
  if (element == TensorElement::F64 && (std::isnan(old) || std::isnan(value)))
    return std::isnan(value) ? newBits : oldBits;
  const uint64_t sum = encode(old + value, format);
  return flushes ? format.flush(sum) : sum;
}

uint64_t reduceIntegers(BulkReduction reduction, TensorElement element, uint64_t old, uint64_t value) {
  const bool isSigned = element == TensorElement::S32 || element == TensorElement::S64;
  const uint64_t sign = isSigned ? uint64_t{1} << ((bytesOf(element) * 8) - 1) : 0;
  switch (reduction) {
    case BulkReduction::Add: return old + value;
    case BulkReduction::Min: return std::min(old ^ sign, value ^ sign) ^ sign;
    case BulkReduction::Max: return std::max(old ^ sign, value ^ sign) ^ sign;
    case BulkReduction::Increment: return old >= value ? 0 : old + 1;
    case BulkReduction::Decrement: return old == 0 || old > value ? value : old - 1;
    case BulkReduction::And: return old & value;
    case BulkReduction::Or: return old | value;
    case BulkReduction::Xor: return old ^ value;
    case BulkReduction::None: break;
  }
  return value;
}

}  // namespace

const char* nameOf(BulkReduction reduction) {
  return std::array{"add", "min", "max", "inc", "dec", "and", "or", "xor", ""}[static_cast<size_t>(reduction)];
}

const char* nameOf(TensorElement element) {
  return std::array{"u8", "u16", "u32", "s32", "u64", "s64", "f16", "f32", "f32", "f64", "bf16", "tf32", "tf32", ""}
      [static_cast<size_t>(element)];
}

bool canReduce(BulkReduction reduction, TensorElement element) {
  const bool compares = reduction == BulkReduction::Min || reduction == BulkReduction::Max;
  switch (element) {
    case TensorElement::U8:
    case TensorElement::U16:
    case TensorElement::Other: return false;
    case TensorElement::U32: return true;
    case TensorElement::S32:
    case TensorElement::U64: return reduction != BulkReduction::Increment && reduction != BulkReduction::Decrement;
    case TensorElement::S64: return compares;
    case TensorElement::F16:
    case TensorElement::Bf16: return compares || reduction == BulkReduction::Add;
    default: return reduction == BulkReduction::Add;
  }
}

void reduce(BulkReduction reduction, TensorElement element, const char* old, std::span<char> values) {
  const size_t width = bytesOf(element);
  const auto combine = element >= TensorElement::F16 ? reduceFloats : reduceIntegers;
  for (size_t at = 0; at + width <= values.size(); at += width) {
    uint64_t before = 0;
    uint64_t value = 0;
    std::memcpy(&before, old + at, width);
    std::memcpy(&value, &values[at], width);
    value = combine(reduction, element, before, value);
    std::memcpy(&values[at], &value, width);
  }
}

void roundToTf32(std::span<char> floats) {
  constexpr int droppedBits = f32Format.fractionBits - tf32Format.fractionBits;
  for (size_t at = 0; at + sizeof(uint32_t) <= floats.size(); at += sizeof(uint32_t)) {
    uint32_t bits = 0;
    std::memcpy(&bits, &floats[at], sizeof bits);
    bits = static_cast<uint32_t>(encode(toDouble(bits, f32Format), tf32Format) << droppedBits);
    std::memcpy(&floats[at], &bits, sizeof bits);
  }
}

}  // namespace launchlab::sim
