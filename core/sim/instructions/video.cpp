#include "core/sim/instructions/lanewise.h"

namespace launchlab::sim::arithmetic {
namespace {

enum class Operation : uint8_t {
  Sum,
  Difference,
  Average,
  Distance,
  Least,
  Most,
  ShiftLeft,
  ShiftRight,
  Mad,
  Eq,
  Ne,
  Lt,
  Le,
  Gt,
  Ge
};
enum class Then : uint8_t { Merge, Add, Min, Max };

/// As it travels in Instruction::flags.
struct Video {
  Operation operation : 4;
  Then then : 4;
  /// 1 for a scalar instruction.
  uint8_t elements : 3;
  bool sat : 1, signedA : 1, signedB : 1, signedResult : 1, clamps : 1;
  uint8_t scale : 5;
  bool negatesProduct : 1, negatesC : 1, addsOne : 1;
  /// A scalar's selectors have a bit for each byte. Otherwise `d` has one for each element, and the others a digit.
  uint8_t d;
  uint16_t a, b;
};

int64_t extended(uint64_t value, unsigned bits, bool isSigned) {
  return static_cast<int64_t>(extend(value, bits, isSigned));
}

int64_t operate(Video video, int64_t a, int64_t b) {
  const int64_t shift = video.clamps ? std::min<int64_t>(b, 32) : b & 31;
  switch (video.operation) {
    case Operation::Sum: return a + b;
    case Operation::Difference: return a - b;
    case Operation::Average: return (a + b + (a + b >= 0 ? 1 : 0)) >> 1;
    case Operation::Distance: return a < b ? b - a : a - b;
    case Operation::Least: return std::min(a, b);
    case Operation::Most: return std::max(a, b);
    case Operation::ShiftLeft: return a << shift;
    case Operation::ShiftRight: return a >> shift;
    case Operation::Eq: return a == b;
    case Operation::Ne: return a != b;
    case Operation::Lt: return a < b;
    case Operation::Le: return a <= b;
    case Operation::Gt: return a > b;
    default: return a >= b;
  }
}

uint64_t packed(Video video, uint64_t a, uint64_t b, uint64_t c) {
  const unsigned bits = 32 / video.elements;
  const auto element = [&](unsigned digit, bool isSigned) {
    return extended((b << 32 | a) >> ((digit & 15) * bits), bits, isSigned);
  };
  for (unsigned i = 0; i < video.elements; ++i) {
    if ((video.d >> i & 1) == 0) continue;
    const int64_t value =
        operate(video, element(video.a >> (4 * i), video.signedA), element(video.b >> (4 * i), video.signedB));
    const uint64_t kept = video.sat ? saturate(value, bits, video.signedResult) : value;
    const uint64_t field = lowBits(bits) << (i * bits);
    c = video.then == Then::Add ? c + kept : (c & ~field) | (kept << (i * bits) & field);
  }
  return c;
}

// No card since Maxwell has the scalar instructions. ptxas builds them from others, and they then depart from the PTX
// ISA at their limits. What follows is what the GPU answers.

uint64_t multiplyAdd(Video video, int64_t a, int64_t b, uint64_t c) {
  const bool isSigned = video.signedA || video.signedB || video.negatesProduct || video.negatesC;
  const int64_t product = extended(a, 32, true) * extended(b, 32, true);
  const int64_t addend = extended(c, 32, true);
  const int64_t sum =
      (video.negatesProduct ? -product : product) + (video.negatesC ? -addend : addend) + (video.addsOne ? 1 : 0);
  const int64_t scaled =
      isSigned ? sum >> video.scale : static_cast<int64_t>(static_cast<uint64_t>(sum) >> video.scale);
  return video.sat ? saturate(scaled, 32, isSigned) : scaled;
}

int64_t saturated(Video video, int64_t value, unsigned bits) {
  const bool isSigned = video.signedResult;
  if (bits < 32) return static_cast<int64_t>(std::min<uint64_t>(value, lowBits(bits - (isSigned ? 1 : 0))));
  if (video.operation == Operation::ShiftLeft)
    return extended(saturate(extended(value, 34, true), 32, isSigned), 32, true);
  return isSigned ? static_cast<int64_t>(saturate(value, 32, true)) : std::max<int64_t>(value, 0);
}

uint64_t scalar(Video video, uint64_t a, uint64_t b, uint64_t c) {
  const auto part = [](uint64_t word, unsigned bytes, bool isSigned) {
    return extended(word >> (8 * std::countr_zero(bytes)), 8 * std::popcount(bytes), isSigned);
  };
  const int64_t x = part(a, video.a, video.signedA);
  const int64_t y = part(b, video.b, video.signedB);
  if (video.operation == Operation::Mad) return multiplyAdd(video, x, y, c);
  const unsigned bits = 8 * std::popcount(video.d);
  int64_t value = operate(video, x, y);
  if (video.sat) value = saturated(video, value, bits);
  if (video.operation <= Operation::Difference) value = extended(value, 32, true);
  if (video.then == Then::Add) return value + c;
  if (video.then != Then::Merge) {
    const bool isLess = video.signedResult ? value < extended(c, 32, true) : static_cast<uint64_t>(value) < c;
    return isLess == (video.then == Then::Min) ? value : c;
  }
  const unsigned position = 8 * std::countr_zero(video.d);
  const uint64_t field = lowBits(bits) << position;
  return (c & ~field) | (static_cast<uint64_t>(value) << (bits == 8 ? position : 0) & field);
}

void runVideo(Registers registers, const Instruction& instruction, Mask active, Warp& /*warp*/) {
  const auto video = std::bit_cast<Video>(instruction.flags);
  forEachLane(active, [&](unsigned lane) {
    const auto in = [&](size_t i) { return registers.lanes<uint32_t>(instruction.in[i])[lane]; };
    registers.lanes<uint32_t>(instruction.out[0])[lane] =
        static_cast<uint32_t>((video.elements == 1 ? scalar : packed)(video, in(0), in(1), in(2)));
  });
}

/// Takes a selector such as ".b3210" off the operand's name. `position` is 0 for the result.
uint16_t takeSelector(Builder& builder, ptx::Operand& operand, unsigned elements, size_t position) {
  const size_t dot = operand.name.find('.');
  const bool isMask = elements == 1 || position == 0;
  if (dot == std::string_view::npos) {
    if (isMask) return lowBits(elements == 1 ? 4 : elements);
    return (elements == 2 ? std::array{0x10, 0x32} : std::array{0x3210, 0x7654})[position - 1];
  }
  const std::string_view digits = operand.name.substr(std::min(dot + 2, operand.name.size()));
  const bool isOfHalves = operand.name.substr(dot).starts_with(".h");
  const bool isOfBytes = operand.name.substr(dot).starts_with(".b");
  operand.name = operand.name.substr(0, dot);
  if (digits.empty() || digits.size() > elements || (!isMask && digits.size() != elements) ||
      !(isOfHalves ? elements != 4 : isOfBytes && elements != 2))
    builder.unsupported();
  unsigned selector = 0;
  for (const char letter : digits) {
    const auto digit = static_cast<unsigned>(letter - '0');
    if (digit >= (isOfHalves ? 2U : 4U) * (isMask ? 1 : 2)) builder.unsupported();
    selector =
        isMask ? selector | (elements == 1 && isOfHalves ? 3U << (2 * digit) : 1U << digit) : selector << 4 | digit;
  }
  return selector;
}

Video videoOf(Builder& builder, Operation operation, unsigned elements) {
  const ptx::Statement& statement = builder.statement();
  const Mode mode = modeOf(builder, "sat add min max clamp wrap po shr7 shr15 eq ne lt le gt ge");
  Video video{};
  video.operation = operation;
  if (operation == Operation::Eq) {
    const Types tests{"eq", "ne", "lt", "le", "gt", "ge"};
    if (statement.oneOf(tests).empty()) builder.unsupported();
    video.operation = static_cast<Operation>(static_cast<int>(operation) + indexIn(statement.oneOf(tests), tests));
  }
  const Types seconds{"add", "min", "max"};
  video.then = static_cast<Then>(indexIn(statement.oneOf(seconds), seconds) + 1);
  video.elements = elements;
  video.sat = mode.sat;
  video.signedA = typeName(builder, operation == Operation::Eq ? 0 : 1) == "s32";
  video.signedB = mode.source.isSigned();
  video.signedResult = mode.type.isSigned();
  video.clamps = statement.has("clamp");
  video.addsOne = statement.has("po");
  if (statement.has("shr7")) video.scale = 7;
  if (statement.has("shr15")) video.scale = 15;
  return video;
}

}  // namespace

bool decodeVideo(Builder& builder) {
  std::string_view opcode = builder.statement().opcode;
  const unsigned elements = opcode.ends_with('2') || opcode.ends_with('4') ? opcode.back() - '0' : 1;
  if (elements != 1) opcode.remove_suffix(1);
  const int operation =
      indexIn(opcode, {"vadd", "vsub", "vavrg", "vabsdiff", "vmin", "vmax", "vshl", "vshr", "vmad", "vset"});
  if (operation < 0) return false;
  Video video = videoOf(builder, static_cast<Operation>(operation), elements);
  std::array<ptx::Operand, 4> operands{builder.operand(0), builder.operand(1), builder.operand(2)};
  if (builder.statement().operands.size() > 3) operands[3] = builder.operand(3);
  video.d = takeSelector(builder, operands[0], elements, 0);
  video.a = takeSelector(builder, operands[1], elements, 1);
  video.b = takeSelector(builder, operands[2], elements, 2);
  // The GPU's answers to these follow no rule that is known.
  const bool shifts = video.operation == Operation::ShiftLeft || video.operation == Operation::ShiftRight;
  if (shifts && video.sat && video.d != lowBits(4)) builder.unsupported();
  if (video.operation == Operation::Mad) {
    video.negatesProduct = std::exchange(operands[1].negated, false) != std::exchange(operands[2].negated, false);
    video.negatesC = std::exchange(operands[3].negated, false);
  }
  for (size_t i = 1; i < operands.size(); ++i) builder.in(operands[i], "b32");
  builder.out(operands[0], "b32");
  builder.emit(runVideo, std::bit_cast<uint64_t>(video));
  return true;
}

}  // namespace launchlab::sim::arithmetic
