#pragma once

#include "core/cuda/device/catalogue.h"
#include "ui/model/document.h"
#include "ui/model/runner.h"

namespace launchlab {

/// The GPUs and compilers at hand, and the card and CUDA runtime that the experiment is for.
class Machine : public QObject {
  Q_OBJECT

 public:
  explicit Machine(Runner& runner) : m_runner(runner) {}

  /// Looks for GPUs, and then calls `then`.
  void detect(std::function<void()> then);
  [[nodiscard]] const cuda::Environment& environment() const { return m_environment; }
  /// Takes in the GPUs of other hosts, as they come and go.
  void setEnvironment(const cuda::Environment& environment);

  [[nodiscard]] const cuda::Device& device() const { return m_device; }
  /// The one that is used when none is named.
  [[nodiscard]] cuda::Device usualDevice() const;
  /// The choice also holds for later experiments, unless they name a card.
  void chooseDevice(const cuda::Device& device);
  /// Until an experiment is next opened.
  void tryDevice(const cuda::Device& device);
  /// Takes the card that an experiment names, or else the chosen one. Its opening announces that.
  void prepareFor(const Document& document);

  [[nodiscard]] int runtime() const { return m_runtime; }
  void setRuntime(int major);

 signals:
  /// Before `changed`.
  void hostsChanged();
  /// The GPUs, the card or the runtime.
  void changed();

 private:
  void moveTo(const cuda::Device& device);

  Runner& m_runner;
  cuda::Environment m_environment;
  cuda::Device m_chosen = cuda::defaultCard();
  cuda::Device m_device = cuda::defaultCard();
  int m_runtime = 13;
};

}  // namespace launchlab
