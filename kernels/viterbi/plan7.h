// The layout and fixed scores of HMMER 2's "Plan 7" profile model. A score is 1000 * log2(probability).
#pragma once

namespace plan7 {

constexpr int impossible = -987654321;  // Stands for minus infinity. Two of these can be added; three overflow.

// An emission table has a row for each residue code: 20 amino acids, then 3 ambiguity codes.
constexpr int aminoAcids = 20;
constexpr int residueCodes = 23;

// The rows of the transition table. Each node has a Match, an Insert and a Delete state.
// In every table, column k belongs to node k, and column 0 is a border.
enum Transition { MM, MI, MD, IM, II, DM, DD, Begin, End, TransitionCount };

// Around the nodes, N reads the sequence's start, J the gaps between domains and C its end. All three loop for free,
// so N always scores 0. B enters the nodes, E leaves them and T terminates.
constexpr int scoreNB = -8455;
constexpr int scoreJB = -8455;
constexpr int scoreEJ = -1000;
constexpr int scoreEC = -1000;
constexpr int scoreCT = -8455;

}  // namespace plan7
