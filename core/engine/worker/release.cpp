#include "core/engine/worker/release.h"

namespace launchlab {

const char* releaseNumber() { return LAUNCHLAB_VERSION; }

}  // namespace launchlab
