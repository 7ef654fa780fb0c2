// Apriori: finds the sets of up to three items that occur together in at least `threshold` transactions.
//
// Each level makes candidates, counts their support and keeps the frequent ones. Lists stay sorted, and their lengths
// stay on the device, so the host never waits between launches.
// `#pragma unroll` holds back the compiler, whose unrolling of short loops would only cost registers.

constexpr int rowLength = 25;  // A transaction is a row of ascending items, padded with noItem.
constexpr int noItem = -1;

struct Itemset {
  int items[3];  // ascending, padded with noItem
  int support;
};

// Linear ids make the kernels right for any shape of block and grid.
__device__ int threadInBlock() { return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z); }
__device__ int threadsPerBlock() { return blockDim.x * blockDim.y * blockDim.z; }
__device__ size_t blockInGrid() { return blockIdx.x + gridDim.x * size_t(blockIdx.y + gridDim.y * blockIdx.z); }
__device__ size_t blocksPerGrid() { return size_t(gridDim.x) * gridDim.y * gridDim.z; }

// ---- Single items ----

// Writes a histogram for each slice of the transactions. Slice 0 is the short one.
// Each counter belongs to one thread, so this needs neither barriers nor shared atomics, which the 8800 GT lacks.
__device__ void writeHistograms(const short* transactions, unsigned* histograms, int transactionCount, int items,
                                int slices) {
  extern __shared__ unsigned counters[];  // one for each item
  const int sliceSize = (transactionCount + slices - 1) / slices;

  for (size_t slice = blockInGrid(); slice < slices; slice += blocksPerGrid()) {
    for (int item = threadInBlock(); item < items; item += threadsPerBlock()) counters[item] = 0;

    const int end = transactionCount - (slices - 1 - int(slice)) * sliceSize;
    for (int t = max(end - sliceSize, 0); t < end; ++t) {
      const short* const row = transactions + size_t(t) * rowLength;
#pragma unroll 1
      for (int i = 0; i < rowLength && row[i] != noItem; ++i)
        if (row[i] % threadsPerBlock() == threadInBlock()) ++counters[row[i]];
    }

    for (int item = threadInBlock(); item < items; item += threadsPerBlock())
      histograms[slice * items + item] = counters[item];
  }
}

// Makes the items first, first + step, ... into candidates, with their total support.
__device__ void addHistograms(const unsigned* histograms, Itemset* candidates, int* candidateCount, int items,
                              int slices, size_t first, size_t step) {
  for (size_t item = first; item < items; item += step) {
    unsigned support = 0;
    for (int slice = 0; slice < slices; ++slice) support += histograms[size_t(slice) * items + item];
    candidates[item] = {{int(item), noItem, noItem}, int(support)};
  }
  if (first == 0) *candidateCount = items;
}

// WRONG: block 0 adds the histograms without knowing that the other blocks have written them. It reads whatever the
// memory held before, and after one run that happens to be the right answer.
__global__ void countAndSumItems(const short* transactions, unsigned* histograms, Itemset* candidates,
                                 int* candidateCount, int transactionCount, int items, int slices) {
  writeHistograms(transactions, histograms, transactionCount, items, slices);
  __syncthreads();  // waits for this block only
  if (blockInGrid() == 0)
    addHistograms(histograms, candidates, candidateCount, items, slices, threadInBlock(), threadsPerBlock());
}

// Fixed: two launches. The second starts only when every block of the first has ended.
__global__ void countItems(const short* transactions, unsigned* histograms, int transactionCount, int items,
                           int slices) {
  writeHistograms(transactions, histograms, transactionCount, items, slices);
}

__global__ void sumItems(const unsigned* histograms, Itemset* candidates, int* candidateCount, int items, int slices) {
  addHistograms(histograms, candidates, candidateCount, items, slices,
                blockInGrid() * threadsPerBlock() + threadInBlock(), blocksPerGrid() * threadsPerBlock());
}

// ---- Pairs and triples ----

// The third number in <<<grid, block, bytes>>>.
__device__ unsigned dynamicSharedBytes() {
  unsigned bytes;
  asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(bytes));
  return bytes;
}

__device__ bool contains(const short* row, const Itemset& set, int size) {
  int found = 0;
#pragma unroll 1
  for (int i = 0; i < rowLength && row[i] != noItem; ++i)
    found += (row[i] == set.items[0]) | (row[i] == set.items[1]) | (row[i] == set.items[2]);
  return found == size;
}

