#pragma once

#include "core/experiment/registry.h"

/// The samples that need no generator, and one reference each.
namespace launchlab::textbook {

/// Reads the parameter n and the buffers a and b.
void referenceSum(experiment::DataContext& context, experiment::Expected& expected);
/// Reads the parameters width and height and the buffer in.
void referenceTransposed(experiment::DataContext& context, experiment::Expected& expected);
/// Reads the parameter n and the buffer values. A total beyond 32 bits wraps, as it does on a GPU.
void referenceTotal(experiment::DataContext& context, experiment::Expected& expected);
/// Reads the parameter n and the buffers a and b. Sums in doubles.
void referenceProduct(experiment::DataContext& context, experiment::Expected& expected);

}  // namespace launchlab::textbook
