#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "core/cuda/device/device.h"

namespace launchlab::cuda {

/// Oldest first.
const std::vector<Device>& catalogueCards();

/// One device for each compute capability, named like "sm_86". Its size is that of a typical card.
const std::vector<Device>& catalogueArchitectures();

/// The newest known architecture that is not newer than this one.
const Device& nearestArchitecture(int architecture);

/// The card that is judged when there is no GPU and none was named.
const Device& defaultCard();

/// Takes "gpu0", "sm_86", the name that nvidia-smi prints, or enough of a name's words to tell one card.
Device findDevice(std::string_view name, std::span<const Device> detected);

bool isSameModel(const Device& a, const Device& b);

/// How fast a card works. Throughputs are for one SM and one clock, and latencies are in clocks.
struct Rates {
  int architecture = 0;
  double schedulers = 0;
  double fp32Lanes = 0;
  double integerLanes = 0;
  double fp64Lanes = 0;
  double specialLanes = 0;
  /// Half-precision multiply-adds through wmma.
  double tensorFmas = 0;
  double sharedBytesPerClock = 0;
  double l2BytesPerSmClock = 0;
  double l1Bytes = 0;
  /// Shared memory is carved out of those bytes.
  bool l1HoldsShared = false;
  double arithmeticLatency = 0;
  double sharedLatency = 0;
  double l1Latency = 0;
  double l2Latency = 0;
  double memoryNanoseconds = 0;

  double sms = 0;
  double clockMhz = 0;
  double bandwidthGbPerSecond = 0;
  double l2Bytes = 0;
};

/// From the catalogue. What the device does not say of itself is taken from the nearest card, scaled by its SMs.
Rates ratesOf(const Device& device);

}  // namespace launchlab::cuda
