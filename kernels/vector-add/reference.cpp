#include <algorithm>
#include <functional>

#include "kernels/textbook.h"

namespace launchlab::textbook {

void referenceSum(experiment::DataContext& context, experiment::Expected& expected) {
  const size_t n = context.param("n");
  std::ranges::transform(context.input("a").as<float>(n), context.input("b").as<float>(n),
                         expected.values.as<float>(n).begin(), std::plus());
}

}  // namespace launchlab::textbook
