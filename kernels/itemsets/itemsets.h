#pragma once

#include "core/experiment/registry.h"

namespace launchlab::itemsets {

// Parameters: transaction_count, items, patterns, threshold, max_candidates, max_frequent.

/// A transaction is a row of ascending items, padded with noItem.
inline constexpr size_t rowLength = 25;
inline constexpr int16_t noItem = -1;

void generateTransactions(experiment::DataContext& context, experiment::Array& array);

/// The frequent sets of `size` items in the buffer transactions, sorted. A row has three items (padded with noItem) and
/// the support; unused rows are 0.
void referenceFrequentSets(experiment::DataContext& context, experiment::Expected& expected, size_t size);
/// For sizes 1 to 3, the number of candidates and the number of frequent sets.
void referenceCounts(experiment::DataContext& context, experiment::Expected& expected);

}  // namespace launchlab::itemsets
