#include "ui/model/machine.h"

#include "core/base/error.h"
#include "core/cuda/device/environment.h"
#include "core/engine/run/placement.h"
#include "core/engine/worker/hosts.h"

namespace launchlab {

void Machine::detect(std::function<void()> then) {
  m_runner.detect([this, then = std::move(then)](const cuda::Environment& found) {
    const cuda::Environment before = std::exchange(m_environment, found);
    engine::mergeHosts(m_environment, before);
    if (const int major = cuda::environmentFor(m_environment, m_device).nvrtcMajor) m_runtime = major;
    chooseDevice(usualDevice());
    then();
  });
}

void Machine::setEnvironment(const cuda::Environment& environment) {
  m_environment = environment;
  const std::vector<cuda::Device>& gpus = environment.driver.gpus;
  const auto hasGone = [&](const cuda::Device& device) {
    return device.detected() && std::find(gpus.begin(), gpus.end(), device) == gpus.end();
  };
  if (hasGone(m_chosen)) m_chosen = usualDevice();
  if (hasGone(m_device)) moveTo(m_chosen);
  emit hostsChanged();
  emit changed();
}

cuda::Device Machine::usualDevice() const {
  return engine::chooseDevice(m_environment.driver, engine::RunOn::Auto, {}, {});
}

void Machine::chooseDevice(const cuda::Device& device) {
  m_chosen = device;
  tryDevice(device);
}

void Machine::tryDevice(const cuda::Device& device) {
  moveTo(device);
  emit changed();
}

void Machine::prepareFor(const Document& document) {
  try {
    const std::string card = experiment::parseExperiment(document.file()).device;
    moveTo(card.empty() ? m_chosen : engine::chooseDevice(m_environment.driver, engine::RunOn::Auto, {}, card));
  } catch (const InputError&) {
    moveTo(m_chosen);  // the prediction says what is wrong with the file
  }
}

void Machine::setRuntime(int major) {
  m_runtime = major;
  emit changed();
}

void Machine::moveTo(const cuda::Device& device) {
  // Errors are named as the compiler on the device's own host names them.
  const int major = device.host == m_device.host ? 0 : cuda::environmentFor(m_environment, device).nvrtcMajor;
  if (major != 0) m_runtime = major;
  m_device = device;
}

}  // namespace launchlab
