// Scores documents against a query: the cosine of their term weights, and the Jaccard index of their term sets.

// Linear ids make the kernels right for any shape of block and grid.
__device__ int threadInBlock() { return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z); }
__device__ int threadsPerBlock() { return blockDim.x * blockDim.y * blockDim.z; }
__device__ size_t blockInGrid() { return blockIdx.x + gridDim.x * size_t(blockIdx.y + gridDim.y * blockIdx.z); }
__device__ size_t blocksPerGrid() { return size_t(gridDim.x) * gridDim.y * gridDim.z; }

// A document or query is one flat array, not an array of pointers: rows of id, frequency, idf and boost, with a column
// for each term. The ids ascend, and unused columns at the end have id -1.
struct Text {
  const double* table;
  int columns;

  __device__ double id(int term) const { return table[term]; }
  __device__ double weight(int term) const {
    return table[columns + term] * table[2 * columns + term] * table[3 * columns + term];
  }

  // The column with this id, or -1.
  __device__ int find(double wanted) const {
    int low = 0;
    int high = columns;
    while (low < high) {
      const int middle = (low + high) / 2;
      if (id(middle) >= 0 && id(middle) < wanted)
        low = middle + 1;
      else
        high = middle;
    }
    return low < columns && id(low) == wanted ? low : -1;
  }
};

struct Totals {
  double dot;
  double documentSquares;
  double querySquares;
  int sharedTerms;
  int allTerms;  // counts shared terms twice

  __device__ void add(const Totals& other) {
    dot += other.dot;
    documentSquares += other.documentSquares;
    querySquares += other.querySquares;
    sharedTerms += other.sharedTerms;
    allTerms += other.allTerms;
  }
};

// Adds up the terms first, first + step, ... of both texts.
__device__ Totals compare(Text document, Text query, int first, int step) {
  Totals totals = {};
  for (int term = first; term < query.columns && query.id(term) >= 0; term += step) {
    totals.querySquares += query.weight(term) * query.weight(term);
    ++totals.allTerms;
  }
  for (int term = first; term < document.columns && document.id(term) >= 0; term += step) {
    const double weight = document.weight(term);
    totals.documentSquares += weight * weight;
    ++totals.allTerms;
    const int match = query.find(document.id(term));
    if (match < 0) continue;
    totals.dot += weight * query.weight(match);
    ++totals.sharedTerms;
  }
  return totals;
}

__device__ void writeScores(const Totals& totals, double* scores) {
  const double norms = sqrt(totals.documentSquares * totals.querySquares);
  const int distinctTerms = totals.allTerms - totals.sharedTerms;
  scores[0] = norms > 0 ? totals.dot / norms : 0;
  scores[1] = distinctTerms > 0 ? double(totals.sharedTerms) / distinctTerms : 0;
}

// As reported: a thread for each document. It is correct, but three threads leave a GPU almost idle.
__global__ void scoreByThread(const double* documents, const double* query, double* scores, int documentCount,
                              int terms, int queryTerms) {
  const size_t threadsPerGrid = blocksPerGrid() * threadsPerBlock();
  for (size_t d = blockInGrid() * threadsPerBlock() + threadInBlock(); d < documentCount; d += threadsPerGrid)
    writeScores(compare({documents + d * 4 * terms, terms}, {query, queryTerms}, 0, 1), scores + 2 * d);
}

// A block for each document. Needs 32 bytes of dynamic shared memory for each thread.
__global__ void scoreByBlock(const double* documents, const double* query, double* scores, int documentCount, int terms,
                             int queryTerms) {
  extern __shared__ Totals partial[];
  const int thread = threadInBlock();

  for (size_t d = blockInGrid(); d < documentCount; d += blocksPerGrid()) {
    partial[thread] = compare({documents + d * 4 * terms, terms}, {query, queryTerms}, thread, threadsPerBlock());

    // Fold the upper half onto the lower. Rounding up makes this right when the count is not a power of two.
    for (int remaining = threadsPerBlock(); remaining > 1;) {
      const int half = (remaining + 1) / 2;
      __syncthreads();
      if (thread + half < remaining) partial[thread].add(partial[thread + half]);
      remaining = half;
    }
    if (thread == 0) writeScores(partial[0], scores + 2 * d);
    __syncthreads();  // the next document overwrites `partial`
  }
}
