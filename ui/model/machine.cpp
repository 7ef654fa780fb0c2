#include "ui/model/machine.h"

#include "core/base/error.h"
#include "core/cuda/device/host_environment.h"
#include "core/engine/run/placement.h"
#include "core/engine/worker/hosts.h"

namespace launchlab {

void Machine::detect(std::function<void()> then) {
  m_runner.detect([this, then = std::move(then)](const Environment& found) {
    const Environment before = std::exchange(m_environment, found);
    mergeHosts(m_environment, before);
    if (const int major = environmentFor(m_environment, m_device).nvrtcMajor) m_runtime = major;
    chooseDevice(usualDevice());
    then();
  });
}

void Machine::setEnvironment(const Environment& environment) {
  m_environment = environment;
  const std::vector<Device>& gpus = environment.driver.gpus;
  const auto hasGone = [&](const Device& device) {
    return device.detected() && std::find(gpus.begin(), gpus.end(), device) == gpus.end();
  };
  if (hasGone(m_chosen)) m_chosen = usualDevice();
  if (hasGone(m_device)) moveTo(m_chosen);
  emit hostsChanged();
  emit changed();
}

Device Machine::usualDevice() const { return launchlab::chooseDevice(m_environment.driver, RunOn::Auto, {}, {}); }

void Machine::chooseDevice(const Device& device) {
  m_chosen = device;
  tryDevice(device);
}

void Machine::tryDevice(const Device& device) {
  moveTo(device);
  emit changed();
}

void Machine::prepareFor(const Document& document) {
  try {
    const std::string card = parseExperiment(document.file()).device;
    moveTo(card.empty() ? m_chosen : launchlab::chooseDevice(m_environment.driver, RunOn::Auto, {}, card));
  } catch (const InputError&) {
    moveTo(m_chosen);  // the prediction says what is wrong with the file
  }
}

void Machine::setRuntime(int major) {
  m_runtime = major;
  emit changed();
}

void Machine::moveTo(const Device& device) {
  // Errors are named as the compiler on the device's own host names them.
  const int major = device.host == m_device.host ? 0 : environmentFor(m_environment, device).nvrtcMajor;
  if (major != 0) m_runtime = major;
  m_device = device;
}

}  // namespace launchlab
