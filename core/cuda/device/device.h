#pragma once

#include <string>

#include "core/base/dim3.h"

namespace launchlab::cuda {

/// What a compute capability allows. Sizes are in bytes.
struct Limits {
  uint64_t threadsPerBlock = 0;
  Dim3 block{};
  Dim3 grid{};
  uint64_t threadsPerSm = 0;
  uint64_t blocksPerSm = 0;
  uint64_t registersPerSm = 0;
  uint64_t registersPerBlock = 0;
  uint64_t registersPerThread = 0;
  uint64_t registerUnit = 0;
  uint64_t warpGranularity = 0;
  uint64_t sharedPerSm = 0;
  uint64_t sharedPerBlock = 0;
  uint64_t sharedPerBlockOptIn = 0;
  uint64_t sharedReserved = 0;
  uint64_t sharedUnit = 0;
  uint64_t parameterBytes = 0;
  /// Zero where there are no clusters.
  uint64_t clusterBlocks = 0;
  bool cooperative = false;

  bool operator==(const Limits&) const = default;
};

/// Where kernels run.
enum class Venue : uint8_t { Simulator, Gpu };

/// A detected GPU or a catalogue card. Zero means unknown.
struct Device {
  std::string name;
  /// The driver's number for a detected GPU, or -1.
  int ordinal = -1;
  /// 86 for compute capability 8.6.
  int architecture = 0;
  std::string family;
  uint64_t sms = 0;
  uint64_t memoryBytes = 0;
  uint64_t l2Bytes = 0;
  double bandwidthGbPerSecond = 0;
  double clockMhz = 0;
  Limits limits;
  /// The machine that a detected GPU is in; empty for this one.
  std::string host;

  [[nodiscard]] bool detected() const { return ordinal >= 0; }
  [[nodiscard]] Venue venue() const { return detected() ? Venue::Gpu : Venue::Simulator; }
  /// What --device takes.
  [[nodiscard]] std::string id() const {
    return detected() ? (host.empty() ? "" : host + ":") + "gpu" + std::to_string(ordinal) : name;
  }
  [[nodiscard]] std::string capability() const {
    return std::to_string(architecture / 10) + "." + std::to_string(architecture % 10);
  }

  bool operator==(const Device&) const = default;
};

}  // namespace launchlab::cuda
