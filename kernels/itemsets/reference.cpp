#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <map>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/base/units.h"
#include "kernels/itemsets/itemsets.h"

namespace launchlab::itemsets {
namespace {

constexpr size_t largestSet = 3;
constexpr size_t resultColumns = largestSet + 1;

using Itemset = std::vector<int32_t>;
/// For each item, the transactions that have it, ascending.
using Occurrences = std::vector<std::vector<size_t>>;

struct Level {
  size_t candidates = 0;
  std::map<Itemset, int32_t> frequent;  ///< With their support.
};

Occurrences findOccurrences(experiment::DataContext& context) {
  const auto rows = context.input("transactions").as<int16_t>(context.param("transaction_count") * rowLength);
  Occurrences occurrences(context.param("items", 1, INT16_MAX));
  for (size_t i = 0; i < rows.size(); ++i) {
    if (rows[i] == noItem) continue;
    if (rows[i] < 0 || static_cast<size_t>(rows[i]) >= occurrences.size())
      throw InputError(fmt::format("it needs items from 0 to {}, not {}.", occurrences.size() - 1, rows[i]));
    occurrences[rows[i]].push_back(i / rowLength);
  }
  return occurrences;
}

int32_t supportOf(const Itemset& set, const Occurrences& occurrences) {
  std::vector<size_t> holders = occurrences[set.front()];
  for (const int32_t item : std::span(set).subspan(1)) {
    std::vector<size_t> remaining;
    std::ranges::set_intersection(holders, occurrences[item], std::back_inserter(remaining));
    holders = std::move(remaining);
  }
  return static_cast<int32_t>(holders.size());
}

bool everySubsetIsFrequent(const Itemset& set, const Level& smaller) {
  return std::ranges::all_of(set, [&](int32_t omitted) {
    Itemset subset = set;
    std::erase(subset, omitted);
    return smaller.frequent.contains(subset);
  });
}

/// Joins the frequent sets that differ only in their last item.
std::vector<Itemset> nextCandidates(const Level& level) {
  std::vector<Itemset> candidates;
  for (auto first = level.frequent.begin(); first != level.frequent.end(); ++first) {
    const Itemset& set = first->first;
    for (auto second = std::next(first); second != level.frequent.end(); ++second) {
      if (!std::equal(set.begin(), set.end() - 1, second->first.begin())) break;
      Itemset joined = set;
      joined.push_back(second->first.back());
      if (everySubsetIsFrequent(joined, level)) candidates.push_back(std::move(joined));
    }
  }
  return candidates;
}

/// The kernels cut a list short when its buffer is full, which would otherwise look like their mistake.
void requireRoom(experiment::DataContext& context, const std::string& capacity, size_t needed) {
  if (needed > static_cast<size_t>(context.param(capacity)))
    throw InputError(
        fmt::format("it needs '{}' to be at least {}, or a higher 'threshold'.", capacity, withCommas(needed)));
}

std::array<Level, largestSet> apriori(experiment::DataContext& context) {
  const int64_t threshold = context.param("threshold");
  const Occurrences occurrences = findOccurrences(context);
  std::vector<Itemset> candidates(occurrences.size());
  for (int32_t item = 0; Itemset & candidate : candidates) candidate = {item++};

  std::array<Level, largestSet> levels;
  for (size_t index = 0; index < largestSet; ++index) {
    if (index > 0) candidates = nextCandidates(levels[index - 1]);
    requireRoom(context, "max_candidates", candidates.size());
    std::vector<int32_t> supports(candidates.size());
    parallelFor(candidates.size(), 1024, [&](size_t begin, size_t end) {
      for (size_t i = begin; i < end; ++i) supports[i] = supportOf(candidates[i], occurrences);
    });

    Level& level = levels[index];
    level.candidates = candidates.size();
    for (size_t i = 0; i < candidates.size(); ++i)
      if (supports[i] >= threshold) level.frequent[candidates[i]] = supports[i];
    requireRoom(context, "max_frequent", level.frequent.size());
  }
  return levels;
}

auto sharedLevels(experiment::DataContext& context) {
  return context.shared("itemsets/levels", [&] { return apriori(context); });
}

}  // namespace

void referenceFrequentSets(experiment::DataContext& context, experiment::Expected& expected, size_t size) {
  const auto levels = sharedLevels(context);
  auto rows = expected.values.as<int32_t>(context.param("max_frequent") * resultColumns);
  for (const auto& [set, support] : levels->at(size - 1).frequent) {
    for (size_t i = 0; i < largestSet; ++i) rows[i] = i < set.size() ? set[i] : noItem;
    rows[largestSet] = support;
    rows = rows.subspan(resultColumns);
  }
}

void referenceCounts(experiment::DataContext& context, experiment::Expected& expected) {
  const auto levels = sharedLevels(context);
  const auto counts = expected.values.as<int32_t>(largestSet * 2);
  for (size_t i = 0; const Level& level : *levels) {
    counts[i++] = static_cast<int32_t>(level.candidates);
    counts[i++] = static_cast<int32_t>(level.frequent.size());
  }
}

}  // namespace launchlab::itemsets
