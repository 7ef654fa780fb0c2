#pragma once

#include "core/program/runtime/graphs/graph.h"
#include "core/program/runtime/streams/streams.h"

namespace launchlab::runtime {

/// Adds a node that is more than work, such as an allocation, after what a stream that is being captured has had.
void captureOperation(Stream& stream, Operation operation);

}  // namespace launchlab::runtime
