#pragma once

#include "core/base/json.h"
#include "core/cuda/compile/program.h"
#include "core/cuda/compile/request.h"

namespace launchlab {

LAUNCHLAB_JSON(cuda::Sources, path, text, headers)
LAUNCHLAB_JSON(cuda::RecordArgument, kernel, position, fields)
LAUNCHLAB_JSON(cuda::CompileRequest, sources, architecture, options, kernels, variables, records)
LAUNCHLAB_JSON(cuda::CodeTarget, architecture, features, form)
LAUNCHLAB_JSON(cuda::KernelFacts, registers, staticShared, maxThreads, parameterBytes, barriers, spillBytes,
               requiredCluster, registersEstimated, localBytes, requiredBlock, maxClusterBlocks, needsCluster,
               gridCountsClusters, builtFor)
LAUNCHLAB_SPARSE_JSON(cuda::KernelParameter, kind, typeName, bytes, element, mayWrite, pointeeBytes, scratchBytes)
LAUNCHLAB_JSON(cuda::Kernel, symbol, facts, parameters)
LAUNCHLAB_JSON(cuda::DeviceVariable, symbol, bytes, element, typeName)
LAUNCHLAB_JSON(cuda::Diagnostic, file, line, isError, message)
LAUNCHLAB_JSON(cuda::Program, failure, log, diagnostics, architecture, compiler, sourceFiles, ptx, cubin, kernels,
               variables, mutableVariables, setsStackLimit, setsHeapLimit, setsPendingLimit)

}  // namespace launchlab
