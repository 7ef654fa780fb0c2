#pragma once

#include "core/sim/bulk/bulk_request.h"

namespace launchlab::sim {

/// The bytes move at once, and the race check counts the copy as lasting until its wait.
void makeBulkCopy(const BulkRequest& request);

}  // namespace launchlab::sim
