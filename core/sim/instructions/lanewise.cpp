#include "core/sim/instructions/lanewise.h"

#include "core/base/text.h"

namespace launchlab::sim::arithmetic {
namespace {

Type makeType(Kind kind, bool paired, unsigned bytes) {
  Type type{};
  type.kind = kind;
  type.paired = paired;
  type.bytes = bytes;
  return type;
}

}  // namespace

int indexIn(std::string_view word, Types words) {
  const auto* found = std::ranges::find(words, word);
  return found == words.end() ? -1 : static_cast<int>(found - words.begin());
}

std::string_view typeName(Builder& builder, size_t position) {
  const auto types = builder.statement().types();
  if (position >= types.size()) builder.unsupported();
  return types[position];
}

Type typeOf(Builder& builder, std::string_view name) {
  if (name == "pred") return makeType(Kind::Predicate, false, 4);
  if (name == "tf32") return makeType(Kind::Float, false, 4);
  const bool paired = name.ends_with("16x2");
  if (paired) name.remove_suffix(2);
  if (name == "bf16") return makeType(Kind::Brain, paired, 2);
  const int size = indexIn(name.substr(1), {"8", "16", "32", "64"});
  const int letter = indexIn(name.substr(0, 1), {"u", "s", "f", "b"});
  if (size < 0 || letter < 0) builder.unsupported();
  return makeType(static_cast<Kind>(letter % 3), paired, 1U << size);
}

Mode modeOf(Builder& builder, std::string_view allowed) {
  const auto& statement = builder.statement();
  const auto types = statement.types();
  if (types.empty()) builder.unsupported();
  Mode mode{};
  for (const auto modifier : statement.modifiers) {
    if (std::ranges::count(types, modifier) != 0) continue;
    if (!isListed(modifier, allowed)) builder.unsupported();
    const int round = indexIn(modifier, {"rn", "rz", "rm", "rp", "rna", "rni", "rzi", "rmi", "rpi"});
    if (round < 0) continue;
    mode.round = static_cast<Round>(round % 5);
    mode.integral = round >= 5;
  }
  mode.type = typeOf(builder, types.front());
  mode.source = typeOf(builder, types.back());
  mode.ftz = statement.has("ftz");
  mode.sat = statement.has("sat");
  mode.relu = statement.has("relu");
  mode.nan = statement.has("NaN");
  mode.xorSign = statement.has("xorsign");
  mode.finite = statement.has("satfinite");
  return mode;
}

Instruction& emit(Builder& builder, Handler run, std::string_view result, Types inputs, Mode mode) {
  if (builder.statement().operands.size() > inputs.size() + 1) builder.unsupported();
  unsigned position = 0;
  for (const auto type : inputs) {
    if (type.ends_with("64")) mode.wideInputs |= 1U << position;
    if (type == "pred") mode.predicateInputs |= 1U << position;
    builder.in(builder.operand(++position), type);
  }
  mode.wideOutput = result.ends_with("64");
  builder.out(builder.operand(0), result);
  return builder.emit(run, std::bit_cast<uint64_t>(mode));
}

void emitUniform(Builder& builder, Handler run, size_t inputs, Mode mode) {
  const auto type = typeName(builder);
  if (inputs == 1) emit(builder, run, type, {type}, mode);
  if (inputs == 2) emit(builder, run, type, {type, type}, mode);
  if (inputs == 3) emit(builder, run, type, {type, type, type}, mode);
}

Values valuesOf(Registers registers, const Instruction& instruction, unsigned lane) {
  const auto mode = std::bit_cast<Mode>(instruction.flags);
  Values values{};
  for (size_t i = 0; i < instruction.in.size(); ++i) {
    const Slot slot = instruction.in[i];
    if ((mode.predicateInputs >> i & 1) != 0) {
      values[i] = registers.predicate(slot) >> lane & 1;
    } else {
      values[i] = (mode.wideInputs >> i & 1) != 0 ? registers.lanes<uint64_t>(slot)[lane]
                                                  : registers.lanes<uint32_t>(slot)[lane];
    }
  }
  return values;
}

void runGeneric(uint64_t (*compute)(Mode, const Values&), Registers registers, const Instruction& instruction,
                Mask active) {
  const auto mode = std::bit_cast<Mode>(instruction.flags);
  std::array<uint64_t, laneCount> results{};
  forEachLane(active, [&](unsigned lane) { results[lane] = compute(mode, valuesOf(registers, instruction, lane)); });
  if (mode.wideOutput) {
    store(registers, instruction.out[0], active, results);
    return;
  }
  auto* out = registers.lanes<uint32_t>(instruction.out[0]);
  forEachLane(active, [&](unsigned lane) { out[lane] = static_cast<uint32_t>(results[lane]); });
}

FloatFormat formatOf(Type type) {
  if (type.kind == Kind::Brain) return bf16Format;
  if (type.bytes == 2) return f16Format;
  return type.bytes == 4 ? f32Format : f64Format;
}

uint64_t finish(double value, Mode mode) {
  const FloatFormat format = formatOf(mode.type);
  if (mode.sat) value = value > 0 ? std::min(value, 1.0) : 0;
  if (mode.relu && value <= 0) value = 0;
  uint64_t bits = encode(value, format, mode.round);
  if (mode.finite && (bits & ~format.sign()) == format.infinity()) --bits;
  if (!mode.ftz) return bits;
  // What is too small is judged after rounding to full precision, not to a subnormal's.
  const uint64_t leastNormal = uint64_t{1} << format.fractionBits;
  const bool tiny = (bits & ~format.sign()) == leastNormal &&
                    (encode(2 * value, format, mode.round) & ~format.sign()) < 2 * leastNormal;
  return tiny ? bits & format.sign() : format.flush(bits);
}

double extreme(double a, double b, bool greatest, Mode mode) {
  if (mode.xorSign) {
    mode.xorSign = false;
    return std::copysign(extreme(std::abs(a), std::abs(b), greatest, mode),
                         std::signbit(a) != std::signbit(b) ? -1.0 : 1.0);
  }
  if (std::isnan(a)) return mode.nan ? a : b;
  if (std::isnan(b)) return mode.nan ? b : a;
  const bool less = a == b ? std::signbit(a) : a < b;
  return less == greatest ? b : a;
}

bool decodeArithmetic(Builder& builder) {
  if (decodeMove(builder) || decodeBits(builder) || decodeCompare(builder) || decodeSmallConvert(builder) ||
      decodeConvert(builder))
    return true;
  // The remaining families share their opcodes.
  const auto& statement = builder.statement();
  if (!statement.oneOf({"f16", "f16x2", "bf16", "bf16x2"}).empty()) return decodeHalf(builder);
  if (!statement.oneOf({"f32", "f64", "f32x2"}).empty()) return decodeFloat(builder);
  return decodeInteger(builder);
}

}  // namespace launchlab::sim::arithmetic
