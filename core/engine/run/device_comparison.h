#pragma once

#include "core/engine/run/resident_memory.h"
#include "core/experiment/data/compare.h"
#include "core/experiment/data/expected.h"
#include "core/experiment/plan.h"

namespace launchlab::engine {

struct OutputOnDevice {
  const experiment::BufferPlan& buffer;
  Address address = 0;
  bool isPoisoned = false;
  bool hasSecondPoison = false;
  experiment::Tolerance tolerance;
};

/// How many elements were checked, when the device sees every one of them pass. Otherwise the host must look.
std::optional<uint64_t> compareOnDevice(Backend& backend, ResidentMemory& resident, const OutputOnDevice& output,
                                        const std::shared_ptr<const experiment::Expected>& expected);

}  // namespace launchlab::engine
