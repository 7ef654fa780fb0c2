#include <ATen/core/Tensor.h>
#include <ATen/ops/empty_like.h>
#include <torch/library.h>

template <class Number>
__global__ void swish_kernel(const Number* in, Number* out, int64_t n) {
  const int64_t i = int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) out[i] = in[i] / (1 + exp(-in[i]));
}

at::Tensor swish(const at::Tensor& in) {
  at::Tensor out = at::empty_like(in);
  const int threads = 64;
  const int64_t n = in.numel();
  swish_kernel<float><<<(n + threads - 1) / threads, threads>>>(in.data_ptr<float>(), out.data_ptr<float>(), n);
  return out;
}

TORCH_LIBRARY(lessons, library) { library.def("swish", swish); }
