#pragma once

#include "core/engine/sweep/sweep.h"

namespace launchlab::engine {

/// The GPUs that a sweep runs on, and what the user should know about them.
struct SweepGpus {
  /// Empty for an estimate.
  std::vector<cuda::Device> gpus;
  std::vector<std::string> warnings;
};

/// The request's GPUs, without those of another model or on a host that cannot compile. Throws an UnsupportedError
/// when that leaves none.
SweepGpus usableGpus(const SweepRequest& request);

/// The driver and compiler of the machine that a GPU is in, which may be this one.
cuda::RemoteHost hostOf(const cuda::Device& gpu, const cuda::Environment& environment);

/// Whether they are of one model. Its name tells apart cards that differ only in their clocks.
bool canShareASweep(const cuda::Device& a, const cuda::Device& b);
/// The other detected GPUs that could share a sweep with this one.
std::vector<cuda::Device> othersOfItsModel(const cuda::Device& gpu, const cuda::Environment& environment);

/// "13.0" for 13000.
std::string driverText(int version);

}  // namespace launchlab::engine
