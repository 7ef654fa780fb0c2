#include <cstring>

#include "core/program/runtime/libraries/blas/blas_call.h"
#include "core/program/runtime/libraries/blas/cblas.h"

namespace launchlab::runtime {
namespace {

/// C = alpha op(A) op(B) + beta C
struct Gemm {
  cublasOperation_t transa, transb;
  int m, n, k;
  const void* alpha;
  MatrixArgument a, b;
  const void* beta;
  MatrixArgument c;
  cudaDataType scalarType;
};

struct Batch {
  int count = 1;
  /// In elements, for A, B and C. With none, each argument is a table of pointers in device memory.
  std::optional<std::array<long long, 3>> strides = std::array<long long, 3>{};
};

Operand pointerTable(const Operand& first, int count) {
  // Only the size of an entry matters.
  return {first.name, first.address, CUDA_R_64F, 1, static_cast<uint64_t>(count), 1, Role::Reads, true};
}

/// One problem's A, B or C.
Operand memberOf(OperandAccess* access, Operand first, const Batch& batch, size_t which, int index) {
  if (batch.strides)
    first.address += static_cast<uint64_t>(batch.strides->at(which)) * index * bytesOf(first.type);
  else
    std::memcpy(&first.address, access->bytes(pointerTable(first, batch.count)) + (index * sizeof(void*)),
                sizeof(void*));
  return first;
}

void blasGemm(BlasCall& blas, const Gemm& given, const Batch& batch = {}) {
  const int transa = blas.option("transa", given.transa, cblas::noTranspose, 3);
  const int transb = blas.option("transb", given.transb, cblas::noTranspose, 3);
  blas.requireSizes({{"m", given.m}, {"n", given.n}, {"k", given.k}, {"batchCount", batch.count}});
  const std::array matrices{blas.matrix("A", given.a, given.m, given.k, Role::Reads, given.transa),
                            blas.matrix("B", given.b, given.k, given.n, Role::Reads, given.transb),
                            blas.matrix("C", given.c, given.m, given.n, Role::Updates)};
  if (given.m == 0 || given.n == 0 || batch.count == 0) return;
  const Scalar alpha = blas.scalar("alpha", given.alpha, given.scalarType);
  const Scalar beta = blas.scalar("beta", given.beta, given.scalarType);

  std::vector<Operand> operands;
  for (size_t which = alpha.value == 0.0 ? 2 : 0; which < 3; ++which) {
    if (!batch.strides) operands.push_back(pointerTable(matrices.at(which), batch.count));
    for (int index = 0; batch.strides && index < batch.count; ++index)
      operands.push_back(memberOf(nullptr, matrices.at(which), batch, which, index));
  }
  const double multiplyAdds = 1.0 * given.m * given.n * given.k * batch.count;
  blas.submit(operands, {multiplyAdds, given.a.type}, [=](OperandAccess& access) {
    withWorkingType(given.c.type, [&]<class T>(T zero) {
      const T times = narrowed<T>(access.valueOf(alpha)), kept = narrowed<T>(access.valueOf(beta));
      const int k = times == zero ? 0 : given.k;
      for (int index = 0; index < batch.count; ++index) {
        const auto member = [&](size_t which) { return memberOf(&access, matrices.at(which), batch, which, index); };
        auto a = access.elements<T>(k != 0 ? member(0) : Operand{.rows = 0});
        auto b = access.elements<T>(k != 0 ? member(1) : Operand{.rows = 0});
        auto c = access.elements<T>(member(2).in(kept == zero ? Role::Writes : Role::Updates));
        cblas::call<T>("gemm", cblas::columnMajor, transa, transb, given.m, given.n, k, times, a.data(),
                       given.a.leading, b.data(), given.b.leading, kept, c.data(), given.c.leading);
      }
    });
  });
}

/// The type of alpha and beta, for the mixes that cuBLAS has.
cudaDataType gemmScalarType(BlasCall& blas, cudaDataType a, cudaDataType b, cudaDataType c,
                            cublasComputeType_t compute) {
  if (bytesOf(a) == 0 || bytesOf(c) == 0) blas.call.unsupported("matrices of this type");
  const bool isHalf = a == CUDA_R_16F || a == CUDA_R_16BF;
  bool exists = a == c;
  cudaDataType scalar = c;
  switch (compute) {
    case CUBLAS_COMPUTE_16F:
    case CUBLAS_COMPUTE_16F_PEDANTIC: exists &= a == CUDA_R_16F; break;
    case CUBLAS_COMPUTE_32I:
    case CUBLAS_COMPUTE_32I_PEDANTIC: exists = a == CUDA_R_8I && c == CUDA_R_32I; break;
    case CUBLAS_COMPUTE_64F:
    case CUBLAS_COMPUTE_64F_PEDANTIC: exists &= realTypeOf(a) == CUDA_R_64F; break;
    case CUBLAS_COMPUTE_32F:
    case CUBLAS_COMPUTE_32F_PEDANTIC:
    case CUBLAS_COMPUTE_32F_FAST_16F:
    case CUBLAS_COMPUTE_32F_FAST_16BF:
    case CUBLAS_COMPUTE_32F_FAST_TF32:
      exists = (exists && (isHalf || realTypeOf(a) == CUDA_R_32F)) || ((isHalf || a == CUDA_R_8I) && c == CUDA_R_32F);
      scalar = c == CUDA_C_32F ? c : CUDA_R_32F;
      break;
    default: blas.call.unsupported("this compute type");
  }
  if (a != b || !exists)
    blas.refuse("it has no form for this mix of types", "Give A and B one type, and a compute type that suits C",
                cudaErrorNotSupported);
  return scalar;
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name,readability-identifier-naming)
#define LAUNCHLAB_GEMM_SHAPE \
  cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, int m, int n, int k
#define LAUNCHLAB_GEMM(aType, bType, cType, scalarType)                                                        \
  Gemm {                                                                                                       \
    transa, transb, m, n, k, alpha, {static_cast<const void*>(a), aType, lda},                                 \
        {static_cast<const void*>(b), bType, ldb}, beta, {static_cast<const void*>(c), cType, ldc}, scalarType \
  }
#define LAUNCHLAB_MIXED_GEMM(compute) \
  LAUNCHLAB_GEMM(aType, bType, cType, gemmScalarType(blas, aType, bType, cType, compute))

#define LAUNCHLAB_BLAS_PRODUCTS(L, T, type)                                                                           \
  LAUNCHLAB_BLAS(                                                                                                     \
      cublas##L##gemm,                                                                                                \
      (LAUNCHLAB_GEMM_SHAPE, const T* alpha, const T* a, int lda, const T* b, int ldb, const T* beta, T* c, int ldc), \
      blasGemm(blas, LAUNCHLAB_GEMM(type, type, type, type)))                                                         \
  LAUNCHLAB_BLAS(cublas##L##gemmBatched,                                                                              \
                 (LAUNCHLAB_GEMM_SHAPE, const T* alpha, const T* const* a, int lda, const T* const* b, int ldb,       \
                  const T* beta, T* const* c, int ldc, int count),                                                    \
                 blasGemm(blas, LAUNCHLAB_GEMM(type, type, type, type), {count, std::nullopt}))                       \
  LAUNCHLAB_BLAS(                                                                                                     \
      cublas##L##gemmStridedBatched,                                                                                  \
      (LAUNCHLAB_GEMM_SHAPE, const T* alpha, const T* a, int lda, long long strideA, const T* b, int ldb,             \
       long long strideB, const T* beta, T* c, int ldc, long long strideC, int count),                                \
      blasGemm(blas, LAUNCHLAB_GEMM(type, type, type, type), {count, std::array{strideA, strideB, strideC}}))

LAUNCHLAB_BLAS_PRODUCTS(H, __half, CUDA_R_16F)
LAUNCHLAB_BLAS_PRODUCTS(S, float, CUDA_R_32F)
LAUNCHLAB_BLAS_PRODUCTS(D, double, CUDA_R_64F)
LAUNCHLAB_BLAS_PRODUCTS(C, cuComplex, CUDA_C_32F)
LAUNCHLAB_BLAS_PRODUCTS(Z, cuDoubleComplex, CUDA_C_64F)

LAUNCHLAB_BLAS(cublasSgemmEx,
               (LAUNCHLAB_GEMM_SHAPE, const float* alpha, const void* a, cudaDataType aType, int lda, const void* b,
                cudaDataType bType, int ldb, const float* beta, void* c, cudaDataType cType, int ldc),
               blasGemm(blas, LAUNCHLAB_MIXED_GEMM(CUBLAS_COMPUTE_32F)))
LAUNCHLAB_BLAS(cublasGemmEx,
               (LAUNCHLAB_GEMM_SHAPE, const void* alpha, const void* a, cudaDataType aType, int lda, const void* b,
                cudaDataType bType, int ldb, const void* beta, void* c, cudaDataType cType, int ldc,
                cublasComputeType_t compute, cublasGemmAlgo_t /*algorithm*/),
               blasGemm(blas, LAUNCHLAB_MIXED_GEMM(compute)))
LAUNCHLAB_BLAS(cublasGemmBatchedEx,
               (LAUNCHLAB_GEMM_SHAPE, const void* alpha, const void* const* a, cudaDataType aType, int lda,
                const void* const* b, cudaDataType bType, int ldb, const void* beta, void* const* c, cudaDataType cType,
                int ldc, int count, cublasComputeType_t compute, cublasGemmAlgo_t /*algorithm*/),
               blasGemm(blas, LAUNCHLAB_MIXED_GEMM(compute), {count, std::nullopt}))
LAUNCHLAB_BLAS(cublasGemmStridedBatchedEx,
               (LAUNCHLAB_GEMM_SHAPE, const void* alpha, const void* a, cudaDataType aType, int lda, long long strideA,
                const void* b, cudaDataType bType, int ldb, long long strideB, const void* beta, void* c,
                cudaDataType cType, int ldc, long long strideC, int count, cublasComputeType_t compute,
                cublasGemmAlgo_t /*algorithm*/),
               blasGemm(blas, LAUNCHLAB_MIXED_GEMM(compute), {count, std::array{strideA, strideB, strideC}}))
// NOLINTEND(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name,readability-identifier-naming)

}  // namespace launchlab::runtime
