// Scores shapelets: fragments of one heartbeat whose distance to other beats tells their classes apart.
//
// A block takes a candidate series, and each thread the window at one offset in it. For every other series the thread
// finds the closest window, and at the end an F statistic says how well those distances separate the groups.
// The three kernels at the bottom share this work, and differ only in their mistakes.
// `#pragma unroll` holds back the compiler, whose unrolling of short loops would only cost registers.

constexpr int classes = 5;
constexpr int subclasses = 14;

// Linear ids make the kernels right for any shape of block and grid.
__device__ int threadInBlock() { return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z); }
__device__ int threadsPerBlock() { return blockDim.x * blockDim.y * blockDim.z; }
__device__ size_t blockInGrid() { return blockIdx.x + gridDim.x * size_t(blockIdx.y + gridDim.y * blockIdx.z); }
__device__ size_t blocksPerGrid() { return size_t(gridDim.x) * gridDim.y * gridDim.z; }

__device__ int classOf(int subclass) { return (subclass >= 5) + (subclass >= 9) + (subclass >= 11) + (subclass >= 12); }

extern __shared__ double dynamicShared[];

// The first 40 bytes per sample of dynamic shared memory.
struct Workspace {
  __device__ explicit Workspace(int samples)
      : means(dynamicShared),
        scales(means + samples),
        diagonals(scales + samples),
        candidate(reinterpret_cast<float*>(diagonals + 2 * samples)),
        other(candidate + samples),
        end(other + samples) {}

  double* means;  // of the other series' windows
  double* scales;
  double* diagonals;
  float* candidate;
  float* other;
  void* end;
};

struct Moments {
  double mean;
  double scale;  // 1 / standard deviation
};

__device__ Moments momentsOf(const float* values, int window) {
  double sum = 0;
  double squares = 0;
#pragma unroll 4
  for (int t = 0; t < window; ++t) {
    const double value = values[t];
    sum += value;
    squares += value * value;
  }
  const double mean = sum / window;
  const double variance = squares / window - mean * mean;
  return {mean, variance > 0 ? rsqrt(variance) : 1};
}

// Stages a series in shared memory. The first barrier lets every thread finish with the one that it replaces.
__device__ void stage(float* to, const float* from, int samples) {
  __syncthreads();
#pragma unroll 1
  for (int t = threadInBlock(); t < samples; t += threadsPerBlock()) to[t] = from[t];
  __syncthreads();
}

// Thread i < active gets the best correlation of the window at shapelets[i] with any window j of the other series.
//
// Pair (i + 1, j + 1) shares all but one product with pair (i, j). So only the first pair on each diagonal needs a
// whole dot product; after that each thread adds one product, drops one, and leaves the sum for its neighbour.
__device__ double bestCorrelation(const Workspace& work, const float* shapelets, int active, Moments own, int window,
                                  int offsets) {
#pragma unroll 1
  for (int j = threadInBlock(); j < offsets; j += threadsPerBlock()) {
    const Moments moments = momentsOf(work.other + j, window);
    work.means[j] = moments.mean;
    work.scales[j] = moments.scale;
  }
  for (int diagonal = threadInBlock(); diagonal < offsets + active - 1; diagonal += threadsPerBlock()) {
    const int lag = diagonal - (active - 1);  // j - i
    const float* const x = shapelets + max(-lag, 0);
    const float* const y = work.other + max(lag, 0);
    double overlap = 0;
#pragma unroll 4
    for (int t = 0; t < window - 1; ++t) overlap += double(x[t]) * y[t];
    work.diagonals[diagonal] = overlap;
  }

  const int i = threadInBlock();
  const double firstValue = i < active ? shapelets[i] : 0;
  const double lastValue = i < active ? shapelets[i + window - 1] : 0;
  double best = -1e300;
#pragma unroll 1
  for (int j = 0; j < offsets; ++j) {
    __syncthreads();  // idle threads must arrive too
    if (i < active) {
      double& overlap = work.diagonals[j - i + active - 1];
      const double dot = overlap + lastValue * work.other[j + window - 1];
      overlap = dot - firstValue * work.other[j];
      best = fmax(best, (dot - window * own.mean * work.means[j]) * work.scales[j]);
    }
  }
  return best * own.scale / window;
}

