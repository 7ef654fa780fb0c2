#include "core/sim/instructions/lanewise.h"

namespace launchlab::sim::arithmetic {
namespace {

enum Operation : uint8_t {
  And,
  Or,
  Xor,
  Not,
  Cnot,
  Shl,
  Shr,
  Shf,
  Lop3,
  Popc,
  Clz,
  Bfind,
  Brev,
  Bfe,
  Bfi,
  Fns,
  Bmsk,
  Szext,
  Prmt
};
enum Flag : uint8_t { Left = 1, Clamp = 2, ShiftAmount = 4 };

template <class T>
T both(T a, T b) {
  return a & b;
}
template <class T>
T either(T a, T b) {
  return a | b;
}
template <class T>
T differing(T a, T b) {
  return a ^ b;
}
template <class T>
T inverted(T a) {
  return ~a;
}
template <class T>
T shiftLeft(T a, uint32_t by) {
  return (a << (by % (sizeof(T) * 8))) & (by < sizeof(T) * 8 ? ~T{0} : 0);
}
template <class T>
T shiftRight(T a, uint32_t by) {
  constexpr uint32_t last = sizeof(T) * 8 - 1;
  if constexpr (std::is_signed_v<T>) return a >> std::min(by, last);
  return (a >> (by & last)) & (by <= last ? ~T{0} : 0);
}
uint32_t funnelLeft(uint32_t low, uint32_t high, uint32_t by) { return high << (by & 31) | low >> 1 >> (~by & 31); }
uint32_t funnelRight(uint32_t low, uint32_t high, uint32_t by) { return low >> (by & 31) | high << 1 << (~by & 31); }

template <class T>
Handler fastHandler(Mode mode) {
  switch (mode.operation) {
    case And: return fast<both<T>>();
    case Or: return fast<either<T>>();
    case Xor: return fast<differing<T>>();
    case Not: return fast<inverted<T>>();
    case Shl: return fast<shiftLeft<T>>();
    case Shr: return mode.type.isSigned() ? fast<shiftRight<std::make_signed_t<T>>>() : fast<shiftRight<T>>();
    default: return nullptr;
  }
}

template <Mask (*Combine)(Mask, Mask)>
void onPredicates(Registers registers, const Instruction& instruction, Mask active, Warp&) {
  setPredicate(registers, instruction.out[0], active,
               Combine(registers.predicate(instruction.in.front()), registers.predicate(instruction.in.back())));
}
Mask notFirst(Mask a, Mask) { return ~a; }

uint64_t lookUp(const Values& in) {
  uint64_t result = 0;
  for (unsigned row = 0; row < 8; ++row) {
    const auto term = [&](unsigned input) { return (row >> (2 - input) & 1) != 0 ? in[input] : ~in[input]; };
    if ((in[3] >> row & 1) != 0) result |= term(0) & term(1) & term(2);
  }
  return result;
}

uint64_t extractField(Type type, uint64_t value, unsigned position, unsigned length) {
  if (length == 0) return 0;
  if (position >= type.bits()) return type.isSigned() && static_cast<int64_t>(value) < 0 ? ~uint64_t{0} : 0;
  return extend(value >> position, std::min(length, type.bits() - position), type.isSigned());
}

uint64_t findNthSet(uint64_t mask, uint64_t base, int64_t offset) {
  if (offset == 0) return base < 32 && (mask >> base & 1) != 0 ? base : ~0U;
  const int step = offset > 0 ? 1 : -1;
  for (; base < 32; base += step) {
    if ((mask >> base & 1) != 0) offset -= step;
    if (offset == 0) return base;
  }
  return ~0U;
}

uint64_t permute(unsigned variant, const Values& in) {
  // Each mode as the selectors of the plain form.
  static constexpr std::array<uint16_t, 24> selectors{0x3210, 0x4321, 0x5432, 0x6543, 0x5670, 0x6701, 0x7012, 0x0123,
                                                      0x0000, 0x1111, 0x2222, 0x3333, 0x3210, 0x3211, 0x3222, 0x3333,
                                                      0x0000, 0x1110, 0x2210, 0x3210, 0x1010, 0x3232, 0x1010, 0x3232};
  const uint64_t selector = variant == 0 ? in[2] : selectors[(variant - 1) * 4 + (in[2] & 3)];
  uint64_t result = 0;
  for (unsigned i = 0; i < 4; ++i) {
    const uint64_t nibble = selector >> (i * 4);
    uint64_t byte = (in[1] << 32 | in[0]) >> ((nibble & 7) * 8) & 0xff;
    if ((nibble & 8) != 0) byte = (byte >> 7) * 0xff;
    result |= byte << (i * 8);
  }
  return result;
}

uint64_t unextended(Mode mode, const Values& in) {
  const unsigned bits = mode.type.bits();
  const uint64_t a = extend(in[0], mode.type);
  const auto amount = [&](uint64_t value) {
    return (mode.variant & Clamp) != 0 ? std::min<uint64_t>(value, 32) : value & 31;
  };
  // Only the 32-bit forms cut a field's position and length to a byte.
  const uint64_t limit = lowBits(bits == 64 ? 32 : 8);
  switch (mode.operation) {
    case And: return a & in[1];
    case Or: return a | in[1];
    case Xor: return a ^ in[1];
    case Not: return ~a;
    case Cnot: return a == 0;
    case Shl: return shiftLeft(a, in[1]);
    case Shr: return mode.type.isSigned() ? shiftRight<int64_t>(a, in[1]) : shiftRight(a, in[1]);
    case Shf: return (in[1] << 32 | in[0]) >> ((mode.variant & Left) != 0 ? 32 - amount(in[2]) : amount(in[2]));
    case Lop3: return lookUp(in);
    case Popc: return std::popcount(a);
    case Clz: return bits - std::bit_width(a);
    case Bfind: {
      const uint64_t width = std::bit_width(mode.type.isSigned() && static_cast<int64_t>(a) < 0 ? ~a : a);
      return width != 0 && (mode.variant & ShiftAmount) != 0 ? bits - width : width - 1;
    }
    case Brev: {
      uint64_t result = 0;
      for (unsigned i = 0; i < bits; ++i) result = result << 1 | (a >> i & 1);
      return result;
    }
    case Bfe: return extractField(mode.type, a, in[1] & limit, in[2] & limit);
    case Bfi: {
      const uint64_t field = shiftLeft(lowBits(in[3] & limit), in[2] & limit);
      return (in[1] & ~field) | (shiftLeft(a, in[2] & limit) & field);
    }
    case Fns: return findNthSet(a, in[1], static_cast<int32_t>(in[2]));
    case Bmsk: return lowBits(amount(in[1])) << amount(in[0]);
    case Szext: return extractField(mode.type, a, 0, amount(in[1]));
    default: return permute(mode.variant, in);
  }
}

uint64_t compute(Mode mode, const Values& in) { return extend(unextended(mode, in), mode.type); }

uint32_t lookUpWord(uint32_t a, uint32_t b, uint32_t c, uint32_t table) { return lookUp({a, b, c, table}); }

template <Mask (*Combine)(Mask, Mask)>
void lookUpAndTest(Registers registers, const Instruction& instruction, Mask active, Warp& warp) {
  lanewise<lookUpWord>(registers, instruction, active, warp);
  Mask isSet = 0;
  forEachLane(active,
              [&](unsigned lane) { isSet |= Mask{registers.lanes<uint32_t>(instruction.out[0])[lane] != 0} << lane; });
  setPredicate(registers, instruction.out[1], active, Combine(isSet, registers.predicate(instruction.in[4])));
}

/// "lop3.or.b32 d|p, a, b, c, table, q"
void decodeLookUpAndTest(Builder& builder) {
  const auto& results = builder.operand(0).items;
  if (results.size() != 2) builder.unsupported();
  for (size_t i = 1; i <= 5; ++i) builder.in(builder.operand(i), i == 5 ? "pred" : "b32");
  builder.out(results[0], "b32");
  builder.out(results[1], "pred");
  builder.emit(builder.statement().has("or") ? lookUpAndTest<either<Mask>> : lookUpAndTest<both<Mask>>);
}

}  // namespace

bool decodeBits(Builder& builder) {
  const auto& statement = builder.statement();
  const int operation =
      indexIn(statement.opcode, {"and", "or", "xor", "not", "cnot", "shl", "shr", "shf", "lop3", "popc", "clz", "bfind",
                                 "brev", "bfe", "bfi", "fns", "bmsk", "szext", "prmt"});
  if (operation < 0) return false;
  if (operation == Lop3 && !statement.oneOf({"or", "and"}).empty()) {
    decodeLookUpAndTest(builder);
    return true;
  }
  Mode mode = modeOf(builder, "l r clamp wrap shiftamt f4e b4e rc8 ecl ecr rc16");
  mode.operation = operation;
  if (mode.type.kind == Kind::Predicate) {
    if (operation > Cnot) builder.unsupported();
    constexpr std::array<Handler, 4> handlers{onPredicates<both<Mask>>, onPredicates<either<Mask>>,
                                              onPredicates<differing<Mask>>, onPredicates<notFirst>};
    emitUniform(builder, handlers[std::min<int>(operation, Not)], operation < Not ? 2 : 1);
    return true;
  }
  if (statement.has("l")) mode.variant |= Left;
  if (statement.has("clamp")) mode.variant |= Clamp;
  if (statement.has("shiftamt")) mode.variant |= ShiftAmount;
  if (operation == Prmt) {
    const Types modes{"f4e", "b4e", "rc8", "ecl", "ecr", "rc16"};
    mode.variant = indexIn(statement.oneOf(modes), modes) + 1;
  }
  Handler run = nullptr;
  if (mode.type.bytes == 4) run = fastHandler<uint32_t>(mode);
  if (mode.type.bytes == 8) run = fastHandler<uint64_t>(mode);
  if (operation == Shf && mode.type.bytes == 4 && !statement.has("clamp"))
    run = statement.has("l") ? fast<funnelLeft>() : fast<funnelRight>();
  if (run == nullptr) run = generic<compute>;
  const auto type = typeName(builder);
  switch (operation) {
    case And:
    case Or:
    case Xor: emitUniform(builder, run, 2, mode); break;
    case Not:
    case Cnot:
    case Brev: emitUniform(builder, run, 1, mode); break;
    case Shl:
    case Shr:
    case Bmsk:
    case Szext: emit(builder, run, type, {type, "u32"}, mode); break;
    case Popc:
    case Clz:
    case Bfind: emit(builder, run, "u32", {type}, mode); break;
    case Bfe: emit(builder, run, type, {type, "u32", "u32"}, mode); break;
    case Lop3:
    case Bfi: emit(builder, run, type, {type, type, "u32", "u32"}, mode); break;
    default: emitUniform(builder, run, 3, mode);
  }
  return true;
}

}  // namespace launchlab::sim::arithmetic
