#pragma once

#include "core/experiment/data/expected.h"

/// How large data is, for tolerances that follow it. Each looks at a few thousand elements, evenly spread.
namespace launchlab::experiment {

/// The median magnitude of one field's known values that are finite and not zero; zero when there are none.
double typicalMagnitude(const Expected& expected, size_t field);

/// What nine in ten of the floats that differ at all differ by, at most. Both arrays have one type and size.
double typicalDifference(const Array& a, const Array& b);

/// An estimate of the root of the sum of its floats' squares, which is how large a sum of them with mixed signs gets.
double rootSumOfSquares(const Array& array);

/// Enlarges each float by up to this share of itself. None shrinks, so one that is used as an index stays that index.
void nudgeFloats(Array& array, double share, uint32_t seed);

/// Whether every known element has the same value.
bool isConstant(const Expected& expected);

}  // namespace launchlab::experiment
