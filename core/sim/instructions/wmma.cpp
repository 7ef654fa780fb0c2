#include <fmt/core.h>

#include "core/sim/checks/undefined.h"
#include "core/sim/instructions/families.h"
#include "core/sim/instructions/lanewise.h"
#include "core/sim/place.h"

namespace launchlab::sim {
namespace {

using namespace arithmetic;

enum class Element : uint8_t { F16, Bf16, Tf32, F32, F64, S8, U8, S32 };
const Types elementNames{"f16", "bf16", "tf32", "f32", "f64", "s8", "u8", "s32"};

/// A matrix is dealt out to the lanes in row-major order, and repeats where a fragment has room to spare.
struct Fragment {
  uint8_t rows, columns;
  Element element;
  /// In each lane.
  uint8_t elements;

  [[nodiscard]] unsigned bytes() const {
    return std::array{2U, 2U, 4U, 4U, 8U, 1U, 1U, 4U}[static_cast<size_t>(element)];
  }
  [[nodiscard]] unsigned registerBytes() const { return std::max(bytes(), 4U); }
  [[nodiscard]] unsigned registerCount() const { return elements * bytes() / registerBytes(); }
  [[nodiscard]] unsigned size() const { return rows * columns; }
  [[nodiscard]] Slot slotOf(const Slot* slots, unsigned i) const { return slots[i * bytes() / registerBytes()]; }
  /// Where the lane keeps its i-th element.
  [[nodiscard]] char* at(Registers registers, const Slot* slots, unsigned lane, unsigned i) const {
    return registers.base + slotOf(slots, i) + lane * registerBytes() + i * bytes() % registerBytes();
  }
};

struct Transfer {
  Fragment fragment;
  Space space;
  bool columnMajor, stores, spare;

