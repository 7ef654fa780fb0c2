#include <mma.h>

using namespace nvcuda::wmma;

__global__ void dense_layer(float* out, const half* in, const half* weights, int width) {
  const int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32 * 16;
  fragment<matrix_a, 16, 16, 16, half, row_major> inputs;
  fragment<matrix_b, 16, 16, 16, half, col_major> part;
  fragment<accumulator, 16, 16, 16, float> sums[4];
  for (auto& sum : sums) fill_fragment(sum, 0);
  for (int k = 0; k < width; k += 16) {
    load_matrix_sync(inputs, in + row * width + k, width);
    for (int j = 0; j < 4; ++j) {
      load_matrix_sync(part, weights + j * 16 * width + k, width);
      mma_sync(sums[j], inputs, part, sums[j]);
    }
  }
  for (int j = 0; j < 4; ++j) store_matrix_sync(out + row * 64 + j * 16, sums[j], 64, mem_row_major);
}
