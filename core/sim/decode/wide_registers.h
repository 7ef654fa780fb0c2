#pragma once

#include "core/sim/decode/builder.h"

namespace launchlab::sim {

/// A 128-bit register is kept as two of 64 bits. This rewrites a move, load, store or atomic to name both, as a vector
/// of .b64. An atomic keeps its .b128, since it is one access all the same.
void splitWideRegisters(ptx::Statement& statement, Names& names);

/// The move that this leaves. False for any other statement.
bool decodeWideMove(Builder& builder);

}  // namespace launchlab::sim
