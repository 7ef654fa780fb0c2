#include <algorithm>
#include <cmath>

#include "core/base/parallel.h"
#include "kernels/sampling.h"
#include "kernels/viterbi/plan7.h"
#include "kernels/viterbi/viterbi.h"

namespace launchlab::viterbi {
namespace {

using namespace plan7;

constexpr double background = 1.0 / aminoAcids;
constexpr double consensusShare = 0.6;
constexpr double matchToMatch = 0.9;
constexpr double matchToInsert = 0.05;
constexpr double matchToDelete = 0.05;
constexpr double insertToInsert = 0.4;
constexpr double deleteToDelete = 0.3;
constexpr double unknownShare = 0.01;
constexpr uint8_t unknownResidue = residueCodes - 1;

int32_t scoreOf(double probability) { return static_cast<int32_t>(std::floor(0.5 + (1000 * std::log2(probability)))); }

/// Each node's favourite residue; node 1 comes first.
std::vector<uint8_t> consensusOf(size_t nodes) {
  SplitMix64 random;
  std::vector<uint8_t> consensus(nodes);
  for (uint8_t& residue : consensus) residue = drawBelow(random, aminoAcids);
  return consensus;
}

uint8_t emitMatch(uint8_t favourite, SplitMix64& random) {
  if (random.uniform() < consensusShare) return favourite;
  return (favourite + 1 + drawBelow(random, aminoAcids - 1)) % aminoAcids;
}

/// The residues along one random path through all the nodes.
std::vector<uint8_t> sampleDomain(const std::vector<uint8_t>& consensus, SplitMix64& random) {
  std::vector<uint8_t> domain;
  bool deleting = false;
  for (const uint8_t favourite : consensus) {
    if (deleting) {
      deleting = random.uniform() < deleteToDelete;
      continue;
    }
    domain.push_back(emitMatch(favourite, random));
    const double step = random.uniform();
    deleting = step < matchToDelete;
    for (bool inserting = step >= 1 - matchToInsert; inserting; inserting = random.uniform() < insertToInsert)
      domain.push_back(drawBelow(random, aminoAcids));
  }
  return domain;
}

/// Puts the domain anywhere in `room`, cut short if it does not fit.
void embed(const std::vector<uint8_t>& domain, std::span<uint8_t> room, SplitMix64& random) {
  const size_t length = std::min(domain.size(), room.size());
  std::copy_n(domain.begin(), length, room.subspan(drawBelow(random, room.size() - length + 1)).begin());
}

}  // namespace

void generateMatchEmissions(experiment::DataContext& context, experiment::Array& array) {
  const size_t nodes = context.param("nodes");
  const auto emissions = array.as<int32_t>(residueCodes * (nodes + 1));
  const std::vector<uint8_t> consensus = consensusOf(nodes);
  const int32_t favoured = scoreOf(consensusShare / background);
  const int32_t other = scoreOf((1 - consensusShare) / (aminoAcids - 1) / background);
  for (size_t residue = 0; residue < aminoAcids; ++residue)
    for (size_t k = 1; k <= nodes; ++k)
      emissions[(residue * (nodes + 1)) + k] = residue == consensus[k - 1] ? favoured : other;
}

void generateTransitions(experiment::DataContext& context, experiment::Array& array) {
  const size_t nodes = context.param("nodes");
  const auto transitions = array.as<int32_t>(TransitionCount * (nodes + 1));
  const auto fill = [&](Transition kind, double probability) {
    const auto row = transitions.subspan(kind * (nodes + 1), nodes + 1);
    std::ranges::fill(row, scoreOf(probability));
    row[0] = impossible;
  };
  fill(MM, matchToMatch);
  fill(MI, matchToInsert);
  fill(MD, matchToDelete);
  fill(IM, 1 - insertToInsert);
  fill(II, insertToInsert);
  fill(DM, 1 - deleteToDelete);
  fill(DD, deleteToDelete);
  fill(Begin, 1 / static_cast<double>(nodes));
  fill(End, 1);
}

void generateSequences(experiment::DataContext& context, experiment::Array& array) {
  const size_t sequences = context.param("sequences");
  const size_t length = context.param("length");
  const auto residues = array.as<uint8_t>(sequences * length);
  const std::vector<uint8_t> consensus = consensusOf(context.param("nodes"));

  parallelFor(sequences, 64, [&](size_t begin, size_t end) {
    for (size_t index = begin; index < end; ++index) {
      SplitMix64 random = randomStream(index + 1);
      const auto sequence = residues.subspan(index * length, length);
      for (uint8_t& residue : sequence) residue = drawBelow(random, aminoAcids);
      if (index % 2 == 0) {
        embed(sampleDomain(consensus, random), sequence.first(length / 2), random);
        embed(sampleDomain(consensus, random), sequence.subspan(length / 2), random);
      }
      for (uint8_t& residue : sequence)
        if (random.uniform() < unknownShare) residue = unknownResidue;
    }
  });
}

}  // namespace launchlab::viterbi
