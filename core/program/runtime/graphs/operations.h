#pragma once

#include "core/program/runtime/graphs/graph.h"

// What nodes do, from the parameters that a program gives. Each checks them, and refuses the call as CUDA would.

namespace launchlab::runtime {

/// With the attributes of `node`, whose parameters are being replaced.
Operation kernelOperation(Call& call, const cudaKernelNodeParams* launch, const Node* node = nullptr);
Operation copyOperation(Call& call, const cudaMemcpy3DParms* copy);
Operation copyOperation(Call& call, void* to, const void* from, size_t bytes, cudaMemcpyKind kind);
Operation fillOperation(Call& call, const cudaMemsetParams* fill);
Operation hostOperation(Call& call, const cudaHostNodeParams* function);
Operation childOperation(Call& call, cudaGraph_t child);
Operation eventOperation(Call& call, cudaGraphNodeType type, cudaEvent_t event);
/// Of any type. An allocation's address is written back.
Operation anyOperation(Call& call, cudaGraphNodeParams* parameters, const Node* node = nullptr);
/// Of work that a stream's capture was given.
Operation capturedOperation(Work work);

cudaMemcpy3DParms copyParametersOf(const Operation& operation);
cudaMemsetParams fillParametersOf(const Operation& operation);

}  // namespace launchlab::runtime
