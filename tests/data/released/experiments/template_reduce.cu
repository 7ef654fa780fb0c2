#include <cooperative_groups.h>
#include <cstdint>
#include <cstdio>
#include <numeric>
#include <vector>

namespace cg = cooperative_groups;

namespace algo {
namespace detail {
template <class T> struct SharedMemory {
  __device__ inline operator T *() {
    extern __shared__ int raw[];
    return (T *)raw;
  }
};
__host__ __device__ constexpr bool isPow2(unsigned x) { return (x & (x - 1)) == 0; }
}  // namespace detail

template <typename T, unsigned int BLOCK>
__global__ void reduce(const T *__restrict__ in, T *__restrict__ out, std::uint32_t n) {
  static_assert(detail::isPow2(BLOCK), "use a power of two");
  cg::thread_block cta = cg::this_thread_block();
  T *s = detail::SharedMemory<T>();
  const uint32_t tid = threadIdx.x, i = blockIdx.x * BLOCK + tid;
  s[tid] = i < n ? in[i] : T(0);
  cg::sync(cta);
#pragma unroll
  for (unsigned step = BLOCK / 2; step > 0; step >>= 1) {
    if (tid < step) s[tid] += s[tid + step];
    cg::sync(cta);
  }
  if (tid == 0) out[blockIdx.x] = s[0];
}

template <typename T> T sum(const std::vector<T> &values) {
  constexpr unsigned kThreads = 128;
  const int n = values.size();
  const int blocks = (n + kThreads - 1) / kThreads;
  T *in = nullptr, *out = nullptr;
  cudaMalloc(&in, n * sizeof(T));
  cudaMalloc(&out, blocks * sizeof(T));
  cudaMemcpy(in, values.data(), n * sizeof(T), cudaMemcpyHostToDevice);
  reduce<T, kThreads><<<blocks, kThreads, kThreads * sizeof(T)>>>(in, out, n);
  std::vector<T> partial(blocks);
  cudaMemcpy(partial.data(), out, blocks * sizeof(T), cudaMemcpyDeviceToHost);
  return std::accumulate(partial.begin(), partial.end(), T(0));
}
template double sum<double>(const std::vector<double> &);
}  // namespace algo

int main() {
  std::vector<float> values(5000, 0.5f);
  std::printf("%f\n", algo::sum<float>(values));
}
