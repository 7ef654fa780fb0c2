#include <algorithm>
#include <cmath>
#include <set>

#include "core/base/parallel.h"
#include "kernels/sampling.h"
#include "kernels/similarity/similarity.h"

namespace launchlab::similarity {
namespace {

constexpr int vocabulary = 20000;
/// Leaves enough words for a document that avoids the query, and keeps drawing distinct ones quick.
constexpr int mostTerms = 8000;

using Ids = std::set<double>;

/// A whole number in [0, limit), usually a small one.
double drawSkewed(SplitMix64& random, int limit) {
  const double u = random.uniform();
  return std::floor(limit * u * u * u);
}

void addIds(Ids& ids, size_t count, const Ids& avoided, SplitMix64& random) {
  while (ids.size() < count) {
    const double id = drawSkewed(random, vocabulary);
    if (!avoided.contains(id)) ids.insert(id);
  }
}

void writeTerms(const Ids& ids, std::span<double> table, SplitMix64& random) {
  const size_t columns = table.size() / RowCount;
  std::ranges::fill(table.first(columns), -1);
  for (size_t column = 0; const double id : ids) {
    table[(Id * columns) + column] = id;
    table[(Frequency * columns) + column] = 1 + drawSkewed(random, 8);
    table[(Idf * columns) + column] = std::log(2 + id);
    table[(Boost * columns) + column] = random.uniform() < 0.1 ? 2 : 1;
    ++column;
  }
}

}  // namespace

void generateQuery(experiment::DataContext& context, experiment::Array& array) {
  const size_t queryTerms = context.param("query_terms", 1, mostTerms);
  SplitMix64 random;
  Ids ids;
  addIds(ids, queryTerms, {}, random);
  writeTerms(ids, array.as<double>(RowCount * queryTerms), random);
}

void generateDocuments(experiment::DataContext& context, experiment::Array& array) {
  const size_t documentCount = context.param("document_count");
  const size_t terms = context.param("terms", 1, mostTerms);
  const size_t queryTerms = context.param("query_terms", 1, static_cast<int64_t>(terms));
  const auto documents = array.as<double>(documentCount * RowCount * terms);
  Ids queryIds;
  for (const double id : context.input("query").as<double>(RowCount * queryTerms).first(queryTerms))
    if (id >= 0) queryIds.insert(id);

  parallelFor(documentCount, 16, [&](size_t begin, size_t end) {
    for (size_t index = begin; index < end; ++index) {
      SplitMix64 random = randomStream(index + 1);
      const size_t length = terms - drawBelow(random, (terms * 2 / 5) + 1);
      Ids ids = index == 0 ? queryIds : Ids();
      addIds(ids, length, index == 1 ? queryIds : Ids(), random);
      writeTerms(ids, documents.subspan(index * RowCount * terms, RowCount * terms), random);
    }
  });
}

}  // namespace launchlab::similarity
