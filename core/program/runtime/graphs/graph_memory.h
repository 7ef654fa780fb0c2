#pragma once

#include "core/program/runtime/graphs/graph.h"
#include "core/program/runtime/streams/streams.h"

// A graph's allocation has one address for good. It is the program's from each launch of its node until it is freed, by
// a node or by a call.

namespace launchlab::runtime {

/// It writes the address back.
Operation allocationOperation(Call& call, cudaMemAllocNodeParams* wanted);
Operation freeOperation(Call& call, void* memory);
cudaMemAllocNodeParams allocationParametersOf(const Operation& operation);

/// cudaMallocAsync and cudaFreeAsync in a stream that is being captured.
void captureAllocation(Call& call, Stream& stream, uint64_t address);
void captureFree(Call& call, Stream& stream, void* memory);
/// cudaFree, or with a stream cudaFreeAsync, where a graph owns the memory. False for any other memory.
bool returnToGraph(Call& call, uint64_t address, Stream* stream = nullptr);

/// Refuses a launch while an allocation of the last one has not been freed, unless the launch is to free it.
void requireMemoryIsFree(Call& call, const Graph& graph, bool freesOnLaunch);
void launchMemoryNode(Call& call, const Operation& operation, Stream& stream);

}  // namespace launchlab::runtime
