__global__ void sobel(float* out, const float* in, int n) {
  extern __shared__ float tile[];
  const int pitch = blockDim.x + 2;
  const int left = blockIdx.x * blockDim.x;
  const int top = blockIdx.y * blockDim.y;
  for (int y = threadIdx.y; y < blockDim.y + 2; y += blockDim.y)
    for (int x = threadIdx.x; x < pitch; x += blockDim.x)
      tile[y * pitch + x] = in[min(max(top + y - 1, 0), n - 1) * n + min(max(left + x - 1, 0), n - 1)];
  __syncthreads();
  const float* const at = tile + (threadIdx.y + 1) * pitch + threadIdx.x + 1;
  const float across = at[1 - pitch] + 2 * at[1] + at[1 + pitch] - at[-1 - pitch] - 2 * at[-1] - at[pitch - 1];
  const float down = at[pitch - 1] + 2 * at[pitch] + at[pitch + 1] - at[-1 - pitch] - 2 * at[-pitch] - at[1 - pitch];
  out[(top + threadIdx.y) * n + left + threadIdx.x] = fabsf(across) + fabsf(down);
}
