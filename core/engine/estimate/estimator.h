#pragma once

#include "core/engine/run/host_data.h"
#include "core/engine/run/job.h"

namespace launchlab {

namespace estimate {
class InputImages;
}

/// Estimates kernel times from a few simulated blocks. It keeps staged data between jobs.
class Estimator {
 public:
  explicit Estimator(HostData& data);

  /// `data` must already be in use for the job's plan.
  Execution estimate(const Job& job, const Program& program, const ProgressSink& report);

 private:
  HostData& m_data;
  std::shared_ptr<estimate::InputImages> m_images;
};

}  // namespace launchlab
