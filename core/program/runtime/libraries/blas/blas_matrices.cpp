#include <fmt/core.h>

#include "core/program/runtime/libraries/blas/blas_call.h"
#include "core/program/runtime/libraries/blas/cblas.h"

namespace launchlab::runtime {
namespace {

Operand steppedVector(BlasCall& blas, const char* name, const VectorArgument& given, int n, Role role) {
  if (given.increment == 0)
    blas.refuse(fmt::format("inc{} is 0", name), "Give an increment of 1 for elements that lie together");
  return vectorOperand(name, given.pointer, given.type, n, given.increment, role);
}

int fillOption(BlasCall& blas, cublasFillMode_t uplo) {
  return blas.option("uplo", uplo, 0, 2) == CUBLAS_FILL_MODE_UPPER ? cblas::upper : cblas::lower;
}

void blasGemv(BlasCall& blas, cublasOperation_t operation, int m, int n, const Scalar& alpha, MatrixArgument as,
              VectorArgument xs, const Scalar& beta, VectorArgument ys) {
  const int trans = blas.option("trans", operation, cblas::noTranspose, 3);
  blas.requireSizes({{"m", m}, {"n", n}});
  const Operand a = blas.matrix("A", as, m, n, Role::Reads);
  const Operand x = steppedVector(blas, "x", xs, operation == CUBLAS_OP_N ? n : m, Role::Reads);
  const Operand y = steppedVector(blas, "y", ys, operation == CUBLAS_OP_N ? m : n, Role::Updates);
  if (m == 0 || n == 0) return;
  blas.submit({a, x, y}, {1.0 * m * n, a.type}, [=](OperandAccess& access) {
    withWorkingType(a.type, [&]<class T>(T zero) {
      const T kept = narrowed<T>(access.valueOf(beta));
      const char* matrix = access.bytes(a);
      const char* vector = access.bytes(x);
      cblas::call<T>("gemv", cblas::columnMajor, trans, m, n, narrowed<T>(access.valueOf(alpha)), matrix, as.leading,
                     vector, xs.increment, kept, access.bytes(kept == zero ? y.in(Role::Writes) : y), ys.increment);
    });
  });
}

/// "ger", "geru" or "gerc"
void blasGer(BlasCall& blas, const char* routine, int m, int n, const Scalar& alpha, VectorArgument xs,
             VectorArgument ys, MatrixArgument as) {
  blas.requireSizes({{"m", m}, {"n", n}});
  const Operand x = steppedVector(blas, "x", xs, m, Role::Reads), y = steppedVector(blas, "y", ys, n, Role::Reads);
  const Operand a = blas.matrix("A", as, m, n, Role::Updates);
  if (m == 0 || n == 0) return;
  blas.submit({x, y, a}, {1.0 * m * n, a.type}, [=](OperandAccess& access) {
    withWorkingType(a.type, [&]<class T>(T) {
      const char* column = access.bytes(x);
      const char* row = access.bytes(y);
      cblas::call<T>(routine, cblas::columnMajor, m, n, narrowed<T>(access.valueOf(alpha)), column, xs.increment, row,
                     ys.increment, access.bytes(a), as.leading);
    });
  });
}

/// One term of geam's sum.
struct Addend {
  cublasOperation_t operation;
  Scalar factor;
  Operand matrix;
};

Addend addendOf(BlasCall& blas, const char* name, cublasOperation_t operation, const Scalar& factor,
                MatrixArgument given, const Operand& sum) {
  blas.option("an operation", operation, 0, 3);
  const Operand matrix =
      blas.matrix(name, given, static_cast<int>(sum.rows), static_cast<int>(sum.columns), Role::Reads, operation);
  if (matrix.address == sum.address && factor.value != 0.0 &&
      (operation != CUBLAS_OP_N || matrix.leading != sum.leading))
    blas.refuse(fmt::format("C is also {}, which is then transposed or laid out differently", name),
                "Write the result to another buffer");
  return {operation, factor, matrix};
}

template <class T>
T termOf(const Addend& addend, T factor, const T* elements, uint64_t row, uint64_t column) {
  if (elements == nullptr) return {};
  if (addend.operation != CUBLAS_OP_N) std::swap(row, column);
  T element = elements[(column * addend.matrix.leading) + row];
  if constexpr (cblas::isComplex<T>)
    if (addend.operation == CUBLAS_OP_C) element = std::conj(element);
  return factor * element;
}

/// CBLAS has no such routine.
void blasGeam(BlasCall& blas, std::array<cublasOperation_t, 2> operations, int m, int n, const Scalar& alpha,
              MatrixArgument as, const Scalar& beta, MatrixArgument bs, MatrixArgument cs) {
  blas.requireSizes({{"m", m}, {"n", n}});
  const Operand c = blas.matrix("C", cs, m, n, Role::Writes);
  const Addend a = addendOf(blas, "A", operations[0], alpha, as, c),
               b = addendOf(blas, "B", operations[1], beta, bs, c);
  if (m == 0 || n == 0) return;
  std::vector<Operand> operands{c};
  for (const Addend* addend : {&a, &b})
    if (addend->factor.value != 0.0) operands.push_back(addend->matrix);
  blas.submit(operands, {2.0 * m * n, c.type}, [=](OperandAccess& access) {
    withWorkingType(c.type, [&]<class T>(T zero) {
      const T aTimes = narrowed<T>(access.valueOf(alpha)), bTimes = narrowed<T>(access.valueOf(beta));
      const T* first = aTimes == zero ? nullptr : reinterpret_cast<T*>(access.bytes(a.matrix));
      const T* second = bTimes == zero ? nullptr : reinterpret_cast<T*>(access.bytes(b.matrix));
      T* sum = reinterpret_cast<T*>(access.bytes(c));
      for (uint64_t column = 0; column < c.columns; ++column)
        for (uint64_t row = 0; row < c.rows; ++row)
          sum[(column * c.leading) + row] =
              termOf(a, aTimes, first, row, column) + termOf(b, bTimes, second, row, column);
    });
  });
}

void blasSyrk(BlasCall& blas, cublasFillMode_t uplo, cublasOperation_t operation, int n, int k, const Scalar& alpha,
              MatrixArgument as, const Scalar& beta, MatrixArgument cs) {
  const int fill = fillOption(blas, uplo);
  const int trans = std::min(blas.option("trans", operation, cblas::noTranspose, 3), cblas::noTranspose + 1);
  blas.requireSizes({{"n", n}, {"k", k}});
  const Operand a = blas.matrix("A", as, n, k, Role::Reads, operation), c = blas.matrix("C", cs, n, n, Role::Scales);
  if (n == 0) return;
  blas.submit({a, c}, {0.5 * n * n * k, c.type}, [=](OperandAccess& access) {
    withWorkingType(c.type, [&]<class T>(T) {
      const char* factor = access.bytes(a);
      cblas::call<T>("syrk", cblas::columnMajor, fill, trans, n, k, narrowed<T>(access.valueOf(alpha)), factor,
                     as.leading, narrowed<T>(access.valueOf(beta)), access.bytes(c), cs.leading);
    });
  });
}

/// Which half of a matrix counts, and how.
struct Triangle {
  Triangle(BlasCall& blas, cublasFillMode_t uplo, cublasOperation_t operation, cublasDiagType_t diagonal)
      : fill(fillOption(blas, uplo)),
        trans(blas.option("trans", operation, cblas::noTranspose, 3)),
        diag(blas.option("diag", diagonal, cblas::nonUnit, 2)) {}

