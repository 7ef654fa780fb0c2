#pragma once

#include <bit>

#include "core/cuda/compile/program_json.h"
#include "core/cuda/device/environment.h"
#include "core/engine/run/job.h"

// How jobs travel to a worker. Any change here needs a new protocolVersion.

namespace launchlab::engine {

inline void to_json(Wire& /*out*/, PlainRun /*run*/) {}
inline void from_json(const Wire& /*in*/, PlainRun& /*run*/) {}

inline void to_json(Wire& out, const Touch& touch) { out = std::bit_cast<std::array<uint16_t, 3>>(touch); }
inline void from_json(const Wire& in, Touch& touch) { touch = std::bit_cast<Touch>(in.get<std::array<uint16_t, 3>>()); }

inline void to_json(Wire& out, const DataFile& file) {
  out = Wire::array({file.hash, file.contents ? Wire(*file.contents) : nullptr});
}
inline void from_json(const Wire& in, DataFile& file) {
  file = {in.at(0), in.at(1).is_null() ? nullptr : std::make_shared<std::string>(in.at(1).get<std::string>())};
}

}  // namespace launchlab::engine

namespace launchlab {

LAUNCHLAB_JSON(cuda::Limits, threadsPerBlock, block, grid, threadsPerSm, blocksPerSm, registersPerSm, registersPerBlock,
               registersPerThread, registerUnit, warpGranularity, sharedPerSm, sharedPerBlock, sharedPerBlockOptIn,
               sharedReserved, sharedUnit, parameterBytes, clusterBlocks, cooperative)
LAUNCHLAB_JSON(cuda::Device, name, ordinal, architecture, family, sms, memoryBytes, l2Bytes, bandwidthGbPerSecond,
               clockMhz, limits, host)
LAUNCHLAB_JSON(cuda::GpuReport, gpus, driverVersion, problem)
LAUNCHLAB_JSON(cuda::Environment, driver, nvrtcMajor, compilerProblem)

LAUNCHLAB_SPARSE_JSON(LaunchConfig, grid, block, shared, optIn, carveout, cluster, cooperative, nonPortableCluster)
LAUNCHLAB_SPARSE_JSON(experiment::Argument, kind, value, buffer, fields, bytes)
LAUNCHLAB_JSON(experiment::Step, config, arguments, iteration, repeat)
LAUNCHLAB_JSON(experiment::LaunchPlan, index, place, kernel, clear, steps, reached)
LAUNCHLAB_JSON(experiment::Field, name, type, offset, isBool)
LAUNCHLAB_JSON(experiment::BufferType, name, bytes, alignment, fields)
LAUNCHLAB_SPARSE_JSON(experiment::FileOptions, decimal, separator, skip, columns, array, stored, bigEndian, transpose)
LAUNCHLAB_SPARSE_JSON(experiment::Init, kind, source, low, high, seed, values, scale, file, fields, field)
LAUNCHLAB_SPARSE_JSON(experiment::Links, address, holdsPointers)
LAUNCHLAB_JSON(experiment::SymbolPlan, place, type, init, links)
LAUNCHLAB_SPARSE_JSON(experiment::Expect, kind, source, rtol, atol, values, mayStayUnwritten, atolFollowsData)
LAUNCHLAB_JSON(experiment::BufferPlan, name, place, type, shape, init, expect, host, hostBytes, copyBytes,
               hostArrayAsPointer, zeroFirst, links)
LAUNCHLAB_JSON(experiment::Waiver, kind, line, file, reason)
LAUNCHLAB_JSON(experiment::Plan, parameters, defines, maxRegisters, buffers, symbols, launches, mainLaunch, waivers)
LAUNCHLAB_JSON(engine::Variant, request, plan, program)
LAUNCHLAB_JSON(engine::Trial, best, samples)
LAUNCHLAB_JSON(engine::EstimateOnly, quickly)
LAUNCHLAB_JSON(engine::ChecksOnly, warpInstructions)
LAUNCHLAB_JSON(experiment::BitSet, bytes)
LAUNCHLAB_JSON(engine::AccessQuery, launch, array, block, thread)
LAUNCHLAB_JSON(engine::LoggedArray, name, space, elementBytes, shape)
LAUNCHLAB_JSON(engine::SourceLine, file, line)
LAUNCHLAB_JSON(engine::TouchMap, groups, irregular)

LAUNCHLAB_JSON(engine::Overrun, index, touch, writes)
LAUNCHLAB_JSON(engine::WarpAccess, array, line, writes, isAtomic, bytes, activeLanes, offsets, isBulk)
LAUNCHLAB_JSON(engine::AccessLog, grid, block, arrays, lines, isCutShort, writers, readers, neverWritten, readUndefined,
               overruns, accesses, hasEveryAccess)
LAUNCHLAB_JSON(engine::LineVisit, file, line, warp, visit)
LAUNCHLAB_JSON(engine::DebugQuery, launch, block, firstStep, only, warpsBackwards)
LAUNCHLAB_JSON(engine::DebugVariable, name, type, number, isBool, isPointer, line)
LAUNCHLAB_JSON(engine::DebugScope, parent, function, variables)
LAUNCHLAB_JSON(engine::DebugArray, name, isShared, type, shape, address, bytes, firstKept, unwritten)
LAUNCHLAB_JSON(engine::DebugAlarm, kind, step, thread)
// The rest travels as attachments.
LAUNCHLAB_JSON(engine::Recording, launch, grid, block, lines, scopes, variables, arrays, alarms, firstStep, goesOn,
               ranAlone, visits)
LAUNCHLAB_JSON(engine::CostlyLine, file, line, code, share, cause)
LAUNCHLAB_JSON(engine::Suggestion, kind, advice, file, line, gain)
LAUNCHLAB_JSON(engine::Work, amount, peakRate)
LAUNCHLAB_JSON(engine::Profile, launch, kernel, microseconds, repeat, isRough, bottleneck, part, busyMicroseconds,
               arithmetic, operations, memoryBytes, l2Bytes, sectors, idealSectors, bankConflicts, spillTraffic, lines,
               suggestion)
LAUNCHLAB_JSON(engine::Estimate, microseconds, bottleneck, launches, blocksSimulated, warpInstructions, profile, cache)

LAUNCHLAB_JSON(engine::RunOptions, cache, timed, checks, partial, keepOutputs, shownBuffer, timeoutSeconds, mode)
LAUNCHLAB_JSON(engine::Job, identity, device, venue, subject, baseline, dataFiles, options, launchesUnderTest)

LAUNCHLAB_JSON(engine::Progress, activity, kernelsRunning, launch, inBaseline)
LAUNCHLAB_JSON(experiment::Spread, count, least, lowerQuartile, median, upperQuartile, most)
LAUNCHLAB_JSON(engine::Timing, spread, cache, launches, throttled, gated)
LAUNCHLAB_JSON(engine::Transfer, bytes, microseconds)
LAUNCHLAB_JSON(experiment::Tolerance, relative, absolute)
LAUNCHLAB_JSON(experiment::ComparedElement, index, state, got, want, error, gotText, wantText, field)
LAUNCHLAB_JSON(experiment::ElementStates, wrong, unwritten, unchecked)
LAUNCHLAB_JSON(experiment::Comparison, right, wrong, unwritten, unchecked, firstWrong, firstUnwritten, lastUnwritten,
               unwrittenField, worst, samples, exact, notFinite, errorsByDecade, wrongByDecade, map, expectedAllNan)
LAUNCHLAB_JSON(engine::OutputReport, buffer, type, shape, tolerance, against, subset, comparison, failedOnRepeat,
               isIndependent, launchAlone, unsetInputs, isMostlyNoise)
LAUNCHLAB_JSON(engine::DeviceFailure, stage, driverError, launch, buffer)
// A back end's findings have no fixes.
LAUNCHLAB_JSON(Finding, kind, severity, message, value, limit, cudaError, launch, buffer, file, line, otherLine, block,
               thread, otherBlock, otherThread, index, count)
LAUNCHLAB_JSON(sim::LineCost, file, line, instructions, lanes, sectors, idealSectors, bankConflicts)
LAUNCHLAB_JSON(engine::Observations, findings, lineCosts, leftOut, blocksRun, blocksInAll)
LAUNCHLAB_JSON(engine::Execution, failure, baselineProblem, outputs, timings, estimates, upload, download, printed,
               observed, accessLog, recording, keptOutputs, keptReference, contextLost)

}  // namespace launchlab
