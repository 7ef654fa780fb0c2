#pragma once

#include "core/sim/bulk/bulk_request.h"

/// The rules of bulk copies, as an H100 enforces them. Each function reports what is broken.
namespace launchlab::sim {

/// A copy that is only misaligned is still made, so that nothing else seems wrong.
void checkAddresses(const BulkRequest& request);

/// Throws Aborted when there is no map there that suits this copy.
TensorMap fetchTensorMap(const BulkRequest& request);

/// False for a row that lies past the end of the allocation that its tensor starts in.
bool checkInAllocation(const BulkRequest& request, const TensorMap& map, const BulkRow& row);

}  // namespace launchlab::sim