struct Group {
  double sum;  // of its members' distances
  int size;
};

// One-way analysis of variance. Empty groups do not count.
__device__ double fStatistic(const Group* groups, int groupCount, double squares, int members) {
  double sum = 0;
  double explained = 0;
  int used = 0;
#pragma unroll 1
  for (int g = 0; g < groupCount; ++g) {
    if (groups[g].size == 0) continue;
    sum += groups[g].sum;
    explained += groups[g].sum * groups[g].sum / groups[g].size;
    ++used;
  }
  const double between = explained - sum * sum / members;
  const double within = squares - explained;
  return (between / (used - 1)) / (within / (members - used));
}

// Scores the windows of the first `candidates` series against the first `compared`. Results have a row of `samples`
// for each candidate, and are addressed with an Index.
template <class Index>
__device__ void scoreCandidates(const float* series, const unsigned short* labels, double* classF, double* subclassF,
                                int candidates, int compared, int samples, int window) {
  const Workspace work(samples);
  const int offsets = samples - window + 1;

  for (size_t candidate = blockInGrid(); candidate < candidates; candidate += blocksPerGrid()) {
    stage(work.candidate, series + candidate * samples, samples);

    // A block with fewer threads than offsets needs several passes over the data.
    for (int firstOffset = 0; firstOffset < offsets; firstOffset += threadsPerBlock()) {
      const int active = min(threadsPerBlock(), offsets - firstOffset);
      const int offset = firstOffset + threadInBlock();
      const Moments own = offset < offsets ? momentsOf(work.candidate + offset, window) : Moments{};
      Group byClass[classes] = {};
      Group bySubclass[subclasses] = {};
      double squares = 0;

      for (int other = 0; other < compared; ++other) {
        stage(work.other, series + size_t(other) * samples, samples);
        const double r = bestCorrelation(work, work.candidate + firstOffset, active, own, window, offsets);
        if (offset >= offsets) continue;
        const double distance = other == candidate || r > 1 ? 0 : sqrt(2 * (1 - r));
        const int subclass = labels[other];
        byClass[classOf(subclass)].sum += distance;
        byClass[classOf(subclass)].size += 1;
        bySubclass[subclass].sum += distance;
        bySubclass[subclass].size += 1;
        squares += distance * distance;
      }

      if (offset < offsets) {
        const Index result = candidate * samples + offset;
        classF[result] = fStatistic(byClass, classes, squares, compared);
        subclassF[result] = fStatistic(bySubclass, subclasses, squares, compared);
      }
    }
  }
}

// As reported: every block copies all the labels, so its shared memory grows with the data set.
__global__ void scoreWithStagedLabels(const float* series, const unsigned short* labels, double* classF,
                                      double* subclassF, int candidates, int compared, int samples, int window,
                                      int seriesCount) {
  auto* const staged = static_cast<unsigned short*>(Workspace(samples).end);
  for (int s = threadInBlock(); s < seriesCount; s += threadsPerBlock()) staged[s] = labels[s];
  __syncthreads();
  scoreCandidates<unsigned>(series, staged, classF, subclassF, candidates, compared, samples, window);
}

// WRONG: a 16-bit index wraps at 65,536, which row 328 of the results is beyond.
__global__ void scoreWithShortIndex(const float* series, const unsigned short* labels, double* classF,
                                    double* subclassF, int candidates, int compared, int samples, int window) {
  scoreCandidates<unsigned short>(series, labels, classF, subclassF, candidates, compared, samples, window);
}

// Fixed: a warp reads each label once, all lanes together, so global memory serves as well.
__global__ void score(const float* series, const unsigned short* labels, double* classF, double* subclassF,
                      int candidates, int compared, int samples, int window) {
  scoreCandidates<unsigned>(series, labels, classF, subclassF, candidates, compared, samples, window);
}
