#include <fmt/core.h>

#include <cstring>

#include "core/sim/checks/undefined.h"
#include "core/sim/instructions/matrix/statements.h"
#include "core/sim/instructions/matrix/tile.h"
#include "core/sim/place.h"

// An 8 × 8 matrix of 16-bit elements has the same bytes, in the same order, as a warp's register that holds it.
namespace launchlab::sim::matrix {
namespace {

constexpr unsigned moveRowBytes = 16;
constexpr uint64_t moveTransposes = 1;

void takeMatrices(Tile& tile, Warp& warp, std::span<const Slot> slots) {
  for (unsigned first = 0; const Slot slot : slots) {
    std::memcpy(&tile.bytes[first], warp.registers().base + slot, slotBytes);
    tile.takeStates(warp, slot, 4, [first](unsigned lane) { return first + (lane * 4); });
    first += slotBytes;
  }
}

void passMatrices(const Tile& tile, Warp& warp, const Instruction& instruction) {
  for (unsigned first = 0; const Slot slot : instruction.out) {
    std::memcpy(warp.registers().base + slot, &tile.bytes[first], slotBytes);
    tile.passStates(warp, slot, 4, [first](unsigned lane) { return first + (lane * 4); });
    first += slotBytes;
  }
}

void transposeMatrices(Tile& tile, const Instruction& instruction, size_t count) {
  for (unsigned i = 0; instruction.flags == moveTransposes && i < count; ++i) tile.transpose(i * slotBytes, 8, 8, 2);
}

void reportRow(Warp& warp, const Instruction& instruction, unsigned lane, uint64_t row, const char* name) {
  const bool inShared = address::isShared(row);
  if (inShared) warp.machine->fault = "CUDA_ERROR_MISALIGNED_ADDRESS";
  warp.machine->trespass.isIllegal = warp.machine->trespass.isIllegal || !inShared;
  const Problem problem = inShared ? Problem::Misaligned : Problem::OutOfBounds;
  warp.machine->reporter.report(problem, warp, lane, instruction.site, instruction.site, [&](Finding& finding) {
    const Region* region = regionNear(warp, row);
    const std::string thread = threadName(warp, warp.block->number, warp.threadOf(lane));
    if (region != nullptr) finding.buffer = region->name;
    const std::string where = region != nullptr ? fmt::format(" in '{}'", region->name) : "";
    if (!inShared) {
      finding.message = fmt::format("{} works only on shared memory, but {} gives it a row{} that is not there.", name,
                                    thread, where);
      return;
    }
    const bool isArraysFault = region != nullptr && region->address % moveRowBytes != 0;
    finding.message = fmt::format("The row{} that {} gives {} starts {} bytes past a multiple of 16. {}.", where,
                                  thread, name, row % moveRowBytes,
                                  isArraysFault ? "Declare the array with __align__(16)"
                                                : "Pad rows, and step along them, by multiples of 16 bytes");
  });
}

/// The first eight lanes give the first matrix's rows, and so on. False when they cannot be moved.
bool findRows(Warp& warp, const Instruction& instruction, Mask active, const char* name, std::span<Piece> rows) {
  if (!isWholeWarp(warp, instruction, active, name) ||
      requireDefined(warp, instruction, instruction.in[0], allLanes >> (laneCount - rows.size()), "forms an address") !=
          0)
    return false;
  bool areValid = true;
  for (unsigned lane = 0; lane < rows.size(); ++lane) {
    const uint64_t row = addressOf(warp.registers(), instruction, lane);
    rows[lane] = {row, lane * moveRowBytes};
    if (row % moveRowBytes == 0 && address::isShared(row)) continue;
    reportRow(warp, instruction, lane, row, name);
    areValid = false;
  }
  return areValid;
}

void loadMatrices(Registers /*registers*/, const Instruction& instruction, Mask active, Warp& warp) {
  std::array<Piece, laneCount> room;
  const std::span rows(room.data(), instruction.out.size() * 8);
  Tile tile;
  if (findRows(warp, instruction, active, "ldmatrix", rows))
    readPieces(warp, {instruction.site, instruction.pc, moveRowBytes, 2}, rows, tile);
  else
    tile.bytes = {};
  transposeMatrices(tile, instruction, instruction.out.size());
  passMatrices(tile, warp, instruction);
}

void storeMatrices(Registers /*registers*/, const Instruction& instruction, Mask active, Warp& warp) {
  const std::span matrices(&instruction.in[1], instruction.in.size() - 2);
  std::array<Piece, laneCount> room;
  const std::span rows(room.data(), matrices.size() * 8);
  if (!findRows(warp, instruction, active, "stmatrix", rows)) return;
  Tile tile;
  takeMatrices(tile, warp, matrices);
  transposeMatrices(tile, instruction, matrices.size());
  writePieces(warp, {instruction.site, instruction.pc, moveRowBytes, 2}, rows, tile);
}

void moveMatrix(Registers /*registers*/, const Instruction& instruction, Mask active, Warp& warp) {
  if (!isWholeWarp(warp, instruction, active, "movmatrix")) return;
  Tile tile;
  takeMatrices(tile, warp, {instruction.in.data(), 1});
  transposeMatrices(tile, instruction, 1);
  passMatrices(tile, warp, instruction);
}

}  // namespace

void decodeMove(Builder& builder) {
  const ptx::Statement& statement = builder.statement();
  const Modifiers modifiers = modifiersOf(builder, "x1 x2 x4 trans shared shared::cta b16");
  if (modifiers.m != 8 || modifiers.n != 8 || !statement.has("b16")) builder.unsupported();
  const uint64_t flags = statement.has("trans") ? moveTransposes : 0;
  if (statement.opcode == "movmatrix") {
    inRegisters(builder, 1, Element::F16, 1);
    outRegisters(builder, 0, Element::F16, 1);
    emitAligned(builder, moveMatrix, flags, Taint::ByRowsAndColumns);
    return;
  }
  const std::string_view count = statement.oneOf({"x1", "x2", "x4"});
  if (count.empty()) builder.unsupported();
  const bool loads = statement.opcode == "ldmatrix";
  const uint64_t offset = inAddress(builder, builder.operand(loads ? 1 : 0), spaceOf(statement));
  if (loads)
    outRegisters(builder, 0, Element::F16, count[1] - '0');
  else
    inRegisters(builder, 1, Element::F16, count[1] - '0');
  // Effect::Loads would promise that each lane gets what its own address holds.
  describeAccess(emitAligned(builder, loads ? loadMatrices : storeMatrices, flags, Taint::ByHandler),
                 loads ? Effect::None : Effect::Stores, spaceOf(statement), 0, offset);
}

}  // namespace launchlab::sim::matrix
