#pragma once

#include <functional>
#include <string_view>

#include "core/experiment/data/array.h"

/// Each of these fills every field and leaves the padding. An index counts numbers, in memory order.
namespace launchlab::experiment {

/// The value must fit the array's type.
void fillConstant(Array& array, Number value);

/// 0, 1, 2, …, wrapping where an integer type is too narrow.
void fillIota(Array& array);

/// `valueAt(i) * scale`, converted as a C assignment does. It is called from several threads.
void fillEach(Array& array, const std::function<int64_t(int64_t)>& valueAt, std::optional<double> scale);

/// Uniform in [low, high). Number i is draw i of SplitMix64 from the seed xor the FNV-1a hash of `name`.
void fillRandom(Array& array, Number low, Number high, uint64_t seed, std::string_view name);
void fillRandom(Array& array, Number low, const std::function<Number(const Field&)>& highOf, uint64_t seed,
                std::string_view name);

/// The 32-bit word repeated through memory that nothing has written. For floats it makes signalling NaNs, which
/// arithmetic never returns. A narrow element can equal poison by chance; a run with the `second` word settles it.
uint32_t poisonWord(const BufferType& type, bool second = false);
/// What that leaves in one field of every element, in the low bytes.
uint64_t poisonBits(const BufferType& type, const Field& field, bool second = false);

}  // namespace launchlab::experiment