// A thread for each candidate. The block stages as many transactions at a time as its shared memory holds.
template <bool waitForReaders>
__device__ void countInTiles(const short* transactions, Itemset* candidates, int candidateCount, int transactionCount,
                             int size) {
  extern __shared__ short tile[];
  const int tileRows = max(int(dynamicSharedBytes() / (rowLength * sizeof(short))), 1);

  // The whole block goes round together, so that threads with no candidate still stage and reach the barriers.
  const size_t threadsPerGrid = blocksPerGrid() * threadsPerBlock();
  for (size_t first = blockInGrid() * threadsPerBlock(); first < candidateCount; first += threadsPerGrid) {
    const int index = first + threadInBlock();
    const bool active = index < candidateCount;
    const Itemset candidate = active ? candidates[index] : Itemset{};
    int support = 0;

    for (int start = 0; start < transactionCount; start += tileRows) {
      const int rows = min(tileRows, transactionCount - start);
      const short* const source = transactions + size_t(start) * rowLength;
#pragma unroll 1
      for (int i = threadInBlock(); i < rows * rowLength; i += threadsPerBlock()) tile[i] = source[i];
      __syncthreads();  // the tile is complete

      if (active)
        for (int row = 0; row < rows; ++row) support += contains(tile + row * rowLength, candidate, size);
      if (waitForReaders) __syncthreads();  // nobody is still reading it
    }
    if (active) candidates[index].support = support;
  }
}

// WRONG: a fast warp stages the next tile over the one that a slow warp is reading.
__global__ void countSupportMissingBarrier(const short* transactions, Itemset* candidates, const int* candidateCount,
                                           int transactionCount, int size) {
  countInTiles<false>(transactions, candidates, *candidateCount, transactionCount, size);
}

__global__ void countSupport(const short* transactions, Itemset* candidates, const int* candidateCount,
                             int transactionCount, int size) {
  countInTiles<true>(transactions, candidates, *candidateCount, transactionCount, size);
}

// ---- Between levels ----

// Appends sets to a list while there is room, and counts them all.
struct Appender {
  Itemset* list;
  int capacity;
  int position;

  __device__ void operator()(const Itemset& set) {
    if (position < capacity) list[position] = set;
    ++position;
  }
};

// Builds a list in the order of its inputs, using block 0 alone. `produce(i, emit)` emits the sets for input i.
// Each thread takes a run of inputs and goes through it twice: to count its sets, then to write them in their place.
template <class Produce>
__device__ void buildList(int inputs, Itemset* list, int* listLength, int capacity, Produce produce) {
  __shared__ int emitted[1024];
  if (blockInGrid() != 0) return;
  const int thread = threadInBlock();
  const int run = (inputs + threadsPerBlock() - 1) / threadsPerBlock();
  const int begin = thread * run;
  const int end = min(begin + run, inputs);

  Appender counter = {list, 0, 0};
  for (int i = begin; i < end; ++i) produce(i, counter);
  emitted[thread] = counter.position;
  __syncthreads();

  Appender writer = {list, capacity, 0};
  for (int earlier = 0; earlier < thread; ++earlier) writer.position += emitted[earlier];
  for (int i = begin; i < end; ++i) produce(i, writer);
  if (thread == threadsPerBlock() - 1) *listLength = min(writer.position, capacity);
}

__global__ void keepFrequent(const Itemset* candidates, const int* candidateCount, Itemset* frequent,
                             int* frequentCount, int capacity, int threshold) {
  buildList(*candidateCount, frequent, frequentCount, capacity, [=](int i, Appender& emit) {
    if (candidates[i].support >= threshold) emit(candidates[i]);
  });
}

__global__ void joinItems(const Itemset* singles, const int* singleCount, Itemset* candidates, int* candidateCount,
                          int capacity) {
  const int count = *singleCount;
  buildList(count, candidates, candidateCount, capacity, [=](int i, Appender& emit) {
    for (int j = i + 1; j < count; ++j) emit({{singles[i].items[0], singles[j].items[0], noItem}, 0});
  });
}

__device__ bool hasPair(const Itemset* pairs, int count, int a, int b) {
  int low = 0;
  int high = count;
  while (low < high) {
    const int middle = (low + high) / 2;
    const int* const items = pairs[middle].items;
    if (items[0] == a && items[1] == b) return true;
    if (items[0] < a || (items[0] == a && items[1] < b))
      low = middle + 1;
    else
      high = middle;
  }
  return false;
}

// {a, b} and {a, c} give {a, b, c}, which can be frequent only if {b, c} is too.
__global__ void joinPairs(const Itemset* pairs, const int* pairCount, Itemset* candidates, int* candidateCount,
                          int capacity) {
  const int count = *pairCount;
  buildList(count, candidates, candidateCount, capacity, [=](int i, Appender& emit) {
    const int a = pairs[i].items[0];
    const int b = pairs[i].items[1];
    for (int j = i + 1; j < count && pairs[j].items[0] == a; ++j) {
      const int c = pairs[j].items[1];
      if (hasPair(pairs, count, b, c)) emit({{a, b, c}, 0});
    }
  });
}
