#pragma once

#include "core/experiment/registry.h"

namespace launchlab::viterbi {

// Parameters: nodes, sequences, length. Tables are laid out as plan7.h says.

void generateMatchEmissions(DataContext& context, Array& array);
void generateTransitions(DataContext& context, Array& array);
/// Random residues. Sequences 0, 2, 4, ... also hold two domains sampled from the model.
void generateSequences(DataContext& context, Array& array);

/// Reads the buffers residues, match_emissions, insert_emissions and transitions.
void referenceScores(DataContext& context, Expected& expected);

}  // namespace launchlab::viterbi
