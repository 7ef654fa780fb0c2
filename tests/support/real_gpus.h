#pragma once

#include "core/cuda/device/environment.h"

namespace launchlab::test {
using namespace cuda;

/// The machine's own GPUs, whatever a test has put in their way.
const GpuReport& realGpus();

}  // namespace launchlab::test

#define SKIP_WITHOUT_GPU() \
  if (launchlab::test::realGpus().gpus.empty()) GTEST_SKIP() << "Needs a GPU. " << launchlab::test::realGpus().problem
