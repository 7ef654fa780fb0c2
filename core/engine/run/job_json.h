#pragma once

#include <bit>

#include "core/cuda/compile/program_json.h"
#include "core/cuda/device/environment.h"
#include "core/engine/run/job.h"

// How jobs travel to a worker. Any change here needs a new protocolVersion.

namespace launchlab {

LAUNCHLAB_JSON(Limits, threadsPerBlock, block, grid, threadsPerSm, blocksPerSm, registersPerSm, registersPerBlock,
               registersPerThread, registerUnit, warpGranularity, sharedPerSm, sharedPerBlock, sharedPerBlockOptIn,
               sharedReserved, sharedUnit, parameterBytes, clusterBlocks, cooperative)
LAUNCHLAB_JSON(Device, name, ordinal, architecture, family, sms, memoryBytes, l2Bytes, bandwidthGbPerSecond, clockMhz,
               limits, host)
LAUNCHLAB_JSON(GpuReport, gpus, driverVersion, problem)
LAUNCHLAB_JSON(Environment, driver, nvrtcMajor, compilerProblem)

LAUNCHLAB_SPARSE_JSON(LaunchConfig, grid, block, shared, optIn, carveout, cluster, cooperative, nonPortableCluster)
LAUNCHLAB_SPARSE_JSON(Argument, kind, value, buffer, fields)
LAUNCHLAB_JSON(Step, config, arguments, iteration, repeat)
LAUNCHLAB_JSON(LaunchPlan, index, place, kernel, clear, steps)
LAUNCHLAB_JSON(Field, name, type, offset, isBool)
LAUNCHLAB_JSON(BufferType, name, bytes, alignment, fields)
LAUNCHLAB_SPARSE_JSON(FileOptions, decimal, separator, skip, columns, array, stored, bigEndian, transpose)
LAUNCHLAB_SPARSE_JSON(Init, kind, source, low, high, seed, values, scale, file, fields, field)
LAUNCHLAB_JSON(SymbolPlan, place, type, init)
LAUNCHLAB_SPARSE_JSON(Expect, kind, source, rtol, atol, values, mayStayUnwritten, atolFollowsData)
LAUNCHLAB_JSON(BufferPlan, name, place, type, shape, init, expect, host, hostBytes, copyBytes, hostArrayAsPointer,
               zeroFirst)
LAUNCHLAB_JSON(Waiver, kind, line, file, reason)
LAUNCHLAB_JSON(Plan, parameters, defines, maxRegisters, buffers, symbols, launches, mainLaunch, waivers)
LAUNCHLAB_JSON(Variant, request, plan, program)
inline void to_json(Wire& /*out*/, PlainRun /*run*/) {}
inline void from_json(const Wire& /*in*/, PlainRun& /*run*/) {}
LAUNCHLAB_JSON(Trial, best, samples)
LAUNCHLAB_JSON(EstimateOnly, quickly)
LAUNCHLAB_JSON(ChecksOnly, warpInstructions)
LAUNCHLAB_JSON(BitSet, bytes)
LAUNCHLAB_JSON(AccessQuery, launch, array, block, thread)
LAUNCHLAB_JSON(LoggedArray, name, space, elementBytes, shape)
LAUNCHLAB_JSON(SourceLine, file, line)
LAUNCHLAB_JSON(TouchMap, groups, irregular)

inline void to_json(Wire& out, const Touch& touch) { out = std::bit_cast<std::array<uint16_t, 3>>(touch); }
inline void from_json(const Wire& in, Touch& touch) { touch = std::bit_cast<Touch>(in.get<std::array<uint16_t, 3>>()); }

LAUNCHLAB_JSON(Overrun, index, touch, writes)
LAUNCHLAB_JSON(WarpAccess, array, line, writes, isAtomic, bytes, activeLanes, offsets)
LAUNCHLAB_JSON(AccessLog, grid, block, arrays, lines, isCutShort, writers, readers, neverWritten, readUndefined,
               overruns, accesses, hasEveryAccess)
LAUNCHLAB_JSON(Estimate, microseconds, bottleneck, launches, blocksSimulated, warpInstructions)

inline void to_json(Wire& out, const DataFile& file) {
  out = Wire::array({file.hash, file.contents ? Wire(*file.contents) : nullptr});
}
inline void from_json(const Wire& in, DataFile& file) {
  file = {in.at(0), in.at(1).is_null() ? nullptr : std::make_shared<std::string>(in.at(1).get<std::string>())};
}

LAUNCHLAB_JSON(RunOptions, cache, timed, checks, partial, keepOutputs, timeoutSeconds, mode)
LAUNCHLAB_JSON(Job, identity, device, venue, subject, baseline, dataFiles, options, launchesUnderTest)

LAUNCHLAB_JSON(Progress, activity, kernelsRunning, launch, inBaseline)
LAUNCHLAB_JSON(Spread, count, least, lowerQuartile, median, upperQuartile, most)
LAUNCHLAB_JSON(Timing, spread, cache, launches, argumentBytes, throttled, gated)
LAUNCHLAB_JSON(Transfer, bytes, microseconds)
LAUNCHLAB_JSON(Tolerance, relative, absolute)
LAUNCHLAB_JSON(ComparedElement, index, state, got, want, error, gotText, wantText, field)
LAUNCHLAB_JSON(ElementStates, wrong, unwritten, unchecked)
LAUNCHLAB_JSON(Comparison, right, wrong, unwritten, unchecked, firstWrong, firstUnwritten, lastUnwritten,
               unwrittenField, worst, samples, exact, notFinite, errorsByDecade, map, expectedAllNan)
LAUNCHLAB_JSON(OutputReport, buffer, type, shape, tolerance, against, subset, comparison, failedOnRepeat, isIndependent,
               launchAlone, unsetInputs, isMostlyNoise)
LAUNCHLAB_JSON(DeviceFailure, stage, driverError, launch, buffer)
// A back end's findings have no fixes.
LAUNCHLAB_JSON(Finding, kind, severity, message, value, limit, cudaError, launch, buffer, file, line, otherLine, block,
               thread, otherBlock, otherThread, index, count)
LAUNCHLAB_JSON(LineCost, file, line, instructions, lanes, sectors, idealSectors, bankConflicts)
LAUNCHLAB_JSON(Observations, findings, lineCosts, leftOut, blocksRun, blocksInAll)
LAUNCHLAB_JSON(Execution, failure, baselineProblem, outputs, timings, estimates, upload, download, printed, observed,
               accessLog, keptOutputs, contextLost)

}  // namespace launchlab
