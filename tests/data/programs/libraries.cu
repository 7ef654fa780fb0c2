// cuBLAS against plain loops, and calls that the simulator lacks. The argument chooses a scenario.
#include <cublas_v2.h>
#include <cuda.h>
#include <curand.h>

#include <complex>
#include <cstdio>
#include <map>
#include <random>
#include <string>
#include <vector>

#define EXPECT(x) if (!(x)) { printf("FAIL on line %d\n", __LINE__); exit(1); }
#define OK(x) EXPECT((x) == 0)

using Complex = std::complex<double>;
cublasHandle_t handle;
std::mt19937 dice(1);
const float one = 1, zero = 0;
const cublasOperation_t N = CUBLAS_OP_N, T = CUBLAS_OP_T;

// Small whole numbers, so that every sum is exact.
template <class E>
struct Array {
  explicit Array(std::vector<E> values) : host(values) {
    OK(cudaMalloc(&device, host.size() * sizeof(E)));
    OK(cublasSetVector(host.size(), sizeof(E), host.data(), 1, device, 1));
  }
  explicit Array(int count) : Array(random(count)) {}
  ~Array() { cudaFree(device); }
  static std::vector<E> random(int count) {
    std::vector<E> values;
    while (count-- > 0) {
      values.push_back(E(int(dice() % 7) - 3));
      if constexpr (std::is_same_v<E, Complex>) values.back().imag(dice() % 3);
    }
    return values;
  }
  std::vector<E> read() {
    std::vector<E> values(host.size());
    OK(cublasGetVector(host.size(), sizeof(E), device, 1, values.data(), 1));
    return values;
  }
  std::vector<E> host;
  E* device;
};
using Floats = Array<float>;
using List = std::vector<float>;
#define Z(pointer) reinterpret_cast<cuDoubleComplex*>(pointer)

Complex at(const Array<Complex>& matrix, int start, int leading, cublasOperation_t operation, int row, int column) {
  if (operation == N) return matrix.host[start + column * leading + row];
  const Complex value = matrix.host[start + row * leading + column];
  return operation == T ? value : conj(value);
}

void randomProducts() {
  for (int round = 0; round < 200; ++round) {
    const int m = 1 + dice() % 5, n = 1 + dice() % 5, k = dice() % 5, count = 1 + dice() % 3, stride = 64;
    const auto opA = cublasOperation_t(dice() % 3), opB = cublasOperation_t(dice() % 3);
    const int lda = 5 + dice() % 3, ldb = 5 + dice() % 3, ldc = m + dice() % 3;
    Complex alpha(dice() % 3, dice() % 2), beta(dice() % 2, 0);
    Array<Complex> a(count * stride), b(count * stride), c(count * stride);
    std::vector<Complex> want = c.host;
    const int form = round % 4;
    for (int start = 0; start < (form < 2 ? 1 : count) * stride; start += stride)
      for (int row = 0; row < m; ++row)
        for (int column = 0; column < n; ++column) {
          Complex& out = want[start + column * ldc + row] *= beta;
          if (form == 0) out = alpha * at(a, 0, lda, opA, row, column) + beta * at(b, 0, ldb, opB, row, column);
          for (int i = 0; form != 0 && i < k; ++i) out += alpha * at(a, start, lda, opA, row, i) * at(b, start, ldb, opB, i, column);
        }
    std::vector<cuDoubleComplex*> starts;
    for (Complex* first : {a.device, b.device, c.device})
      for (int i = 0; i < count; ++i) starts.push_back(Z(first + i * stride));
    cuDoubleComplex** table;
    OK(cudaMalloc(&table, starts.size() * 8));
    OK(cudaMemcpy(table, starts.data(), starts.size() * 8, cudaMemcpyHostToDevice));
    if (form == 0) OK(cublasZgeam(handle, opA, opB, m, n, Z(&alpha), Z(a.device), lda, Z(&beta), Z(b.device), ldb, Z(c.device), ldc));
    if (form == 1) OK(cublasZgemm(handle, opA, opB, m, n, k, Z(&alpha), Z(a.device), lda, Z(b.device), ldb, Z(&beta), Z(c.device), ldc));
    if (form == 2) OK(cublasZgemmStridedBatched(handle, opA, opB, m, n, k, Z(&alpha), Z(a.device), lda, stride, Z(b.device), ldb, stride, Z(&beta), Z(c.device), ldc, stride, count));
    if (form == 3) OK(cublasZgemmBatched(handle, opA, opB, m, n, k, Z(&alpha), table, lda, table + count, ldb, Z(&beta), table + 2 * count, ldc, count));
    EXPECT(c.read() == want);
    OK(cudaFree(table));
  }
}

