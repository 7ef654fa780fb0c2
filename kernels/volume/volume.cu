// Smooths a volume: each voxel becomes (2 * itself + its six face neighbours) / 8. x varies fastest in memory.

// At a face of the volume, the voxel stands in for its missing neighbour.
__device__ float smoothed(const float* voxel, int x, int y, int z, int width, int height, int depth) {
  const int slice = width * height;
  float sum = 2 * voxel[0];
  sum += voxel[x > 0 ? -1 : 0] + voxel[x < width - 1 ? 1 : 0];
  sum += voxel[y > 0 ? -width : 0] + voxel[y < height - 1 ? width : 0];
  sum += voxel[z > 0 ? -slice : 0] + voxel[z < depth - 1 ? slice : 0];
  return sum / 8;
}

// The launch's x, y and z are the volume's. The loops cover whatever the grid does not, so a grid with z = 1 makes each
// thread walk through the slices.
__global__ void smooth(const float* in, float* out, int width, int height, int depth) {
  for (unsigned z = blockIdx.z * blockDim.z + threadIdx.z; z < depth; z += gridDim.z * blockDim.z) {
    for (unsigned y = blockIdx.y * blockDim.y + threadIdx.y; y < height; y += gridDim.y * blockDim.y) {
      const size_t row = (size_t(z) * height + y) * width;  // an int would overflow at 2^31 voxels
      for (size_t x = size_t(blockIdx.x) * blockDim.x + threadIdx.x; x < width; x += size_t(gridDim.x) * blockDim.x)
        out[row + x] = smoothed(in + row + x, x, y, z, width, height, depth);
    }
  }
}

// Treats the volume as one long array. That is correct, but a thread for each voxel takes a very long grid.
__global__ void smoothFlat(const float* in, float* out, int width, int height, int depth) {
  const unsigned threadInBlock = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
  const unsigned threadsPerBlock = blockDim.x * blockDim.y * blockDim.z;
  const size_t blockInGrid = blockIdx.x + gridDim.x * size_t(blockIdx.y + gridDim.y * blockIdx.z);
  const size_t threadsPerGrid = size_t(gridDim.x) * gridDim.y * gridDim.z * threadsPerBlock;

  const size_t voxels = size_t(width) * height * depth;
  for (size_t i = blockInGrid * threadsPerBlock + threadInBlock; i < voxels; i += threadsPerGrid) {
    const unsigned row = i / width;
    out[i] = smoothed(in + i, i - size_t(row) * width, row % height, row / height, width, height, depth);
  }
}
