#include <fmt/core.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "kernels/sampling.h"
#include "kernels/viterbi/plan7.h"
#include "kernels/viterbi/viterbi.h"

namespace launchlab::viterbi {
namespace {

using namespace plan7;

constexpr double secondsPerCell = 5e-9;

struct Model {
  size_t nodes;
  std::span<const int32_t> matchEmissions;
  std::span<const int32_t> insertEmissions;
  std::span<const int32_t> transitions;
};

/// A node's three states after some residue. The width lets any scores be added without overflow.
struct Cell {
  int64_t match = impossible;
  int64_t insert = impossible;
  int64_t deletion = impossible;
};

int64_t floored(int64_t score) { return std::max<int64_t>(score, impossible); }

/// The recurrence as it is defined, one cell after another.
int32_t scoreSequence(const Model& model, std::span<const uint8_t> sequence) {
  const size_t columns = model.nodes + 1;
  const auto t = [&](Transition kind, size_t node) { return model.transitions[(kind * columns) + node]; };
  std::vector<Cell> above(columns);
  std::vector<Cell> row(columns);
  int64_t stateB = scoreNB;
  int64_t stateJ = impossible;
  int64_t stateC = impossible;

  for (const uint8_t residue : sequence) {
    if (residue >= residueCodes)
      throw InputError(fmt::format("it needs residue codes below {}, not {}.", residueCodes, residue));
    const auto matchEmission = model.matchEmissions.subspan(residue * columns);
    const auto insertEmission = model.insertEmissions.subspan(residue * columns);
    int64_t stateE = impossible;
    Cell left;
    for (size_t k = 1; k < columns; ++k) {
      const Cell& diagonal = above[k - 1];
      const int64_t fromMatchOrInsert = std::max(diagonal.match + t(MM, k - 1), diagonal.insert + t(IM, k - 1));
      const int64_t fromDeleteOrBegin = std::max(diagonal.deletion + t(DM, k - 1), stateB + t(Begin, k));
      Cell cell;
      cell.match = floored(matchEmission[k] + std::max(fromMatchOrInsert, fromDeleteOrBegin));
      cell.deletion = floored(std::max(left.match + t(MD, k - 1), left.deletion + t(DD, k - 1)));
      if (k < model.nodes)
        cell.insert = floored(insertEmission[k] + std::max(above[k].match + t(MI, k), above[k].insert + t(II, k)));
      stateE = std::max(stateE, cell.match + t(End, k));
      row[k] = left = cell;
    }
    stateJ = std::max(stateJ, stateE + scoreEJ);
    stateB = std::max<int64_t>(scoreNB, stateJ + scoreJB);
    stateC = std::max(stateC, stateE + scoreEC);
    std::swap(above, row);
  }
  return static_cast<int32_t>(stateC + scoreCT);
}

}  // namespace

void referenceScores(DataContext& context, Expected& expected) {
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