  int fill, trans, diag;
};

void blasTrsm(BlasCall& blas, cublasSideMode_t side, Triangle triangle, int m, int n, const Scalar& alpha,
              MatrixArgument as, MatrixArgument bs) {
  const int from = blas.option("side", side, cblas::left, 2);
  blas.requireSizes({{"m", m}, {"n", n}});
  const int order = side == CUBLAS_SIDE_LEFT ? m : n;
  const Operand a = blas.matrix("A", as, order, order, Role::Moves), b = blas.matrix("B", bs, m, n, Role::Updates);
  if (m == 0 || n == 0) return;
  blas.submit({a, b}, {0.5 * m * n * order, b.type}, [=](OperandAccess& access) {
    withWorkingType(b.type, [&]<class T>(T zero) {
      const T times = narrowed<T>(access.valueOf(alpha));
      const char* matrix = times == zero ? nullptr : access.bytes(a);
      cblas::call<T>("trsm", cblas::columnMajor, from, triangle.fill, triangle.trans, triangle.diag, m, n, times,
                     matrix, as.leading, access.bytes(times == zero ? b.in(Role::Writes) : b), bs.leading);
    });
  });
}

/// "trsv" or "trmv"
void blasTriangular(BlasCall& blas, const char* routine, Triangle triangle, int n, MatrixArgument as,
                    VectorArgument xs) {
  blas.requireSizes({{"n", n}});
  const Operand a = blas.matrix("A", as, n, n, Role::Moves), x = steppedVector(blas, "x", xs, n, Role::Updates);
  if (n == 0) return;
  blas.submit({a, x}, {0.5 * n * n, a.type}, [=](OperandAccess& access) {
    withWorkingType(a.type, [&]<class T>(T) {
      const char* matrix = access.bytes(a);
      cblas::call<T>(routine, cblas::columnMajor, triangle.fill, triangle.trans, triangle.diag, n, matrix, as.leading,
                     access.bytes(x), xs.increment);
    });
  });
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name,readability-identifier-naming)
#define LAUNCHLAB_BLAS_TRIANGULAR(L, routine, T, type)                                                                 \
  LAUNCHLAB_BLAS(cublas##L##routine,                                                                                   \
                 (cublasHandle_t handle, cublasFillMode_t uplo, cublasOperation_t trans, cublasDiagType_t diag, int n, \
                  const T* a, int lda, T* x, int incx),                                                                \
                 blasTriangular(blas, #routine, {blas, uplo, trans, diag}, n, {a, type, lda}, {x, type, incx}))

#define LAUNCHLAB_BLAS_MATRICES(L, T, type)                                                                            \
  LAUNCHLAB_BLAS(cublas##L##gemv,                                                                                      \
                 (cublasHandle_t handle, cublasOperation_t trans, int m, int n, const T* alpha, const T* a, int lda,   \
                  const T* x, int incx, const T* beta, T* y, int incy),                                                \
                 blasGemv(blas, trans, m, n, blas.scalar("alpha", alpha, type), {a, type, lda}, {x, type, incx},       \
                          blas.scalar("beta", beta, type), {y, type, incy}))                                           \
  LAUNCHLAB_BLAS(cublas##L##geam,                                                                                      \
                 (cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, int m, int n,             \
                  const T* alpha, const T* a, int lda, const T* beta, const T* b, int ldb, T* c, int ldc),             \
                 blasGeam(blas, {transa, transb}, m, n, blas.scalar("alpha", alpha, type), {a, type, lda},             \
                          blas.scalar("beta", beta, type), {b, type, ldb}, {c, type, ldc}))                            \
  LAUNCHLAB_BLAS(cublas##L##syrk,                                                                                      \
                 (cublasHandle_t handle, cublasFillMode_t uplo, cublasOperation_t trans, int n, int k, const T* alpha, \
                  const T* a, int lda, const T* beta, T* c, int ldc),                                                  \
                 blasSyrk(blas, uplo, trans, n, k, blas.scalar("alpha", alpha, type), {a, type, lda},                  \
                          blas.scalar("beta", beta, type), {c, type, ldc}))                                            \
  LAUNCHLAB_BLAS(cublas##L##trsm,                                                                                      \
                 (cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t uplo, cublasOperation_t trans,        \
                  cublasDiagType_t diag, int m, int n, const T* alpha, const T* a, int lda, T* b, int ldb),            \
                 blasTrsm(blas, side, {blas, uplo, trans, diag}, m, n, blas.scalar("alpha", alpha, type),              \
                          {a, type, lda}, {b, type, ldb}))                                                             \
  LAUNCHLAB_BLAS_TRIANGULAR(L, trsv, T, type)                                                                          \
  LAUNCHLAB_BLAS_TRIANGULAR(L, trmv, T, type)

#define LAUNCHLAB_BLAS_GER(L, routine, T, type)                                                                     \
  LAUNCHLAB_BLAS(cublas##L##routine,                                                                                \
                 (cublasHandle_t handle, int m, int n, const T* alpha, const T* x, int incx, const T* y, int incy,  \
                  T* a, int lda),                                                                                   \
                 blasGer(blas, #routine, m, n, blas.scalar("alpha", alpha, type), {x, type, incx}, {y, type, incy}, \
                         {a, type, lda}))

LAUNCHLAB_BLAS_MATRICES(S, float, CUDA_R_32F)
LAUNCHLAB_BLAS_MATRICES(D, double, CUDA_R_64F)
LAUNCHLAB_BLAS_MATRICES(C, cuComplex, CUDA_C_32F)
LAUNCHLAB_BLAS_MATRICES(Z, cuDoubleComplex, CUDA_C_64F)
LAUNCHLAB_BLAS_GER(S, ger, float, CUDA_R_32F)
LAUNCHLAB_BLAS_GER(D, ger, double, CUDA_R_64F)
LAUNCHLAB_BLAS_GER(C, geru, cuComplex, CUDA_C_32F)
LAUNCHLAB_BLAS_GER(C, gerc, cuComplex, CUDA_C_32F)
LAUNCHLAB_BLAS_GER(Z, geru, cuDoubleComplex, CUDA_C_64F)
LAUNCHLAB_BLAS_GER(Z, gerc, cuDoubleComplex, CUDA_C_64F)
// NOLINTEND(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name,readability-identifier-naming)

}  // namespace launchlab::runtime
