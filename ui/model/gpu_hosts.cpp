#include "ui/model/gpu_hosts.h"

#include <QSettings>

#include "core/cuda/device/catalogue.h"
#include "core/engine/worker/hosts.h"
#include "core/engine/worker/route.h"
#include "ui/text.h"

namespace launchlab {
namespace {

QSettings storedHosts() { return QSettings("launchlab", "hosts"); }

cuda::Environment askOneHost(const std::string& name, const engine::Control& control) {
  cuda::Environment found;
  try {
    engine::addHosts(found, {name}, control);
  } catch (const engine::Interrupted&) {
    found.hosts = {{.name = name, .problem = "Connecting to " + name + " was cancelled."}};
  } catch (const std::exception& error) {
    found.hosts = {{.name = name, .problem = error.what()}};
  }
  return found;
}

}  // namespace

void GpuHosts::restore() {
  m_stores = true;
  for (const QString& name : storedHosts().value("names").toStringList()) {
    start(name.toStdString(), [this](Host& /*host*/, const cuda::Device& gpu) {
      // It takes the place only of the card that stands in when there is no GPU.
      const std::optional<experiment::Experiment>& experiment = m_check.experiment();
      if (m_machine.device() == cuda::defaultCard() && (!experiment || experiment->device.empty()))
        m_machine.chooseDevice(gpu);
    });
    find(name.toStdString())->isRemembered = true;
  }
}

void GpuHosts::add(const std::string& name) {
  engine::requireHostName(name);
  start(name, [this](Host& host, const cuda::Device& gpu) {
    host.isRemembered = true;
    store();
    m_machine.chooseDevice(gpu);
  });
}

void GpuHosts::connectTo(const std::string& name) {
  engine::requireHostName(name);
  start(name, {});
}

void GpuHosts::start(const std::string& name, std::function<void(Host&, const cuda::Device&)> then) {
  Host& host = find(name) != nullptr ? *find(name) : m_hosts.emplace_back(name);
  host.isConnecting = true;
  host.problem.clear();
  // An earlier attempt goes with its queue, and so does its answer.
  host.queue = std::make_unique<WorkQueue>();
  host.queue->start(
      [this, &host, name, then = std::move(then)](engine::Executor& /*executor*/, const engine::Control& control) {
        return [this, &host, then, found = askOneHost(name, control)] {
          host.isConnecting = false;
          host.problem = found.hosts[0].problem;
          cuda::Environment environment = m_machine.environment();
          engine::mergeHosts(environment, found);
          m_machine.setEnvironment(environment);
          if (then && host.problem.empty()) then(host, found.driver.gpus[0]);
          emit changed();
        };
      });
  emit changed();
}

void GpuHosts::cancel(const std::string& name) {
  if (isConnecting(name)) find(name)->queue->stop();
}

void GpuHosts::remove(const std::string& name) {
  cuda::Environment environment = m_machine.environment();
  engine::removeHost(environment, name);
  m_hosts.remove_if([&](const Host& host) { return host.name == name; });
  store();
  m_machine.setEnvironment(environment);
  emit changed();
}

bool GpuHosts::isConnecting(const std::string& name) const {
  return std::ranges::any_of(m_hosts, [&](const Host& host) { return host.name == name && host.isConnecting; });
}

GpuHosts::Host* GpuHosts::find(const std::string& name) {
  const auto found = std::ranges::find(m_hosts, name, &Host::name);
  return found == m_hosts.end() ? nullptr : &*found;
}

void GpuHosts::store() const {
  if (!m_stores) return;
  QStringList names;
  for (const Host& host : m_hosts)
    if (host.isRemembered) names << qt(host.name);
  storedHosts().setValue("names", names);
}

}  // namespace launchlab
