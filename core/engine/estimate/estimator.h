#pragma once

#include "core/engine/estimate/sampling_device.h"
#include "core/engine/run/host_data.h"

namespace launchlab::engine {

/// Estimates kernel times from a few simulated blocks. It keeps staged data between jobs.
class Estimator {
 public:
  explicit Estimator(HostData& data) : m_data(data) {}

  /// `data` must already be in use for the job's plan.
  Execution estimate(const Job& job, const cuda::Program& program, const ProgressSink& report);

 private:
  /// Nothing when the plan lacks inputs that steer a kernel.
  std::optional<Execution> estimateWith(const experiment::Plan& plan, const Job& job, const cuda::Program& program,
                                        const ProgressSink& report);

  /// The identity of the last job that had such.
  std::optional<std::string> m_steeredByInputs;
  HostData& m_data;
  estimate::InputImages m_images;
};

}  // namespace launchlab::engine