void vectors() {
  Floats x(List{3, -4, 0, 1}), y(List{1, 1, 1, 1});
  float result, two = 2;
  int place;
  OK(cublasSnrm2(handle, 2, x.device, 1, &result)); EXPECT(result == 5);
  OK(cublasSasum(handle, 4, x.device, 1, &result)); EXPECT(result == 8);
  OK(cublasSdot(handle, 2, x.device, 2, y.device, 1, &result)); EXPECT(result == 3);
  OK(cublasSdot(handle, 0, nullptr, 1, nullptr, 1, &result)); EXPECT(result == 0);
  OK(cublasIsamax(handle, 4, x.device, 1, &place)); EXPECT(place == 2);
  OK(cublasIsamin(handle, 4, x.device, 1, &place)); EXPECT(place == 3);
  OK(cublasSaxpy(handle, 4, &two, x.device, -1, y.device, 1)); EXPECT((y.read() == List{3, 1, -7, 7}));
  OK(cublasSscal(handle, 2, &two, y.device, 2)); EXPECT((y.read() == List{6, 1, -14, 7}));
  OK(cublasSswap(handle, 1, x.device, 1, y.device, 1)); EXPECT(x.read()[0] == 6);
  OK(cublasScopy(handle, 4, x.device, 0, y.device, 1)); EXPECT((y.read() == List{6, 6, 6, 6}));
  Array<Complex> z(std::vector<Complex>{{3, 4}});
  Complex product;
  double norm;
  OK(cublasZdotc(handle, 1, Z(z.device), 1, Z(z.device), 1, Z(&product))); EXPECT(product == 25.0);
  OK(cublasZdotu(handle, 1, Z(z.device), 1, Z(z.device), 1, Z(&product))); EXPECT(product == Complex(-7, 24));
  OK(cublasDznrm2(handle, 1, Z(z.device), 1, &norm)); EXPECT(norm == 5);
}

