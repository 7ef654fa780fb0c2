#pragma once

namespace launchlab::engine {

/// Such as "0.1.0".
const char* releaseNumber();

}  // namespace launchlab::engine
