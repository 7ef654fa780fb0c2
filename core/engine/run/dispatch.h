#pragma once

#include <mutex>

#include "core/engine/run/executor.h"
#include "core/engine/run/result.h"

namespace launchlab::engine {

/// Whether the device would be asked for the same work.
bool sameWork(const Variant& a, const Variant& b);

/// Reads each data file once, for any thread.
class DataFileCache {
 public:
  /// Gives the job the files that its plans name.
  void attachTo(Job& job);

 private:
  std::mutex m_mutex;
  DataFiles m_known;
};

/// Executes the job, and turns `result` from its prediction into what happened. A timeout is a result, and so is a
/// baseline that fails; a stop is still an Interrupted. A baseline that ends the worker is taken out of the job.
void dispatch(Job& job, Result& result, Executor& executor, const Control& control);

}  // namespace launchlab::engine
