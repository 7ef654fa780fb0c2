#include <gtest/gtest.h>

#include "kernels/sampling.h"
#include "kernels/viterbi/plan7.h"
#include "tests/kernels/sample_data.h"

namespace launchlab {
namespace {

using namespace plan7;

/// Scores a sequence by walking every path through the model. `i` is the number of residues read.
struct EveryPath {
  size_t nodes;
  std::vector<int32_t> matchEmissions;
  std::vector<int32_t> insertEmissions;
  std::vector<int32_t> transitions;
  std::vector<uint8_t> residues;

  [[nodiscard]] int64_t at(const std::vector<int32_t>& table, size_t row, size_t k) const {
    return table[(row * (nodes + 1)) + k];
  }

  /// Skips any number of residues, then enters any node.
  [[nodiscard]] int64_t begin(size_t i) const {
    int64_t best = impossible;
    for (; i < residues.size(); ++i)
      for (size_t k = 1; k <= nodes; ++k) best = std::max(best, at(transitions, Begin, k) + match(i, k));
    return best;
  }

  [[nodiscard]] int64_t match(size_t i, size_t k) const {
    if (i == residues.size()) return impossible;
    int64_t best = at(transitions, End, k) + std::max<int64_t>(scoreEC + scoreCT, scoreEJ + scoreJB + begin(i + 1));
    if (k < nodes)
      best = std::max({best, at(transitions, MM, k) + match(i + 1, k + 1), at(transitions, MI, k) + insert(i + 1, k),
                       at(transitions, MD, k) + deletion(i + 1, k + 1)});
    return at(matchEmissions, residues[i], k) + best;
  }

  [[nodiscard]] int64_t insert(size_t i, size_t k) const {
    if (i == residues.size()) return impossible;
    return at(insertEmissions, residues[i], k) +
           std::max(at(transitions, IM, k) + match(i + 1, k + 1), at(transitions, II, k) + insert(i + 1, k));
  }

  [[nodiscard]] int64_t deletion(size_t i, size_t k) const {
    if (k == nodes) return impossible;
    return std::max(at(transitions, DM, k) + match(i, k + 1), at(transitions, DD, k) + deletion(i, k + 1));
  }
};

std::vector<int32_t> randomTable(SplitMix64& random, size_t rows, size_t nodes, int low, int high) {
  std::vector<int32_t> table(rows * (nodes + 1), impossible);
  for (size_t i = 0; i < table.size(); ++i)
    if (i % (nodes + 1) != 0) table[i] = low + static_cast<int>(drawBelow(random, high - low));
  return table;
}

TEST(Viterbi, ReferenceFindsTheBestOfAllPaths) {
  constexpr size_t nodes = 5;
  constexpr size_t length = 5;
  SplitMix64 random;
  for (int trial = 0; trial < 100; ++trial) {
    EveryPath paths{nodes, randomTable(random, residueCodes, nodes, -15000, 15000),
                    randomTable(random, residueCodes, nodes, -3000, 3000),
                    randomTable(random, TransitionCount, nodes, -4000, 0), std::vector<uint8_t>(length)};
    for (uint8_t& residue : paths.residues) residue = drawBelow(random, residueCodes);

    SampleData data({{"nodes", nodes}, {"sequences", 1}, {"length", length}});
    data.provide("match_emissions", paths.matchEmissions);
    data.provide("insert_emissions", paths.insertEmissions);
    data.provide("transitions", paths.transitions);
    data.provide("residues", paths.residues);
    EXPECT_EQ(data.reference<int32_t>("viterbi/scores", 1)[0], scoreNB + paths.begin(0)) << "trial " << trial;
  }
}

TEST(Viterbi, OnlySequencesWithDomainsScoreWell) {
  constexpr size_t columns = 65;
  constexpr size_t sequences = 40;
  SampleData data({{"nodes", columns - 1}, {"sequences", sequences}, {"length", 160}});
  const auto emissions = data.generate<int32_t>("match_emissions", "viterbi/match-emissions", residueCodes * columns);
  const auto transitions = data.generate<int32_t>("transitions", "viterbi/transitions", TransitionCount * columns);
  const auto residues = data.generate<uint8_t>("residues", "viterbi/sequences", sequences * 160);
  data.provide("insert_emissions", std::vector<int32_t>(residueCodes * columns));

  EXPECT_EQ(std::ranges::count(emissions, 3585), 64);  // log2(0.6 / 0.05), once for each node
  EXPECT_EQ(transitions[(Begin * columns) + 1], -6000);
  EXPECT_NEAR(std::ranges::count(residues, 22), 64, 25);
  const auto scores = data.reference<int32_t>("viterbi/scores", sequences);
  for (size_t i = 0; i < sequences; ++i) EXPECT_EQ(scores[i] > 20000, i % 2 == 0) << "sequence " << i;

  data.provide("residues", std::vector<uint8_t>(sequences * 160, residueCodes));
  EXPECT_THROW(data.reference<int32_t>("viterbi/scores", sequences), InputError);
}

}  // namespace
}  // namespace launchlab