void matrices() {
  Floats a(List{1, 2, 0, 1}), x(List{1, 10}), y(2), c(List{0, 0, 9, 0});
  const auto lower = CUBLAS_FILL_MODE_LOWER;
  OK(cublasSgemv(handle, T, 2, 2, &one, a.device, 2, x.device, 1, &zero, y.device, 1)); EXPECT((y.read() == List{21, 10}));
  OK(cublasStrsv(handle, lower, T, CUBLAS_DIAG_NON_UNIT, 2, a.device, 2, y.device, 1)); EXPECT(y.read() == x.host);
  OK(cublasSsyrk(handle, lower, N, 2, 2, &one, a.device, 2, &zero, c.device, 2)); EXPECT((c.read() == List{1, 2, 9, 5}));
  OK(cublasStrsm(handle, CUBLAS_SIDE_LEFT, lower, N, CUBLAS_DIAG_UNIT, 2, 2, &one, a.device, 2, c.device, 2));
  EXPECT((c.read() == List{1, 0, 9, -13}));
  OK(cublasSger(handle, 2, 2, &one, x.device, 1, x.device, 1, c.device, 2)); EXPECT((c.read() == List{2, 10, 19, 87}));
  List row(4, -1);
  OK(cublasGetMatrix(1, 2, sizeof(float), c.device, 2, row.data(), 3)); EXPECT((row == List{2, -1, -1, 19}));

  Array<__half> h(std::vector<__half>{1.f, 2.f, 3.f, 4.f}), product(std::vector<__half>(4, 0.f));
  const __half halfOne = 1.f;
  OK(cublasGemmEx(handle, N, N, 2, 2, 2, &one, h.device, CUDA_R_16F, 2, h.device, CUDA_R_16F, 2, &zero, c.device, CUDA_R_32F, 2, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
  EXPECT((c.read() == List{7, 10, 15, 22}));
  OK(cublasHgemm(handle, N, N, 2, 2, 2, &halfOne, h.device, 2, h.device, 2, &halfOne, product.device, 2));
  EXPECT(float(product.read()[3]) == 22);
}

__global__ void triple(float* x) { x[threadIdx.x] *= 3; }

// With its scalars on the device, and in a graph with a kernel.
void inStream() {
  Floats x(List{1, 2}), square(1);
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t ready;
  OK(cudaStreamCreate(&stream));
  OK(cublasSetStream(handle, stream));
  OK(cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE));
  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  triple<<<1, 2, 0, stream>>>(x.device);
  OK(cublasSasum(handle, 1, x.device, 1, square.device));
  OK(cublasSscal(handle, 2, square.device, x.device, 1));
  OK(cudaStreamEndCapture(stream, &graph));
  OK(cudaGraphInstantiate(&ready, graph));
  OK(cudaGraphLaunch(ready, stream));
  OK(cudaGraphLaunch(ready, stream));
  EXPECT((x.read() == List{729, 1458}));
}

void mistake(const std::string& which) {
  Floats a(12), b(12), c(9);
  float* fresh;
  cudaStream_t stream;
  OK(cudaMalloc(&fresh, 36));
  OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  if (which == "leading") cublasSgemm(handle, N, N, 4, 2, 3, &one, a.device, 3, b.device, 3, &zero, c.device, 4);
  if (which == "overrun") cublasSgemm(handle, N, N, 4, 4, 3, &one, a.device, 4, b.device, 3, &zero, c.device, 4);
  if (which == "host-vector") cublasSaxpy(handle, 9, &one, a.host.data(), 1, c.device, 1);
  if (which == "device-result") cublasSdot(handle, 9, a.device, 1, b.device, 1, c.device);
  if (which == "unwritten") cublasSgemm(handle, N, N, 3, 3, 4, &one, a.device, 3, b.device, 4, &one, fresh, 3);
  if (which == "overwritten") cublasSgemm(handle, N, N, 3, 3, 4, &one, a.device, 3, b.device, 4, &zero, fresh, 3);
  if (which == "no-handle") cublasSscal(nullptr, 9, &one, c.device, 1);
  if (which == "race") triple<<<1, 9, 0, stream>>>(c.device), cublasSscal(handle, 9, &zero, c.device, 1);
  if (which == "cublasSrotg") cublasSrotg(handle, fresh, fresh, fresh, fresh);
  if (which == "cuModuleLoad") cuModuleLoad(nullptr, "none.cubin");
  if (which == "cuMemAlloc") cuMemAlloc(nullptr, 4);
  if (which == "curandCreateGenerator") curandCreateGenerator(nullptr, CURAND_RNG_PSEUDO_DEFAULT);
  if (which == "cudaIpcCloseMemHandle") cudaIpcCloseMemHandle(fresh);
  cudaDeviceSynchronize();
  cudaFree(fresh);
}

int main(int, char** arguments) {
  OK(cublasCreate(&handle));
  const std::map<std::string, void (*)()> scenarios{
      {"products", randomProducts}, {"vectors", vectors}, {"matrices", matrices}, {"stream", inStream}};
  scenarios.count(arguments[1]) != 0 ? scenarios.at(arguments[1])() : mistake(arguments[1]);
  cublasDestroy(handle);
  puts("PASS");
}
