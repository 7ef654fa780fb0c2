#pragma once

#include "core/base/error.h"

namespace launchlab::engine {

/// A worker could not be started, or its process or connection ended unexpectedly. The next call tries again.
struct WorkerLost : UnsupportedError {
  using UnsupportedError::UnsupportedError;
};

}  // namespace launchlab::engine
