#include "core/sim/instructions/matrix/statements.h"

#include <fmt/core.h>

#include "core/base/text.h"
#include "core/sim/instructions/lanewise.h"

namespace launchlab::sim::matrix {
namespace {

/// "m16n8k16", or "m8n8".
bool readShape(std::string_view word, Modifiers& modifiers) {
  const size_t n = word.find('n');
  if (!word.starts_with('m') || n == std::string_view::npos) return false;
  const size_t k = word.find('k', n);
  const auto numberIn = [](std::string_view digits) { return parseNumber<uint16_t>(digits).value_or(0); };
  modifiers.m = numberIn(word.substr(1, n - 1));
  modifiers.n = numberIn(word.substr(n + 1, k - n - 1));
  modifiers.k = k == std::string_view::npos ? 0 : numberIn(word.substr(k + 1));
  return modifiers.m != 0 && modifiers.n != 0;
}

bool goTogether(Element d, Element a, Element b, Element c) {
  if (isInteger(a)) return a != Element::S32 && isInteger(b) && bitsOf(a) == bitsOf(b) && c == d && d == Element::S32;
  if (a == Element::F64) return b == a && c == a && d == a;
  const auto holdsSums = [&](Element sums) {
    return sums == Element::F32 || (sums == Element::F16 && (a == Element::F16 || isEightBitFloat(a)));
  };
  return a != Element::F32 && (a == b || (isEightBitFloat(a) && isEightBitFloat(b))) && holdsSums(c) && holdsSums(d);
}

std::string_view registerTypeOf(Element element) {
  if (element == Element::F64) return "f64";
  return element == Element::F32 || element == Element::Tf32 ? "f32" : "b32";
}

}  // namespace

Modifiers modifiersOf(const ptx::Statement& statement) {
  Modifiers modifiers;
  for (const std::string_view word : statement.modifiers) {
    if (const auto* type = std::ranges::find(elementNames, word); type != elementNames.end())
      modifiers.types.push_back(static_cast<Element>(type - elementNames.begin()));
    if (Modifiers shape; readShape(word, shape)) modifiers = {shape.m, shape.n, shape.k, modifiers.types};
  }
  return modifiers;
}

Modifiers modifiersOf(Builder& builder, std::string_view allowed) {
  int shapes = 0;
  for (const std::string_view word : builder.statement().modifiers) {
    if (Modifiers shape; readShape(word, shape))
      ++shapes;
    else if (!isListed(word, "sync aligned") && !isListed(word, allowed) && std::ranges::count(elementNames, word) == 0)
      builder.unsupported();
  }
  if (shapes != 1) builder.unsupported();
  return modifiersOf(builder.statement());
}

Product productOf(Builder& builder, const Modifiers& modifiers) {
  const ptx::Statement& statement = builder.statement();
  const std::vector<Element>& types = modifiers.types;
  if (types.size() != 4 || !goTogether(types[0], types[1], types[2], types[3])) builder.unsupported();
  Product product{};
  product.d = types[0];
  product.a = types[1];
  product.b = types[2];
  product.c = types[3];
  product.isSparse = !statement.oneOf({"sp", "sp::ordered_metadata"}).empty();
  product.saturates = statement.has("satfinite");
  product.xors = statement.has("xor");
  product.round = static_cast<Round>(
      std::max(arithmetic::indexIn(statement.oneOf({"rz", "rm", "rp"}), {"rn", "rz", "rm", "rp"}), 0));
  const unsigned rowBits = modifiers.k * bitsOf(product.a) / (product.isSparse ? 2 : 1);
  const bool isDouble = product.a == Element::F64;
  const bool isDeepEnough = isDouble ? rowBits == 256 || rowBits == 512 || rowBits == 1024
                                     : rowBits == 128 || rowBits == 256 || (product.a == Element::F16 && rowBits == 64);
  if (!isDeepEnough || modifiers.n % 8 != 0 || modifiers.n > 256 || modifiers.m > 64 ||
      (product.saturates && !isInteger(product.a)) || (product.round != Round::Nearest && !isDouble) ||
      (product.isSparse && (isDouble || product.a == Element::B1)))
    builder.unsupported();
  product.rows = modifiers.m;
  product.columnGroups = modifiers.n / 8;
  product.rowBytes = rowBits / 8;
  return product;
}

void selectSparsity(Builder& builder, size_t position, Product& product) {
  const ptx::Operand& selector = builder.operand(position);
  if (selector.kind != ptx::Operand::Kind::Integer || selector.bits >= 4 / product.sparsityLanes())
    builder.unsupported();
  product.selector = selector.bits;
}

void inRegisters(Builder& builder, size_t position, Element element, unsigned count, unsigned listed) {
  const std::vector<ptx::Operand> items = itemsOf(builder.operand(position));
  if (items.size() != std::max(count, listed)) builder.unsupported();
  for (unsigned i = 0; i < count; ++i) builder.in(items[i], registerTypeOf(element));
}

void outRegisters(Builder& builder, size_t position, Element element, unsigned count) {
  const std::vector<ptx::Operand> items = itemsOf(builder.operand(position));
  if (items.size() != count) builder.unsupported();
  for (const ptx::Operand& item : items) builder.out(item, registerTypeOf(element));
}

Instruction& emitAligned(Builder& builder, Handler run, uint64_t flags, Taint taint) {
  builder.in(literal(allLanes), "b32");
  Instruction& instruction = builder.emit(run, flags);
  instruction.flow = Flow::WarpSync;
  instruction.members = instruction.in.back();
  instruction.taint = taint;
  return instruction;
}

bool isWholeWarp(Warp& warp, const Instruction& instruction, Mask active, std::string_view name) {
  if (active == allLanes) return true;
  const unsigned absent = std::countr_one(active);
  const uint32_t site = instruction.site;
  warp.machine->reporter.report(Problem::WarpMask, warp, std::countr_zero(active), site, site, [&](Finding& finding) {
    const std::string why =
        warp.threadOf(absent) >= volume(warp.machine->config.block)
            ? "the block ends there. Give the block a multiple of 32 threads"
            : fmt::format("{} {}. Make the condition the same for the whole warp",
                          threadName(warp, warp.block->number, warp.threadOf(absent)),
                          ((warp.alive >> absent) & 1) != 0 ? "goes another way" : "has ended without it");
    finding.message = fmt::format("All 32 lanes of a warp must run {} together, but only {} of warp {} come to it: {}.",
                                  name, countOf(active), warp.index, why);
  });
  return false;
}

}  // namespace launchlab::sim::matrix

namespace launchlab::sim {

bool decodeMatrix(Builder& builder) {
  const std::string_view opcode = builder.statement().opcode;
  if (opcode == "mma")
    matrix::decodeMma(builder);
  else if (opcode == "wmma")
    matrix::decodeWmma(builder);
  else if (opcode == "wgmma")
    matrix::decodeWgmma(builder);
  else if (isListed(opcode, "ldmatrix stmatrix movmatrix"))
    matrix::decodeMove(builder);
  else
    return false;
  return true;
}

}  // namespace launchlab::sim
