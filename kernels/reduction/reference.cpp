#include <numeric>

#include "kernels/textbook.h"

namespace launchlab::textbook {

void referenceTotal(experiment::DataContext& context, experiment::Expected& expected) {
  const auto values = context.input("values").as<int32_t>(context.param("n"));
  expected.values.as<int32_t>(1)[0] = static_cast<int32_t>(std::accumulate(values.begin(), values.end(), int64_t{0}));
}

}  // namespace launchlab::textbook
