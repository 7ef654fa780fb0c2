#pragma once

#include <map>
#include <memory>

#include "core/engine/estimate/run_timer.h"
#include "core/engine/simulation/card_runtime.h"

namespace launchlab::engine::estimate {

/// Estimates what the grids that a launch's kernels launch add to its time: their longest chain, or the time that the
/// card needs for them all. One of each kernel and rough size is listened to, and the others are judged by it.
class ChildTimer : public CardRuntime {
 public:
  ChildTimer(Needs needs, sim::LoadedModule& module, const cuda::Device& device);

  void childBegins(const Child& child, sim::KernelRun* run) override;
  void childHasRun(const sim::KernelRun* run) override;
  void childCompletes() override;

  /// Of the children since the last call, which stand for so many times their number.
  double takeMicroseconds(double times = 1);

 private:
  /// A grid that is not complete. Its times count from the end of the host's grid.
  struct Open {
    Child child;
    double ownEnd = 0;
    double end = 0;
  };

  double microsecondsOf(const sim::KernelRun& run);

  sim::LoadedModule& m_module;
  const cuda::Device& m_device;
  cuda::Rates m_rates;
  std::map<std::string, LoweredKernel> m_lowered;
  /// By the kernel, its block, and the bits in its number of blocks.
  std::map<std::tuple<const sim::Code*, Dim3, uint64_t>, std::optional<Estimate>> m_estimates;
  std::unique_ptr<RunTimer> m_timer;
  std::vector<Open> m_open = std::vector<Open>(1);
  /// By the child's number.
  std::vector<double> m_ends;
  double m_busy = 0;
};

}  // namespace launchlab::engine::estimate
