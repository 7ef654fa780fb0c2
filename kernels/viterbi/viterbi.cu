// Scores protein sequences against a profile hidden Markov model, a block for each sequence.
//
// The score matrix has a row for each residue and a column for each node. A row depends on the one before it, so the
// block works through the rows in order, and its threads share out the columns.
// `#pragma unroll` holds back the compiler, whose unrolling of short loops would only cost registers.
#include "plan7.h"

using namespace plan7;

// Linear ids make the kernel right for any shape of block and grid.
__device__ int threadInBlock() { return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z); }
__device__ int threadsPerBlock() { return blockDim.x * blockDim.y * blockDim.z; }
__device__ size_t blockInGrid() { return blockIdx.x + gridDim.x * size_t(blockIdx.y + gridDim.y * blockIdx.z); }
__device__ size_t blocksPerGrid() { return size_t(gridDim.x) * gridDim.y * gridDim.z; }

// The best ways to leave a match state: into a run of deletes, and out of the model.
struct alignas(8) Exits {
  int toDelete;
  int toEnd;
};

// Replaces elements 1..nodes by the maximum up to each, in log2(nodes) steps. Returns the array that has the result.
__device__ const Exits* runningMaximum(Exits* from, Exits* to, int nodes) {
  for (int reach = 1; reach < nodes; reach *= 2) {
#pragma unroll 1
    for (int k = 1 + threadInBlock(); k <= nodes; k += threadsPerBlock()) {
      const Exits own = from[k];
      const Exits earlier = from[max(k - reach, 1)];
      to[k] = {max(own.toDelete, earlier.toDelete), max(own.toEnd, earlier.toEnd)};
    }
    __syncthreads();
    Exits* const written = to;
    to = from;
    from = written;
  }
  return from;
}

// Needs 40 * (nodes + 1) bytes of dynamic shared memory.
__global__ void viterbi(const unsigned char* residues, const int* matchEmissions, const int* insertEmissions,
                        const int* transitions, int* scores, int sequences, int length, int nodes) {
  const int columns = nodes + 1;
  const auto transition = [=](Transition kind, int node) { return transitions[kind * columns + node]; };

  extern __shared__ Exits exits[];                                   // two rows, for the scan
  int* const matches = reinterpret_cast<int*>(exits + 2 * columns);  // two rows, used in turn
  int* const inserts = matches + 2 * columns;                        // likewise
  int* const deletes = inserts + 2 * columns;
  int* const deleteCost = deletes + columns;

  // D[k] depends on D[k - 1], which looks serial. But with deleteCost[k] = DD[1] + ... + DD[k],
  //   D[k + 1] = deleteCost[k] + the maximum over j <= k of (M[j] + MD[j] - deleteCost[j]),
  // and a running maximum can be found in parallel. The DD scores must be finite for this.
  if (threadInBlock() == 0) {
    int sum = 0;
    for (int k = 1; k <= nodes; ++k) deleteCost[k] = sum += transition(DD, k);
  }

  for (size_t sequence = blockInGrid(); sequence < sequences; sequence += blocksPerGrid()) {
#pragma unroll 1
    for (int k = threadInBlock(); k < columns; k += threadsPerBlock())
      matches[k] = matches[columns + k] = inserts[k] = inserts[columns + k] = deletes[k] = impossible;
    __syncthreads();

    // Every thread keeps its own copy of J, which saves a broadcast on each row.
    int stateJ = impossible;
    int stateC = impossible;
    for (int i = 0; i < length; ++i) {
      const int emissionRow = residues[sequence * length + i] * columns;
      const int above = (i & 1) * columns;
      const int here = columns - above;
      const int stateB = max(scoreNB, stateJ + scoreJB);

#pragma unroll 1
      for (int k = 1 + threadInBlock(); k <= nodes; k += threadsPerBlock()) {
        int match = stateB + transition(Begin, k);
        match = max(match, matches[above + k - 1] + transition(MM, k - 1));
        match = max(match, inserts[above + k - 1] + transition(IM, k - 1));
        match = max(match, deletes[k - 1] + transition(DM, k - 1));
        match = max(match + matchEmissions[emissionRow + k], impossible);
        matches[here + k] = match;
        exits[k] = {match + transition(MD, k) - deleteCost[k], match + transition(End, k)};

        if (k == nodes) continue;  // the last node has no insert state
        const int insert = max(matches[above + k] + transition(MI, k), inserts[above + k] + transition(II, k));
        inserts[here + k] = max(insert + insertEmissions[emissionRow + k], impossible);
      }
      __syncthreads();

      const Exits* const best = runningMaximum(exits, exits + columns, nodes);
#pragma unroll 1
      for (int k = 1 + threadInBlock(); k < nodes; k += threadsPerBlock())
        deletes[k + 1] = max(best[k].toDelete + deleteCost[k], impossible);
      const int stateE = best[nodes].toEnd;
      stateJ = max(stateJ, stateE + scoreEJ);
      stateC = max(stateC, stateE + scoreEC);
      __syncthreads();  // the next row reads `deletes` and overwrites `exits`
    }
    if (threadInBlock() == 0) scores[sequence] = stateC + scoreCT;
  }
}
