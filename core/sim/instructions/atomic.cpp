#include <cmath>

#include "core/base/float_format.h"
#include "core/sim/checks/undefined.h"
#include "core/sim/instructions/families.h"
#include "core/sim/instructions/lanewise.h"
#include "core/sim/place.h"
#include "core/sim/ptx/module.h"
#include "core/sim/side_by_side/block_claims.h"

namespace launchlab::sim {
namespace {

enum class Operation : uint8_t { Add, Min, Max, Increment, Decrement, And, Or, Xor, Exchange, CompareAndSwap };
enum class Format : uint8_t { Unsigned, Signed, Float, Half, Bfloat };

struct Atomic {
  Operation operation;
  Format format;
  uint8_t bytes;
  Space space;
};

float flushed(float value) { return std::fpclassify(value) == FP_SUBNORMAL ? std::copysign(0.0F, value) : value; }

uint64_t add(const Atomic& atomic, uint64_t old, uint64_t value, bool inShared) {
  if (atomic.format == Format::Half || atomic.format == Format::Bfloat) {
    const FloatFormat format = atomic.format == Format::Half ? f16Format : bf16Format;
    uint64_t sums = 0;
    for (unsigned shift = 0; shift < atomic.bytes * 8U; shift += 16)
      sums |= encode(toDouble(old >> shift, format) + toDouble(value >> shift, format), format) << shift;
    return sums;
  }
  if (atomic.format != Format::Float) return old + value;
  if (atomic.bytes == 8) return std::bit_cast<uint64_t>(std::bit_cast<double>(old) + std::bit_cast<double>(value));
  const auto a = std::bit_cast<float>(static_cast<uint32_t>(old));
  const auto b = std::bit_cast<float>(static_cast<uint32_t>(value));
  const float sum = inShared ? a + b : flushed(flushed(a) + flushed(b));  // only the global unit flushes subnormals
  return std::isnan(sum) ? 0x7FFFFFFF : std::bit_cast<uint32_t>(sum);
}

uint64_t extremeOfHalves(const Atomic& atomic, uint64_t old, uint64_t value) {
  const FloatFormat format = atomic.format == Format::Half ? f16Format : bf16Format;
  uint64_t extremes = 0;
  for (unsigned shift = 0; shift < atomic.bytes * 8U; shift += 16) {
    const double extreme = arithmetic::extreme(toDouble(old >> shift, format), toDouble(value >> shift, format),
                                               atomic.operation == Operation::Max, {});
    extremes |= encode(extreme, format) << shift;
  }
  return extremes;
}

uint64_t combine(const Atomic& atomic, uint64_t old, uint64_t value, uint64_t replacement, bool inShared) {
  if (atomic.format >= Format::Half && atomic.operation != Operation::Add) return extremeOfHalves(atomic, old, value);
  const uint64_t sign = atomic.format == Format::Signed ? uint64_t{1} << ((atomic.bytes * 8) - 1) : 0;
  switch (atomic.operation) {
    case Operation::Add: return add(atomic, old, value, inShared);
    case Operation::Min: return std::min(old ^ sign, value ^ sign) ^ sign;
    case Operation::Max: return std::max(old ^ sign, value ^ sign) ^ sign;
    case Operation::Increment: return old >= value ? 0 : old + 1;
    case Operation::Decrement: return old == 0 || old > value ? value : old - 1;
    case Operation::And: return old & value;
    case Operation::Or: return old | value;
    case Operation::Xor: return old ^ value;
    case Operation::Exchange: return value;
    case Operation::CompareAndSwap: break;
  }
  return old == value ? replacement : old;
}

char* laneOf(const Atomic& atomic, Registers registers, Slot slot, unsigned lane) {
  return registers.base + slot + (lane * std::max<size_t>(atomic.bytes, 4));
}

uint64_t valueAt(const Atomic& atomic, const char* bytes) {
  uint64_t value = 0;
  std::memcpy(&value, bytes, atomic.bytes);
  return value;
}

uint64_t resultOf(const Atomic& atomic, Registers registers, const Instruction& instruction, unsigned lane,
                  uint64_t old, bool inShared) {
  return combine(atomic, old, valueAt(atomic, laneOf(atomic, registers, instruction.in[1], lane)),
                 valueAt(atomic, laneOf(atomic, registers, instruction.in.back(), lane)), inShared);
}

void runAtomic(Registers registers, const Instruction& instruction, Mask active, Warp& warp) {
  const auto atomic = std::bit_cast<Atomic>(static_cast<uint32_t>(instruction.flags));
  const Mask lost = requireDefined(warp, instruction, instruction.in[0], active, "forms an address");
  const bool isFedUnknown = definednessOf(warp, instruction.in[1], std::countr_zero(active)) == unknown;
  if (!isFedUnknown) requireDefined(warp, instruction, instruction.in[1], active, "feeds an atomic");
  warp.polled = true;
  forEachLane(active & ~lost, [&](unsigned lane) {
    const uint64_t address = addressOf(registers, instruction, lane);
    if (BlockClaims* claims = warp.machine->claims; claims != nullptr && !address::isShared(address)) {
      if (atomic.operation == Operation::CompareAndSwap) throw NotIndependent{};
      return claims->putOffAtomic(warp, instruction, address,
                                  valueAt(atomic, laneOf(atomic, registers, instruction.in[1], lane)));
    }
    const Place place(warp, lane, address,
                      {instruction.site, instruction.pc, atomic.bytes, atomic.bytes, Strength::Atomic}, true);
    const uint64_t old = place ? valueAt(atomic, place.data()) : 0;
    Definedness blame = place ? place.definedness(0) : defined;
    if (blame >= firstSuspect && atomic.operation != Operation::Exchange)
      warp.machine->reporter.convict(std::exchange(blame, defined), 1,
                                     [] { return "is what an atomic starts from, so clear it first"; });
    const uint64_t result = resultOf(atomic, registers, instruction, lane, old, address::isShared(address));
    if (place) place.write(reinterpret_cast<const char*>(&result));
    if (place && (isFedUnknown || blame == unknown)) place.spoil(0, atomic.bytes, unknown);
    // Cooperative groups end the sync of a tile of several warps by clearing those warps' bits.
    if (warp.machine->checks && place && place.region() != nullptr && place.region()->isReserved &&
        atomic.operation == Operation::And)
      noteWarpsMeet(*warp.block, ~registers.lanes<uint32_t>(instruction.in[1])[lane]);
    for (const Slot slot : instruction.out) {
      std::memcpy(laneOf(atomic, registers, slot, lane), &old, std::max<size_t>(atomic.bytes, 4));
      setDefinedness(warp, slot, 1U << lane, blame);
    }
  });
}

/// Its operands come in halves: what an exchange stores, or what a compare-and-swap expects and then what it stores.
void runWideAtomic(Registers registers, const Instruction& instruction, Mask active, Warp& warp) {
  using Halves = std::array<uint64_t, 2>;
  const Mask lost = requireDefined(warp, instruction, instruction.in[0], active, "forms an address");
  requireDefined(warp, instruction, instruction.in[1], active, "feeds an atomic");
  warp.polled = true;
  forEachLane(active & ~lost, [&](unsigned lane) {
    const uint64_t address = addressOf(registers, instruction, lane);
    if (!address::isShared(address)) requireOrder(*warp.machine);
    const auto operand = [&](size_t first) {
      return Halves{registers.lanes<uint64_t>(instruction.in[first])[lane],
                    registers.lanes<uint64_t>(instruction.in[first + 1])[lane]};
    };
    const Place place(warp, lane, address,
                      {instruction.site, instruction.pc, sizeof(Halves), sizeof(Halves), Strength::Atomic}, true);
    Halves old{};
    if (place) std::memcpy(old.data(), place.data(), sizeof old);
    const Definedness blame = place ? place.definedness(0) : defined;
    const Halves result = instruction.in.size() == 3 || old == operand(1) ? operand(instruction.in.size() - 2) : old;
    if (place) place.write(reinterpret_cast<const char*>(result.data()));
    for (size_t i = 0; i < old.size(); ++i) {
      registers.lanes<uint64_t>(instruction.out[i])[lane] = old[i];
      setDefinedness(warp, instruction.out[i], 1U << lane, blame);
    }
  });
}

void decodeWideAtomic(Builder& builder, const Atomic& atomic) {
  const uint64_t offset = inAddress(builder, builder.operand(1), atomic.space);
  for (const size_t position : {2, 3, 0}) {
    if (position == 3 && atomic.operation == Operation::Exchange) continue;
    const std::vector<ptx::Operand>& halves = builder.operand(position).items;
    if (halves.size() != 2) builder.unsupported();
    for (const ptx::Operand& half : halves) position == 0 ? builder.out(half, "b64") : builder.in(half, "b64");
  }
  describeAccess(builder.emit(runWideAtomic, std::bit_cast<uint32_t>(atomic)), Effect::Atomic, atomic.space,
                 atomic.bytes, offset);
}

Format formatOf(std::string_view type) {
  if (type.starts_with("bf")) return Format::Bfloat;
  if (type.starts_with("f16")) return Format::Half;
  if (type.starts_with('f')) return Format::Float;
  return type.starts_with('s') ? Format::Signed : Format::Unsigned;
}

}  // namespace

bool leavesUnchanged(Registers registers, const Instruction& instruction, unsigned lane, const char* data,
                     bool inShared) {
  const auto atomic = std::bit_cast<Atomic>(static_cast<uint32_t>(instruction.flags));
  if (atomic.bytes > sizeof(uint64_t)) return false;
  const uint64_t old = valueAt(atomic, data);
  const uint64_t result = resultOf(atomic, registers, instruction, lane, old, inShared);
  return std::memcmp(&result, &old, atomic.bytes) == 0;
}

uint32_t bytesOfAtomic(uint32_t flags) { return std::bit_cast<Atomic>(flags).bytes; }

void applyAtomic(uint32_t flags, char* data, uint64_t operand) {
  const auto atomic = std::bit_cast<Atomic>(flags);
  const uint64_t result = combine(atomic, valueAt(atomic, data), operand, operand, false);
  std::memcpy(data, &result, atomic.bytes);
}

bool accumulates(const Instruction& instruction) {
  if (instruction.effect != Effect::Atomic) return false;
  const Operation operation = std::bit_cast<Atomic>(static_cast<uint32_t>(instruction.flags)).operation;
  return operation != Operation::Exchange && operation != Operation::CompareAndSwap;
}

bool decodeAtomic(Builder& builder) {
  const ptx::Statement& statement = builder.statement();
  if (statement.opcode != "atom" && statement.opcode != "red") return false;
  const std::initializer_list<std::string_view> names{"add", "min", "max", "inc",  "dec",
                                                      "and", "or",  "xor", "exch", "cas"};
  const auto* name = std::find(names.begin(), names.end(), statement.oneOf(names));
  const std::string_view type = statement.types().empty() ? "" : statement.types().back();
  const Atomic atomic{static_cast<Operation>(name - names.begin()), formatOf(type),
                      static_cast<uint8_t>(ptx::typeBytes(type)), spaceOf(statement)};
  if (type == "b128" && statement.opcode == "atom" && !statement.oneOf({"exch", "cas"}).empty()) {
    decodeWideAtomic(builder, atomic);
    return true;
  }
  if (name == names.end() || atomic.bytes < 2 || atomic.bytes > 8 ||
      (atomic.format >= Format::Float &&
       atomic.operation > (atomic.format == Format::Float ? Operation::Add : Operation::Max)) ||
      statement.has("async"))
    builder.unsupported();

  const size_t first = statement.opcode == "atom" ? 1 : 0;
  // A vector is atomic element by element.
  const std::vector<ptx::Operand> values = itemsOf(builder.operand(first + 1));
  const std::vector<ptx::Operand> results = itemsOf(builder.operand(0));
  if (first == 1 && results.size() != values.size()) builder.unsupported();
  for (size_t i = 0; i < values.size(); ++i) {
    const uint64_t offset = inAddress(builder, builder.operand(first), atomic.space);
    builder.in(values[i], type);
    if (atomic.operation == Operation::CompareAndSwap) builder.in(builder.operand(first + 2), type);
    if (first == 1) builder.out(results[i], type);
    describeAccess(builder.emit(runAtomic, std::bit_cast<uint32_t>(atomic)), Effect::Atomic, atomic.space, atomic.bytes,
                   offset + (i * atomic.bytes));
  }
  return true;
}

}  // namespace launchlab::sim
