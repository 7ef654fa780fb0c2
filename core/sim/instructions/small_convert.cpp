#include "core/sim/instructions/lanewise.h"
#include "core/sim/instructions/minifloat.h"

/// Conversions to and from pairs of floats of 8 bits and fewer. Mode::operation indexes `formatNames`.
namespace launchlab::sim::arithmetic {
namespace {

constexpr std::array<std::string_view, 6> formatNames{"e4m3x2", "e5m2x2", "e2m3x2", "e3m2x2", "e2m1x2", "ue8m0x2"};
constexpr std::array formats{e4m3Format, e5m2Format, e2m3Format, e3m2Format, e2m1Format, ue8m0Format};

/// Six bits take a byte.
unsigned strideOf(Minifloat format) { return std::bit_ceil(format.bits()); }

uint64_t toScale(double value, Mode mode) {
  if (std::isnan(value)) return 0xff;
  const uint64_t bits = encode(std::abs(value), f32Format);
  // Its zero stands for half the least normal f32.
  const uint64_t rest = bits >> 23 == 0 ? bits - std::min<uint64_t>(bits, 1 << 22) : bits & lowBits(23);
  const uint64_t field = (bits >> 23) + (mode.round == Round::Up && rest != 0 ? 1 : 0);
  return mode.finite ? std::min<uint64_t>(field, ue8m0Format.greatest) : field;
}

uint64_t narrowPair(Mode mode, const Values& in) {
  const Minifloat format = formats[mode.operation];
  const auto element = [&](uint64_t bits) -> uint64_t {
    const double value = toDouble(bits, formatOf(mode.source));
    return format.isScale() ? toScale(value, mode) : toMinifloat(mode.relu && value <= 0 ? 0 : value, format);
  };
  return mode.source.paired ? element(in[0] >> 16) << strideOf(format) | element(in[0])
                            : element(in[0]) << strideOf(format) | element(in[1]);
}

uint64_t widenPair(Mode mode, const Values& in) {
  const Minifloat format = formats[mode.operation];
  const auto element = [&](uint64_t bits) { return finish(fromMinifloat(static_cast<uint32_t>(bits), format), mode); };
  return element(in[0] >> strideOf(format)) << 16 | element(in[0]);
}

}  // namespace

bool decodeSmallConvert(Builder& builder) {
  const ptx::Statement& statement = builder.statement();
  const auto small = std::ranges::find_first_of(statement.modifiers, formatNames);
  if (statement.opcode != "cvt" || small == statement.modifiers.end()) return false;
  Mode mode = modeOf(builder, "rn rz rp satfinite relu e4m3x2 e5m2x2 e2m3x2 e3m2x2 e2m1x2 ue8m0x2");
  mode.operation = std::ranges::find(formatNames, *small) - formatNames.begin();
  const std::string_view other = typeName(builder);
  const bool widens = std::ranges::find(statement.modifiers, other) < small;
  const bool isScale = formats[mode.operation].isScale();
  const bool isRounded =
      isScale ? widens || mode.round != Round::Nearest : statement.has("rn") && (widens || mode.finite);
  if (statement.types().size() != 1 || !isRounded || indexIn(other, {"f16x2", "bf16x2", "f32"}) < 0 ||
      (widens && other == "f32"))
    builder.unsupported();
  if (widens)
    emit(builder, generic<widenPair>, other, {"b16"}, mode);
  else if (mode.source.paired)
    emit(builder, generic<narrowPair>, "b16", {other}, mode);
  else
    emit(builder, generic<narrowPair>, "b16", {other, other}, mode);
  return true;
}

}  // namespace launchlab::sim::arithmetic
