#pragma once

#include "core/experiment/expression.h"
#include "core/experiment/plan.h"

/// What an `init` means for a type and a shape. The InputErrors give the cause; the caller adds the place.
namespace launchlab::experiment {

/// An integer, or a float such as 1e6 that is exactly one.
std::optional<int64_t> wholeNumber(const Scalar& value);

/// "random" alone draws from zero to just below this.
int64_t usualRandomEnd(const Field& field);

/// The fields that `name` covers, at their own offsets: "pos" covers .pos[0] to .pos[2], and "v" covers .v.x.
BufferType memberOf(const BufferType& type, const std::string& name);

/// Every number that is written out must fit its field.
void requireFit(const Init& init, const BufferType& type);
/// A list must fill the shape exactly.
void requireCount(const Init& init, const BufferType& type, const Shape& shape);

/// `init` itself, or the one for each of its fields.
std::vector<const Init*> partsOf(const Init& init);
/// The parameters that its expressions use.
std::vector<std::string> parametersOf(const Init& init);

/// For the forms that need nothing from outside the experiment. `name` varies the random numbers.
void fillArray(Array& array, const Init& init, const std::string& name, const Expression::Lookup& parameter);

}  // namespace launchlab::experiment
