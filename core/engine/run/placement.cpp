#include "core/engine/run/placement.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/cuda/device/catalogue.h"

namespace launchlab::engine {

cuda::Device chooseDevice(const cuda::GpuReport& driver, RunOn on, const std::string& named,
                          const std::string& preferred) {
  const std::vector<cuda::Device>& gpus = driver.gpus;
  if (on == RunOn::Gpu && gpus.empty()) throw UnsupportedError(driver.problem);
  const std::string& name = named.empty() && on != RunOn::Gpu ? preferred : named;
  cuda::Device device = name.empty() ? (gpus.empty() ? cuda::defaultCard() : gpus[0]) : cuda::findDevice(name, gpus);
  if (on == RunOn::Simulator) {
    device.ordinal = -1;
    return device;
  }
  const auto twin = std::ranges::find_if(gpus, [&](const cuda::Device& gpu) { return cuda::isSameModel(gpu, device); });
  if (!device.detected() && twin != gpus.end()) return *twin;
  if (!device.detected() && on == RunOn::Gpu)
    throw InputError(fmt::format("--on gpu needs a detected GPU, and the {} is a catalogue card. gpu0 is the {}.",
                                 device.name, gpus[0].name));
  return device;
}

}  // namespace launchlab::engine
