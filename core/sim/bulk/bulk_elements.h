#pragma once

#include <span>

#include "core/sim/bulk/tensor_map.h"

/// What bulk copies do to the elements that they carry.
namespace launchlab::sim {

enum class BulkReduction : uint8_t { Add, Min, Max, Increment, Decrement, And, Or, Xor, None };

/// "add", and "u32".
const char* nameOf(BulkReduction reduction);
const char* nameOf(TensorElement element);

/// Whether the card has that reduction for a tensor of those elements.
bool canReduce(BulkReduction reduction, TensorElement element);
/// Works `old` into `values`.
void reduce(BulkReduction reduction, TensorElement element, const char* old, std::span<char> values);

/// A load through a map of tf32 rounds each float.
void roundToTf32(std::span<char> floats);

}  // namespace launchlab::sim