  [[nodiscard]] uint64_t generic(uint64_t at) const {
    return space == Space::Shared ? address::genericOfShared(at) : at;
  }
};

struct Product {
  uint8_t m, n, k;
  Element a, b, c, d;
  bool saturates;
};

/// `which` is 'a', 'b', or anything else for an accumulator.
Fragment fragmentOf(Product shape, char which, Element element) {
  Fragment fragment{which == 'b' ? shape.k : shape.m, which == 'a' ? shape.k : shape.n, element, 0};
  fragment.elements = element == Element::F16 && (which == 'a' || which == 'b') ? 16 : fragment.size() / laneCount;
  return fragment;
}

/// CUDA asks for a start at a multiple of 32 bytes, and the hardware moves rows in pieces of 16.
void checkAlignment(Warp& warp, const Instruction& instruction, unsigned lane, uint64_t start, uint64_t strideBytes) {
  const auto how = std::bit_cast<Transfer>(instruction.flags);
  const bool faults = (start | strideBytes) % 16 != 0;
  if (!faults && (start % 32 == 0 || how.fragment.bytes() == 1)) return;
  warp.machine->reporter.report(
      Problem::Misaligned, warp, lane, instruction.site, instruction.site,
      [&](Finding& finding) {
        const Region* region = regionNear(warp, how.generic(start));
        if (region != nullptr) finding.buffer = region->name;
        if (!faults) finding.severity = Severity::Warning;
        const std::string fault =
            strideBytes % 16 != 0
                ? fmt::format("has rows {} bytes apart. wmma needs a multiple of 16, so pad the leading dimension",
                              strideBytes)
                : fmt::format(
                      "starts {} bytes past a multiple of 32, where wmma needs it. Check the tile's offset, and "
                      "declare a shared array with __align__(32)",
                      start % 32);
        finding.message =
            fmt::format("The matrix that {} {} {}.", threadName(warp, warp.block->number, warp.threadOf(lane)),
                        how.stores ? "stores" : "loads", fault);
      },
      faults ? 1 : 0);
}

/// The inputs are the address, the stride and, for a store, the fragment.
void transfer(Registers registers, const Instruction& instruction, Mask active, Warp& warp) {
  const auto how = std::bit_cast<Transfer>(instruction.flags);
  const Fragment fragment = how.fragment;
  const Slot* slots = how.stores ? &instruction.in[2] : instruction.out.data();
  for (size_t i = 0; i < 2; ++i)
    active &= ~requireDefined(warp, instruction, instruction.in[i], active, "forms an address");
  for (const Slot slot : instruction.out) setDefinedness(warp, slot, active, defined);
  forEachLane(active, [&](unsigned lane) {
    const uint64_t base = registers.lanes<uint64_t>(instruction.in[0])[lane];
    const uint64_t stride = registers.lanes<uint32_t>(instruction.in[1])[lane];
    if (lane == 0) checkAlignment(warp, instruction, lane, base, stride * fragment.bytes());
    for (unsigned i = 0; i < fragment.elements; ++i) {
      const unsigned index = (lane * fragment.elements + i) % fragment.size();
      const unsigned row = index / fragment.columns;
      const unsigned column = index % fragment.columns;
      const uint64_t address =
          base + (how.columnMajor ? column * stride + row : row * stride + column) * fragment.bytes();
      const std::span<char> bytes(fragment.at(registers, slots, lane, i), fragment.bytes());
      const Slot slot = fragment.slotOf(slots, i);
      if (how.stores) {
        writeBytes(warp, instruction, lane, how.generic(address), bytes, definednessOf(warp, slot, lane));
      } else if (const Definedness state = readBytes(warp, instruction, lane, how.generic(address), bytes);
                 state != defined) {
        setDefinedness(warp, slot, 1U << lane, state);
      }
    }
  });
}

double valueOf(uint64_t bits, Element element) {
  switch (element) {
    case Element::F16: return toDouble(bits, f16Format);
    case Element::Bf16: return toDouble(bits, bf16Format);
    case Element::Tf32: return toDouble(bits >> 13, tf32Format);
    case Element::F32: return toDouble(bits, f32Format);
    case Element::F64: return toDouble(bits, f64Format);
    case Element::S8: return static_cast<int8_t>(bits);
    case Element::U8: return static_cast<uint8_t>(bits);
    default: return static_cast<int32_t>(bits);
  }
}

uint64_t bitsOf(double value, Product product) {
  switch (product.d) {
    case Element::F16: return encode(value, f16Format);
    // Tensor cores truncate an f32 sum.
    case Element::F32: return encode(value, f32Format, std::abs(value) < 0x1p128 ? Round::Zero : Round::Nearest);
    case Element::F64: return encode(value, f64Format);
    default: {
      const auto whole = static_cast<int64_t>(value);
      return product.saturates ? saturate(whole, 32, true) : whole;
    }
  }
}

using Matrix = std::array<double, 512>;

/// Moves `slots` on to the next fragment.
Matrix gather(Registers registers, const Slot*& slots, Fragment fragment) {
  Matrix matrix{};
  for (unsigned index = 0; index < fragment.size(); ++index) {
    uint64_t bits = 0;
    std::memcpy(&bits, fragment.at(registers, slots, index / fragment.elements, index % fragment.elements),
                fragment.bytes());
    matrix[index] = valueOf(bits, fragment.element);
  }
  slots += fragment.registerCount();
  return matrix;
}

/// An undefined element spoils only its own row or column of the result, so a tile may have padding that is unwritten.
void spreadThroughProduct(Warp& warp, const Instruction& instruction, Mask active) {
  const auto product = std::bit_cast<Product>(instruction.flags);
  std::array<Definedness, 256> spoilt{};
  const Slot* slots = instruction.in.data();
  for (const auto& [which, element] : {std::pair('a', product.a), {'b', product.b}, {'c', product.c}}) {
    const Fragment fragment = fragmentOf(product, which, element);
    for (unsigned index = 0; index < fragment.size(); ++index) {
      const Definedness state =
          definednessOf(warp, fragment.slotOf(slots, index % fragment.elements), index / fragment.elements);
      if (state == defined) continue;
      if (which == 'a') std::fill_n(&spoilt[index / product.k * product.n], product.n, state);
      for (unsigned row = 0; which == 'b' && row < product.m; ++row)
        spoilt[(row * product.n) + (index % product.n)] = state;
      if (which == 'c') spoilt[index] = state;
    }
    slots += fragment.registerCount();
  }
  const Fragment d = fragmentOf(product, 'd', product.d);
  for (const Slot slot : instruction.out) setDefinedness(warp, slot, active, defined);
  for (unsigned index = 0; index < d.size(); ++index)
    if (spoilt[index] != defined)
      setDefinedness(warp, d.slotOf(instruction.out.data(), index % d.elements), active & (1U << (index / d.elements)),
                     spoilt[index]);
}

void multiply(Registers registers, const Instruction& instruction, Mask active, Warp& warp) {
  if (!warp.undefinedLanes.empty()) spreadThroughProduct(warp, instruction, active);
  const auto product = std::bit_cast<Product>(instruction.flags);
  const Slot* slots = instruction.in.data();
  const Matrix a = gather(registers, slots, fragmentOf(product, 'a', product.a));
  const Matrix b = gather(registers, slots, fragmentOf(product, 'b', product.b));
  const Matrix c = gather(registers, slots, fragmentOf(product, 'c', product.c));
  const Fragment d = fragmentOf(product, 'd', product.d);
  forEachLane(active, [&](unsigned lane) {
    for (unsigned i = 0; i < d.elements; ++i) {
      const unsigned index = lane * d.elements + i;
      const unsigned row = index / product.n;
      const unsigned column = index % product.n;
      double sum = c[index];
      for (unsigned k = 0; k < product.k; ++k) sum = std::fma(a[row * product.k + k], b[k * product.n + column], sum);
      const uint64_t bits = bitsOf(sum, product);
      std::memcpy(d.at(registers, instruction.out.data(), lane, i), &bits, d.bytes());
    }
  });
}

void bind(Builder& builder, size_t position, Fragment fragment, bool written) {
  const auto& operand = builder.operand(position);
  const auto items = operand.items.empty() ? std::span(&operand, 1) : std::span(operand.items);
  if (fragment.registerCount() == 0 || items.size() != fragment.registerCount()) builder.unsupported();
  std::string_view type = fragment.element == Element::F32 ? "f32" : "b32";
  if (fragment.element == Element::F64) type = "f64";
  for (const auto& item : items) {
    if (written) {
      builder.out(item, type);
    } else {
      builder.in(item, type);
    }
  }
}

void decodeTransfer(Builder& builder, Product shape, Element element) {
  const auto& statement = builder.statement();
  const auto which = statement.oneOf({"a", "b", "c", "d"});
  if (which.empty()) builder.unsupported();
  const Transfer how{fragmentOf(shape, which[0], element), spaceOf(statement), statement.has("col"),
                     statement.has("store"), false};
  ptx::Operand packedStride;
  packedStride.bits = how.columnMajor ? how.fragment.rows : how.fragment.columns;
  builder.in(builder.operand(how.stores ? 0 : 1), "u64");
  builder.in(statement.operands.size() > 2 ? builder.operand(2) : packedStride, "u32");
  bind(builder, how.stores ? 1 : 0, how.fragment, !how.stores);
  Instruction& instruction = builder.emit(transfer, std::bit_cast<uint64_t>(how));
  instruction.taint = Taint::ByHandler;
  if (how.stores) instruction.effect = Effect::Stores;
}

void decodeProduct(Builder& builder, Product product, std::vector<Element> types) {
  const auto& statement = builder.statement();
  // With f16 factors, only the accumulators' types are written.
  if (types.size() == 2) types.insert(types.begin() + 1, 2, Element::F16);
  if (types.size() != 4 || !statement.oneOf({"rz", "rm", "rp"}).empty()) builder.unsupported();
  product.d = types[0];
  product.a = types[1];
  product.b = types[2];
  product.c = types[3];
  product.saturates = statement.has("satfinite");
  const bool integers = std::ranges::all_of(types, [](Element element) { return element >= Element::S8; });
  if (integers ? product.d != Element::S32 || product.a == Element::S32 : product.saturates || product.d >= Element::S8)
    builder.unsupported();
  if (product.d == Element::Bf16 || product.d == Element::Tf32) builder.unsupported();
  bind(builder, 1, fragmentOf(product, 'a', product.a), false);
  bind(builder, 2, fragmentOf(product, 'b', product.b), false);
  bind(builder, 3, fragmentOf(product, 'c', product.c), false);
  bind(builder, 0, fragmentOf(product, 'd', product.d), true);
  builder.emit(multiply, std::bit_cast<uint64_t>(product)).taint = Taint::ByRowsAndColumns;
}

}  // namespace

bool decodeWmma(Builder& builder) {
  const auto& statement = builder.statement();
  if (statement.opcode != "wmma") return false;
  const Types names{"m16n16k16", "m8n32k16", "m32n8k16", "m16n16k8", "m8n8k4"};
  constexpr std::array<Product, 5> shapes{{{16, 16, 16}, {8, 32, 16}, {32, 8, 16}, {16, 16, 8}, {8, 8, 4}}};
  const int shape = indexIn(statement.oneOf(names), names);
  std::vector<Element> types;
  for (const auto modifier : statement.modifiers) {
    if (const int index = indexIn(modifier, elementNames); index >= 0) types.push_back(static_cast<Element>(index));
  }
  if (shape < 0 || types.empty()) builder.unsupported();
  if (statement.has("mma")) {
    decodeProduct(builder, shapes[shape], std::move(types));
  } else {
    decodeTransfer(builder, shapes[shape], types[0]);
  }
  return true;
}

}  // namespace launchlab::sim
