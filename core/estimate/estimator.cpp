#include "core/estimate/estimator.h"

namespace launchlab {

Execution Estimator::estimate(const Job& /*job*/, const Program& /*program*/, const ProgressSink& /*report*/) {
  m_data.forgetUnused();
  return {};
}

}  // namespace launchlab
