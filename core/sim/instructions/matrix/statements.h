#pragma once

#include "core/sim/instructions/families.h"
#include "core/sim/instructions/matrix/fragment.h"

/// What the decoders and handlers of the matrix instructions share.
namespace launchlab::sim::matrix {

void decodeMma(Builder& builder);
void decodeWmma(Builder& builder);
void decodeWgmma(Builder& builder);
/// ldmatrix, stmatrix and movmatrix.
void decodeMove(Builder& builder);

inline constexpr std::array<std::string_view, 13> elementNames{"f16", "bf16", "tf32", "f32", "f64", "e4m3", "e5m2",
                                                               "s8",  "u8",   "s4",   "u4",  "b1",  "s32"};
constexpr std::string_view nameOf(Element element) { return elementNames[static_cast<size_t>(element)]; }

struct Modifiers {
  unsigned m = 0;
  unsigned n = 0;
  unsigned k = 0;
  std::vector<Element> types;
};

Modifiers modifiersOf(const ptx::Statement& statement);
/// Unsupported when one is neither a shape, a type nor among the space-separated `allowed`.
Modifiers modifiersOf(Builder& builder, std::string_view allowed);
/// With the types in this order: D, A, B, C. Unsupported unless tensor cores take them together, at this depth.
Product productOf(Builder& builder, const Modifiers& modifiers);
/// Reads a sparse product's selector.
void selectSparsity(Builder& builder, size_t position, Product& product);

/// Names the first `count` registers of a list, which must have `listed`, or else just those.
void inRegisters(Builder& builder, size_t position, Element element, unsigned count, unsigned listed = 0);
void outRegisters(Builder& builder, size_t position, Element element, unsigned count);
/// Emits an instruction that the lanes of a warp wait to run together. It gets one more input, for their mask.
Instruction& emitAligned(Builder& builder, Handler run, uint64_t flags, Taint taint);

/// Reports an aligned instruction that only some lanes have come to, which then does nothing.
bool isWholeWarp(Warp& warp, const Instruction& instruction, Mask active, std::string_view name);

/// For mma and wmma.mma. The inputs are A, B, C and a sparse A's places.
void multiplyFragments(Registers registers, const Instruction& instruction, Mask active, Warp& warp);

}  // namespace launchlab::sim::matrix
