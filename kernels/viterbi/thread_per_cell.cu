// WRONG: a thread for each cell of the score matrix, with x for the node, y for the residue and z for the sequence.
//
// The formulas are right. But a cell needs its neighbours above and to the left, and nothing makes their threads run
// first. __syncthreads() cannot help, since many of them are in other blocks. Compare viterbi.cu.
#include "plan7.h"

using namespace plan7;

// The matrices and the J and C columns start as `impossible`, which supplies row 0 and column 0.
__global__ void viterbiCell(const unsigned char* residues, const int* matchEmissions, const int* insertEmissions,
                            const int* transitions, int* matches, int* inserts, int* deletes, int* statesJ,
                            int* statesC, int* scores, int sequences, int length, int nodes) {
  const int k = 1 + blockIdx.x * blockDim.x + threadIdx.x;
  const int i = 1 + blockIdx.y * blockDim.y + threadIdx.y;
  const int sequence = blockIdx.z * blockDim.z + threadIdx.z;
  if (k > nodes || i > length || sequence >= sequences) return;

  const int columns = nodes + 1;
  const auto transition = [=](Transition kind, int node) { return transitions[kind * columns + node]; };
  const int emission = residues[size_t(sequence) * length + i - 1] * columns + k;
  const size_t row = size_t(sequence) * (length + 1) + i;
  const size_t cell = row * columns + k;
  const size_t above = cell - columns;

  // Every read of matches, inserts, deletes and the states races with the thread that writes that element.
  int match = max(scoreNB, statesJ[row - 1] + scoreJB) + transition(Begin, k);
  match = max(match, matches[above - 1] + transition(MM, k - 1));
  match = max(match, inserts[above - 1] + transition(IM, k - 1));
  match = max(match, deletes[above - 1] + transition(DM, k - 1));
  matches[cell] = max(match + matchEmissions[emission], impossible);

  const int deletion = max(matches[cell - 1] + transition(MD, k - 1), deletes[cell - 1] + transition(DD, k - 1));
  deletes[cell] = max(deletion, impossible);

  if (k < nodes) {
    const int insert = max(matches[above] + transition(MI, k), inserts[above] + transition(II, k));
    inserts[cell] = max(insert + insertEmissions[emission], impossible);
    return;
  }

  // The last node's thread finishes the row.
  int stateE = impossible;
  for (int node = 1; node <= nodes; ++node) stateE = max(stateE, matches[row * columns + node] + transition(End, node));
  statesJ[row] = max(statesJ[row - 1], stateE + scoreEJ);
  statesC[row] = max(statesC[row - 1], stateE + scoreEC);
  if (i == length) scores[sequence] = statesC[row] + scoreCT;
}
