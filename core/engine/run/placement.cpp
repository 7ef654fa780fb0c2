#include "core/engine/run/placement.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/cuda/device/catalogue.h"

namespace launchlab {

Device chooseDevice(const GpuReport& driver, RunOn on, const std::string& named, const std::string& preferred) {
  const std::vector<Device>& gpus = driver.gpus;
  if (on == RunOn::Gpu && gpus.empty()) throw UnsupportedError(driver.problem);
  const std::string& name = named.empty() && on != RunOn::Gpu ? preferred : named;
  Device device = name.empty() ? (gpus.empty() ? defaultCard() : gpus[0]) : findDevice(name, gpus);
  if (on == RunOn::Simulator) {
    device.ordinal = -1;
    return device;
  }
  const auto twin = std::find_if(gpus.begin(), gpus.end(), [&](const Device& gpu) { return isSameModel(gpu, device); });
  if (!device.detected() && twin != gpus.end()) return *twin;
  if (!device.detected() && on == RunOn::Gpu)
    throw InputError(fmt::format("--on gpu needs a detected GPU, and the {} is a catalogue card. gpu0 is the {}.",
                                 device.name, gpus[0].name));
  return device;
}

}  // namespace launchlab
