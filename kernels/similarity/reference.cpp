#include <cmath>
#include <map>

#include "core/base/parallel.h"
#include "kernels/similarity/similarity.h"

namespace launchlab::similarity {
namespace {

/// A sparse vector: each term's weight, by id.
using Weights = std::map<double, double>;

Weights weightsOf(std::span<const double> table) {
  const size_t columns = table.size() / RowCount;
  Weights weights;
  for (size_t column = 0; column < columns; ++column) {
    const auto at = [&](Row row) { return table[(row * columns) + column]; };
    if (at(Id) >= 0) weights.emplace_hint(weights.end(), at(Id), at(Frequency) * at(Idf) * at(Boost));
  }
  return weights;
}

double normOf(const Weights& weights) {
  double squares = 0;
  for (const auto& [id, weight] : weights) squares += weight * weight;
  return std::sqrt(squares);
}

double ratioOrZero(double numerator, double denominator) { return denominator == 0 ? 0 : numerator / denominator; }

}  // namespace

void referenceScores(experiment::DataContext& context, experiment::Expected& expected) {
  const size_t documentCount = context.param("document_count");
  const size_t tableSize = RowCount * context.param("terms");
  const auto documents = context.input("documents").as<double>(documentCount * tableSize);
  const Weights query = weightsOf(context.input("query").as<double>(RowCount * context.param("query_terms")));
  const auto scores = expected.values.as<double>(documentCount * 2);

  // Always in full: this takes less time than making the documents.
  parallelFor(documentCount, 16, [&](size_t begin, size_t end) {
    for (size_t index = begin; index < end; ++index) {
      const Weights document = weightsOf(documents.subspan(index * tableSize, tableSize));
      double dot = 0;
      double shared = 0;
      for (const auto& [id, weight] : query) {
        if (!document.contains(id)) continue;
        dot += weight * document.at(id);
        shared += 1;
      }
      scores[2 * index] = ratioOrZero(dot, normOf(document) * normOf(query));
      scores[(2 * index) + 1] = ratioOrZero(shared, static_cast<double>(document.size() + query.size()) - shared);
    }
  });
}

}  // namespace launchlab::similarity
