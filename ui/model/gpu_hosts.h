#pragma once

#include <list>

#include "ui/model/live_check.h"

namespace launchlab {

/// The other hosts that the user has named. It connects in the background, and gives the machine their GPUs.
class GpuHosts : public QObject {
  Q_OBJECT

 public:
  struct Host {
    std::string name;
    bool isConnecting = false;
    bool isRemembered = false;
    /// Why it cannot be used.
    std::string problem;
    std::unique_ptr<WorkQueue> queue;
  };

  GpuHosts(Machine& machine, const LiveCheck& check) : m_machine(machine), m_check(check) {}

  /// Reconnects to last time's hosts. From now on, the names of those that are added are stored.
  void restore();
  /// Once it works, it is remembered and its GPU is chosen. Throws an InputError for a bad name.
  void add(const std::string& name);
  /// Neither remembers it nor chooses its GPU.
  void connectTo(const std::string& name);
  void cancel(const std::string& name);
  void remove(const std::string& name);

  [[nodiscard]] const std::list<Host>& all() const { return m_hosts; }
  [[nodiscard]] bool isConnecting(const std::string& name) const;

 signals:
  void changed();

 private:
  /// `then` is given the host's first GPU, if it can be used.
  void start(const std::string& name, std::function<void(Host&, const cuda::Device&)> then);
  Host* find(const std::string& name);
  void store() const;

  Machine& m_machine;
  const LiveCheck& m_check;
  bool m_stores = false;
  std::list<Host> m_hosts;
};

}  // namespace launchlab
