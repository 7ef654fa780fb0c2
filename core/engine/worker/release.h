#pragma once

namespace launchlab {

/// Such as "0.1.0".
const char* releaseNumber();

}  // namespace launchlab
