#pragma once

#include "core/experiment/registry.h"

namespace launchlab::viterbi {

// Parameters: nodes, sequences, length. Tables are laid out as plan7.h says.

void generateMatchEmissions(experiment::DataContext& context, experiment::Array& array);
void generateTransitions(experiment::DataContext& context, experiment::Array& array);
/// Random residues. Sequences 0, 2, 4, ... also hold two domains sampled from the model.
void generateSequences(experiment::DataContext& context, experiment::Array& array);

/// Reads the buffers residues, match_emissions, insert_emissions and transitions.
void referenceScores(experiment::DataContext& context, experiment::Expected& expected);

}  // namespace launchlab::viterbi
