#include "tests/support/real_gpus.h"

#include "core/base/files.h"
#include "core/engine/worker/worker.h"
#include "tests/support/environment.h"

namespace launchlab::test {
using namespace cuda;
using namespace engine;
namespace {

const std::string originalLibraryPath = environmentVariable("LD_LIBRARY_PATH");

}  // namespace

const GpuReport& realGpus() {
  static const GpuReport report = [] {
    const ScopedVariable path("LD_LIBRARY_PATH", originalLibraryPath);
    return Worker().detect({});
  }();
  return report;
}

}  // namespace launchlab::test
