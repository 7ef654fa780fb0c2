#pragma once

#include <stdexcept>

namespace launchlab::engine {

/// Work that has killed this many workers, each of which could be started again, is to blame.
inline constexpr int mostWorkersKilled = 3;
/// How often a lost worker is started again, without success, before it is given up.
inline constexpr int mostRestarts = 3;

/// The sweep cannot go on, through no fault of a point.
class NoWorkerLeft : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace launchlab::engine
