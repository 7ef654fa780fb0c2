#include <fmt/core.h>

#include <utility>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "kernels/sampling.h"
#include "kernels/viterbi/plan7.h"
#include "kernels/viterbi/viterbi.h"

namespace launchlab::viterbi {
namespace {

using namespace plan7;

constexpr double secondsPerCell = 3e-9;

struct Model {
  size_t nodes;
  std::span<const int32_t> matchEmissions;
  std::span<const int32_t> insertEmissions;
  std::span<const int32_t> transitions;
};

/// The scores of every node's three states after some residue.
struct Row {
  explicit Row(size_t columns)
      : match(columns, impossible), insert(columns, impossible), deletion(columns, impossible) {}

  std::vector<int32_t> match;
  std::vector<int32_t> insert;
  std::vector<int32_t> deletion;
};

/// The recurrence as it is defined. Each state has its own loop, so that all but the deletes' are vectorised.
int32_t scoreSequence(const Model& model, std::span<const uint8_t> sequence) {
  const size_t columns = model.nodes + 1;
  const auto t = [&](Transition kind, size_t node) { return model.transitions[(kind * columns) + node]; };
  const auto larger = [](int32_t a, int32_t b) { return a > b ? a : b; };
  Row above(columns);
  Row row(columns);
  int32_t stateB = scoreNB;
  int32_t stateJ = impossible;
  int32_t stateC = impossible;

  for (const uint8_t residue : sequence) {
    if (residue >= residueCodes)
      throw InputError(fmt::format("it needs residue codes below {}, not {}.", residueCodes, residue));
    const auto matchEmission = model.matchEmissions.subspan(residue * columns);
    const auto insertEmission = model.insertEmissions.subspan(residue * columns);

    for (size_t k = 1; k < columns; ++k) {
      const int32_t matchOrInsert = larger(above.match[k - 1] + t(MM, k - 1), above.insert[k - 1] + t(IM, k - 1));
      const int32_t deleteOrBegin = larger(above.deletion[k - 1] + t(DM, k - 1), stateB + t(Begin, k));
      row.match[k] = larger(matchEmission[k] + larger(matchOrInsert, deleteOrBegin), impossible);
    }
    for (size_t k = 1; k < columns - 1; ++k) {
      const int32_t best = larger(above.match[k] + t(MI, k), above.insert[k] + t(II, k));
      row.insert[k] = larger(insertEmission[k] + best, impossible);
    }
    int32_t deletion = impossible;
    for (size_t k = 1; k < columns; ++k) {
      deletion = larger(deletion + t(DD, k - 1), larger(row.match[k - 1] + t(MD, k - 1), impossible));
      row.deletion[k] = deletion;
    }
    int32_t stateE = impossible;
    for (size_t k = 1; k < columns; ++k) stateE = larger(stateE, row.match[k] + t(End, k));

    stateJ = larger(stateJ, stateE + scoreEJ);
    stateB = larger(scoreNB, stateJ + scoreJB);
    stateC = larger(stateC, stateE + scoreEC);
    std::swap(above, row);
  }
  return stateC + scoreCT;
}

}  // namespace

void referenceScores(experiment::DataContext& context, experiment::Expected& expected) {
  const size_t nodes = context.param("nodes");
  const size_t sequences = context.param("sequences");
  const size_t length = context.param("length");
  const Model model{
      .nodes = nodes,
      .matchEmissions = context.input("match_emissions").as<int32_t>(residueCodes * (nodes + 1)),
      .insertEmissions = context.input("insert_emissions").as<int32_t>(residueCodes * (nodes + 1)),
      .transitions = context.input("transitions").as<int32_t>(TransitionCount * (nodes + 1)),
  };
  const auto residues = context.input("residues").as<uint8_t>(sequences * length);
  const auto scores = expected.values.as<int32_t>(sequences);

  const Subset subset = chooseSubset(sequences, static_cast<double>(length * nodes) * secondsPerCell, "sequences");
  parallelFor(subset.indices.size(), 4, [&](size_t begin, size_t end) {
    for (const size_t index : std::span(subset.indices).subspan(begin, end - begin))
      scores[index] = scoreSequence(model, residues.subspan(index * length, length));
  });

  if (subset.description.empty()) return;
  expected.subset = subset.description;
  expected.checked.assign(sequences, 0);
  for (const size_t index : subset.indices) expected.checked[index] = 1;
}

}  // namespace launchlab::viterbi
