#include "kernels/samples.h"

namespace launchlab {

Registry sampleRegistry() { return {}; }

}  // namespace launchlab
