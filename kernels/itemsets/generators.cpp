#include <algorithm>
#include <set>

#include "kernels/itemsets/itemsets.h"
#include "kernels/sampling.h"

namespace launchlab::itemsets {
namespace {

using Basket = std::set<int16_t>;

/// Low item numbers are the popular ones.
void fillBasket(Basket& basket, size_t size, double items, SplitMix64& random) {
  while (basket.size() < size) {
    const double u = random.uniform();
    basket.insert(static_cast<int16_t>(items * u * u));
  }
}

}  // namespace

void generateTransactions(experiment::DataContext& context, experiment::Array& array) {
  const size_t transactionCount = context.param("transaction_count");
  const auto items = static_cast<double>(context.param("items", rowLength, INT16_MAX));
  const auto rows = array.as<int16_t>(transactionCount * rowLength);
  std::ranges::fill(rows, noItem);

  SplitMix64 random;
  std::vector<Basket> patterns(context.param("patterns", 1, 1'000'000));
  for (Basket& pattern : patterns) fillBasket(pattern, 2 + drawBelow(random, 4), items, random);

  for (size_t index = 0; index < transactionCount; ++index) {
    Basket basket = random.uniform() < 0.4 ? patterns[drawBelow(random, patterns.size())] : Basket();
    const double u = random.uniform();
    fillBasket(basket, 1 + static_cast<size_t>(rowLength * u * u * u * u), items, random);
    std::ranges::copy(basket, &rows[index * rowLength]);
  }
}

}  // namespace launchlab::itemsets
