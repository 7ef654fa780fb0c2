#include "core/engine/worker/release.h"

namespace launchlab::engine {

const char* releaseNumber() { return LAUNCHLAB_VERSION; }

}  // namespace launchlab::engine
