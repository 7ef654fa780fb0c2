#pragma once

#include <stop_token>

#include "core/base/error.h"
#include "core/cuda/device/environment.h"
#include "core/engine/run/job.h"

namespace launchlab::engine {

struct Control {
  ProgressSink report;
  std::stop_token stop;
};

/// The work was abandoned, on request or because kernels outran the timeout.
struct Interrupted : std::exception {
  Interrupted(bool outranTimeout, Progress last) : timedOut(outranTimeout), during(std::move(last)) {}
  bool timedOut;
  Progress during;
};

/// A worker could not be started, or its process or connection ended unexpectedly. The next call tries again.
struct WorkerLost : UnsupportedError {
  using UnsupportedError::UnsupportedError;
};

/// Where compiling and running happen. Its calls block, and may throw InputError, UnsupportedError or Interrupted.
class Executor {
 public:
  virtual ~Executor() = default;
  /// Later calls are for this device, wherever it is.
  virtual void aimAt(const cuda::Device& /*device*/) {}
  virtual cuda::GpuReport detect(const Control& control) = 0;

  virtual cuda::Program compile(const cuda::CompileRequest& request, const Control& control) = 0;
  /// Starts the device and makes the job's data, which can be done while its program is still being compiled.
  /// It also frees what earlier trials left on the device.
  virtual void prepare(const Job& job, const Control& control) = 0;
  virtual Execution execute(const Job& job, const Control& control) = 0;
};

}  // namespace launchlab::engine
