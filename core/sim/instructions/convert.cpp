#include "core/sim/instructions/lanewise.h"

namespace launchlab::sim::arithmetic {
namespace {

template <class To, class From>
To cast(From value) {
  return static_cast<To>(value);
}
template <class Narrow>
uint32_t extendNarrow(uint32_t value) {
  return static_cast<uint32_t>(int32_t{static_cast<Narrow>(value)});
}

Handler fastHandler(Mode mode) {
  const Type to = mode.type;
  const Type from = mode.source;
  if (mode.sat || mode.ftz || mode.relu || mode.round != Round::Nearest || !from.isInteger()) return nullptr;
  if (to.kind == Kind::Float && from.bytes == 4) {
    if (to.bytes == 4) return from.isSigned() ? fast<cast<float, int32_t>>() : fast<cast<float, uint32_t>>();
    if (to.bytes == 8) return from.isSigned() ? fast<cast<double, int32_t>>() : fast<cast<double, uint32_t>>();
  }
  if (!to.isInteger()) return nullptr;
  if (to.bytes == 8 && from.bytes == 4)
    return from.isSigned() ? fast<cast<int64_t, int32_t>>() : fast<cast<uint64_t, uint32_t>>();
  if (to.bytes == 4 && from.bytes == 8) return fast<cast<uint32_t, uint64_t>>();
  if (std::max(to.bits(), from.bits()) != 32) return nullptr;
  const Type narrow = to.bytes == 4 ? from : to;
  if (narrow.bytes == 2) return narrow.isSigned() ? fast<extendNarrow<int16_t>>() : fast<extendNarrow<uint16_t>>();
  if (narrow.bytes == 1) return narrow.isSigned() ? fast<extendNarrow<int8_t>>() : fast<extendNarrow<uint8_t>>();
  return fast<cast<uint32_t, uint32_t>>();
}

uint64_t fromInteger(Mode mode, const Values& in) {
  const Wide value = widen(in[0], mode.source);
  if (mode.type.isInteger()) {
    return mode.sat ? saturate(value, mode.type.bits(), mode.type.isSigned())
                    : extend(static_cast<uint64_t>(value), mode.type);
  }
  if (mode.sat) return finish(value > 0 ? 1 : 0, mode);
  return encode(value < 0, static_cast<uint64_t>(value < 0 ? -value : value), 0, formatOf(mode.type), mode.round);
}

double sourceValue(Mode mode, uint64_t bits) {
  const double value = toDouble(bits, formatOf(mode.source), mode.ftz && mode.source.bytes == 4);
  if (!mode.integral) return value;
  switch (mode.round) {
    case Round::Zero: return std::trunc(value);
    case Round::Down: return std::floor(value);
    case Round::Up: return std::ceil(value);
    default: return std::nearbyint(value);
  }
}

uint64_t floatToInteger(Mode mode, const Values& in) {
  const double value = sourceValue(mode, in[0]);
  if (std::isnan(value)) {
    return mode.source.bytes == 8 || mode.type.bytes == 8 ? extend(uint64_t{1} << (mode.type.bits() - 1), mode.type)
                                                          : 0;
  }
  const Wide whole = std::abs(value) < 0x1p63 ? Wide{static_cast<int64_t>(value)}
                                              : static_cast<Wide>(std::clamp(value, -0x1p65, 0x1p65));
  return saturate(whole, mode.type.bits(), mode.type.isSigned());
}

uint64_t floatToFloat(Mode mode, const Values& in) {
  if (mode.source.kind == Kind::Brain && mode.type.bytes == 4 && !mode.ftz && !mode.sat) return in[0] << 16;
  const bool plain = !mode.ftz && !mode.sat && !mode.integral;
  if (plain && mode.type.bytes >= 4 && mode.type.bytes == mode.source.bytes) return in[0];
  // The hardware ignores ftz on the way to f16.
  if (mode.type.kind == Kind::Float && mode.type.bytes == 2) mode.ftz = false;
  // Flushing is an f32 operation, and so gives the f32 NaN.
  const bool flushedNan = mode.ftz && mode.source.bytes == 4 && std::isnan(toDouble(in[0], f32Format));
  const double value = sourceValue(mode, flushedNan ? lowBits(31) : in[0]);
  if (std::isnan(value) && mode.source.bytes == 8 && !mode.sat) {
    // Only the f64 unit keeps a NaN's sign and payload.
    const FloatFormat format = formatOf(mode.type);
    const uint64_t payload = ((in[0] | quietBit) & lowBits(52)) >> (52 - format.fractionBits);
    return (std::signbit(value) ? format.sign() : 0) | format.infinity() | payload;
  }
  mode.ftz = mode.ftz && mode.type.bytes == 4;
  return finish(value, mode);
}

uint64_t toPair(Mode mode, const Values& in) { return floatToFloat(mode, {in[0]}) << 16 | floatToFloat(mode, {in[1]}); }

uint64_t toTf32(Mode mode, const Values& in) {
  const double value = toDouble(in[0], f32Format);
  uint64_t bits = encode(mode.relu && value <= 0 ? 0 : value, tf32Format, mode.round);
  // rna is done with integers, which only cut a NaN short.
  const bool cutNan = mode.round == Round::Away && std::isnan(value);
  if (cutNan) bits = in[0] >> 13;
  if (mode.finite && (cutNan || (bits & ~tf32Format.sign()) == tf32Format.infinity())) --bits;
  return bits << 13;
}

/// Mode::variant is the width of a part.
uint64_t packIntegers(Mode mode, const Values& in) {
  const unsigned bits = mode.variant;
  const auto part = [&](uint64_t value) {
    return saturate(static_cast<int32_t>(value), bits, mode.type.isSigned()) & lowBits(bits);
  };
  return (in[2] << bits | part(in[0])) << bits | part(in[1]);
}

void decodePack(Builder& builder) {
  const Types parts{"u2", "s2", "u4", "s4", "u8", "s8", "u16", "s16"};
  const int part = indexIn(builder.statement().oneOf(parts), parts);
  if (part < 0) builder.unsupported();
  Mode mode = modeOf(builder, "pack sat u2 s2 u4 s4");
  mode.type.kind = part % 2 == 0 ? Kind::Unsigned : Kind::Signed;
  mode.variant = 2 << (part / 2);
  if (mode.variant == 16)
    emit(builder, generic<packIntegers>, "b32", {"s32", "s32"}, mode);
  else
    emit(builder, generic<packIntegers>, "b32", {"s32", "s32", "b32"}, mode);
}

}  // namespace

bool decodeConvert(Builder& builder) {
  const auto& statement = builder.statement();
  if (statement.opcode != "cvt") return false;
  if (statement.has("pack")) {
    decodePack(builder);
    return true;
  }
  const Mode mode = modeOf(builder, "rn rz rm rp rna rni rzi rmi rpi ftz sat relu satfinite tf32");
  if (statement.has("tf32")) {
    emit(builder, generic<toTf32>, "b32", {"f32"}, mode);
    return true;
  }
  const auto to = typeName(builder);
  const auto from = typeName(builder, 1);
  if (mode.source.paired || to == "pred" || from == "pred") builder.unsupported();
  if (mode.type.paired) {
    emit(builder, generic<toPair>, to, {from, from}, mode);
  } else if (mode.source.isInteger()) {
    const Handler run = fastHandler(mode);
    emit(builder, run != nullptr ? run : generic<fromInteger>, to, {from}, mode);
  } else if (to == "f64" && from == "f32" && statement.modifiers.size() == 2) {
    emit(builder, fast<cast<double, float>>(), to, {from}, mode);
  } else {
    emit(builder, mode.type.isInteger() ? generic<floatToInteger> : generic<floatToFloat>, to, {from}, mode);
  }
  return true;
}

}  // namespace launchlab::sim::arithmetic
