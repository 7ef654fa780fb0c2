#pragma once

namespace launchlab {

/// The object name of any widget that a presentation puts away.
inline constexpr const char* backstage = "backstage";

}  // namespace launchlab
