#pragma once

#include "core/base/json.h"
#include "core/cuda/compile/program.h"
#include "core/cuda/compile/request.h"

namespace launchlab {

LAUNCHLAB_JSON(Sources, path, text, headers)
LAUNCHLAB_JSON(RecordArgument, kernel, position, fields)
LAUNCHLAB_JSON(CompileRequest, sources, architecture, options, kernels, variables, records)
LAUNCHLAB_JSON(CodeTarget, architecture, features, form)
LAUNCHLAB_JSON(KernelFacts, registers, staticShared, maxThreads, parameterBytes, barriers, spillBytes, requiredCluster,
               registersEstimated, localBytes, requiredBlock, maxClusterBlocks, needsCluster, gridCountsClusters,
               builtFor)
LAUNCHLAB_JSON(KernelParameter, kind, typeName, bytes, element, mayWrite, pointeeBytes)
LAUNCHLAB_JSON(Kernel, symbol, facts, parameters)
LAUNCHLAB_JSON(DeviceVariable, symbol, bytes, element, typeName)
LAUNCHLAB_JSON(Diagnostic, file, line, isError, message)
LAUNCHLAB_JSON(Program, failure, log, diagnostics, architecture, compiler, sourceFiles, ptx, cubin, kernels, variables,
               mutableVariables, setsStackLimit)

}  // namespace launchlab
