#include <algorithm>

#include "core/base/parallel.h"
#include "kernels/sampling.h"
#include "kernels/textbook.h"

namespace launchlab::textbook {
namespace {

constexpr double secondsPerMultiplyAdd = 0.5e-9;

/// The rows are summed together, so that they share one pass over b.
void multiplyRows(std::span<const float> a, std::span<const float> b, std::span<float> c, size_t n,
                  std::span<const size_t> rows) {
  std::vector<std::vector<double>> sums(rows.size(), std::vector<double>(n));
  for (size_t k = 0; k < n; ++k) {
    for (size_t i = 0; i < rows.size(); ++i) {
      const double factor = a[(rows[i] * n) + k];
      for (size_t column = 0; column < n; ++column) sums[i][column] += factor * b[(k * n) + column];
    }
  }
  for (size_t i = 0; i < rows.size(); ++i)
    std::ranges::transform(sums[i], c.subspan(rows[i] * n).begin(), [](double sum) { return static_cast<float>(sum); });
}

}  // namespace

void referenceProduct(experiment::DataContext& context, experiment::Expected& expected) {
  const size_t n = context.param("n");
  const size_t elements = experiment::elementCount({n, n});
  const auto a = context.input("a").as<float>(elements);
  const auto b = context.input("b").as<float>(elements);
  const auto c = expected.values.as<float>(elements);

  const Subset subset = chooseSubset(n, static_cast<double>(elements) * secondsPerMultiplyAdd, "rows");
  parallelFor(subset.indices.size(), 8, [&](size_t begin, size_t end) {
    multiplyRows(a, b, c, n, std::span(subset.indices).subspan(begin, end - begin));
  });

  if (subset.description.empty()) return;
  expected.subset = subset.description;
  expected.checked.assign(elements, 0);
  for (const size_t row : subset.indices) std::ranges::fill(std::span(expected.checked).subspan(row * n, n), 1);
}

}  // namespace launchlab::textbook
