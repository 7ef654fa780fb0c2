#include <cmath>

#include "core/program/runtime/libraries/blas/blas_call.h"
#include "core/program/runtime/libraries/blas/cblas.h"

namespace launchlab::runtime {
namespace {

Operand blasVector(const char* name, const VectorArgument& given, int n, Role role) {
  return vectorOperand(name, given.pointer, given.type, n, given.increment, role);
}

BlasCall::Cost vectorCost(const Operand& x) { return {static_cast<double>(x.columns), x.type}; }

void blasAxpy(BlasCall& blas, int n, const Scalar& alpha, VectorArgument xs, VectorArgument ys) {
  const Operand x = blasVector("x", xs, n, Role::Reads), y = blasVector("y", ys, n, Role::Updates);
  blas.submit({x, y}, vectorCost(x), [=](OperandAccess& access) {
    if (n <= 0 || access.valueOf(alpha) == 0.0) return;
    withWorkingType(y.type, [&]<class T>(T) {
      auto from = access.elements<T>(x);
      cblas::call<T>("axpy", n, narrowed<T>(access.valueOf(alpha)), from.data(), xs.increment,
                     access.elements<T>(y).data(), ys.increment);
    });
  });
}

void blasScal(BlasCall& blas, int n, const Scalar& alpha, VectorArgument xs) {
  const Operand x = blasVector("x", xs, xs.increment > 0 ? n : 0, Role::Scales);
  blas.submit({x}, vectorCost(x), [=](OperandAccess& access) {
    if (x.columns == 0) return;
    withWorkingType(x.type, [&]<class T>(T) {
      cblas::call<T>("scal", n, narrowed<T>(access.valueOf(alpha)), access.elements<T>(x).data(), xs.increment);
    });
  });
}

/// "copy" or "swap"
void blasMove(BlasCall& blas, const std::string& routine, int n, VectorArgument xs, VectorArgument ys) {
  const bool swaps = routine == "swap";
  const Operand x = blasVector("x", xs, n, swaps ? Role::Scales : Role::Moves);
  const Operand y = blasVector("y", ys, n, swaps ? Role::Scales : Role::Writes);
  blas.submit({x, y}, {}, [=](OperandAccess& access) {
    if (n <= 0) return;
    withWorkingType(x.type, [&]<class T>(T) {
      auto from = access.elements<T>(x);
      cblas::call<T>(routine, n, from.data(), xs.increment, access.elements<T>(y).data(), ys.increment);
    });
  });
}

void blasDot(BlasCall& blas, bool conjugates, int n, VectorArgument xs, VectorArgument ys, void* result) {
  const Operand x = blasVector("x", xs, n, Role::Reads), y = blasVector("y", ys, n, Role::Reads);
  blas.submitForResult({x, y}, vectorCost(x), result, x.type, [=](OperandAccess& access) {
    Number sum;
    withWorkingType(x.type, [&]<class T>(T value) {
      auto first = access.elements<T>(x);
      auto second = access.elements<T>(y);
      if constexpr (cblas::isComplex<T>)
        cblas::call<T>(conjugates ? "dotc_sub" : "dotu_sub", n, first.data(), xs.increment, second.data(), ys.increment,
                       &value);
      else
        value = cblas::callNamed<T>(cblas::letter<T> + std::string("dot"), n, first.data(), xs.increment, second.data(),
                                    ys.increment);
      sum = value;
    });
    return sum;
  });
}

/// "nrm2" or "asum"
void blasNorm(BlasCall& blas, const std::string& routine, int n, VectorArgument xs, void* result) {
  const Operand x = blasVector("x", xs, xs.increment > 0 ? n : 0, Role::Reads);
  blas.submitForResult({x}, vectorCost(x), result, realTypeOf(x.type), [=](OperandAccess& access) {
    Number norm;
    if (x.columns == 0) return norm;
    withWorkingType(x.type, [&]<class T>(T) {
      const std::string letters =
          std::string(cblas::isComplex<T> ? cblas::letter<cblas::Real<T>> : "") + cblas::letter<T>;
      norm = cblas::callNamed<cblas::Real<T>>(letters + routine, n, access.elements<T>(x).data(), xs.increment);
    });
    return norm;
  });
}

/// "amax" or "amin". cuBLAS counts from 1.
void blasExtreme(BlasCall& blas, const std::string& routine, int n, VectorArgument xs, int* result) {
  const Operand x = blasVector("x", xs, xs.increment > 0 ? n : 0, Role::Reads);
  blas.submitForResult({x}, vectorCost(x), result, CUDA_R_32I, [=](OperandAccess& access) {
    size_t place = 0;
    if (x.columns == 0) return Number();
    withWorkingType(x.type, [&]<class T>(T) {
      place =
          cblas::callNamed<size_t>("i" + (cblas::letter<T> + routine), n, access.elements<T>(x).data(), xs.increment);
    });
    return Number(static_cast<double>(place + 1));
  });
}

/// The Ex forms take vectors of one floating type, and work in at least single precision.
void requireVectorTypes(BlasCall& blas, cudaDataType x, cudaDataType y, cudaDataType working) {
  const bool isHalf = x == CUDA_R_16F || x == CUDA_R_16BF;
  if (x != y || working != (isHalf ? CUDA_R_32F : x) || bytesOf(x) < 2 || x == CUDA_R_32I)
    blas.refuse("it has no form for this mix of types", "Give the vectors one floating type", cudaErrorNotSupported);
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name,readability-identifier-naming)
#define LAUNCHLAB_BLAS_VECTORS(L, l, Norm, T, Real, type)                                                \
  LAUNCHLAB_BLAS(cublas##L##axpy,                                                                        \
                 (cublasHandle_t handle, int n, const T* alpha, const T* x, int incx, T* y, int incy),   \
                 blasAxpy(blas, n, blas.scalar("alpha", alpha, type), {x, type, incx}, {y, type, incy})) \
  LAUNCHLAB_BLAS(cublas##L##scal, (cublasHandle_t handle, int n, const T* alpha, T* x, int incx),        \
                 blasScal(blas, n, blas.scalar("alpha", alpha, type), {x, type, incx}))                  \
  LAUNCHLAB_BLAS(cublas##L##copy, (cublasHandle_t handle, int n, const T* x, int incx, T* y, int incy),  \
                 blasMove(blas, "copy", n, {x, type, incx}, {y, type, incy}))                            \
  LAUNCHLAB_BLAS(cublas##L##swap, (cublasHandle_t handle, int n, T* x, int incx, T* y, int incy),        \
                 blasMove(blas, "swap", n, {x, type, incx}, {y, type, incy}))                            \
  LAUNCHLAB_BLAS(cublas##Norm##nrm2, (cublasHandle_t handle, int n, const T* x, int incx, Real* result), \
                 blasNorm(blas, "nrm2", n, {x, type, incx}, result))                                     \
  LAUNCHLAB_BLAS(cublas##Norm##asum, (cublasHandle_t handle, int n, const T* x, int incx, Real* result), \
                 blasNorm(blas, "asum", n, {x, type, incx}, result))                                     \
  LAUNCHLAB_BLAS(cublasI##l##amax, (cublasHandle_t handle, int n, const T* x, int incx, int* result),    \
                 blasExtreme(blas, "amax", n, {x, type, incx}, result))                                  \
  LAUNCHLAB_BLAS(cublasI##l##amin, (cublasHandle_t handle, int n, const T* x, int incx, int* result),    \
                 blasExtreme(blas, "amin", n, {x, type, incx}, result))

#define LAUNCHLAB_BLAS_DOT(name, T, type, conjugates)                                                         \
  LAUNCHLAB_BLAS(name, (cublasHandle_t handle, int n, const T* x, int incx, const T* y, int incy, T* result), \
                 blasDot(blas, conjugates, n, {x, type, incx}, {y, type, incy}, result))

LAUNCHLAB_BLAS_VECTORS(S, s, S, float, float, CUDA_R_32F)
LAUNCHLAB_BLAS_VECTORS(D, d, D, double, double, CUDA_R_64F)
LAUNCHLAB_BLAS_VECTORS(C, c, Sc, cuComplex, float, CUDA_C_32F)
LAUNCHLAB_BLAS_VECTORS(Z, z, Dz, cuDoubleComplex, double, CUDA_C_64F)
LAUNCHLAB_BLAS_DOT(cublasSdot, float, CUDA_R_32F, false)
LAUNCHLAB_BLAS_DOT(cublasDdot, double, CUDA_R_64F, false)
LAUNCHLAB_BLAS_DOT(cublasCdotu, cuComplex, CUDA_C_32F, false)
LAUNCHLAB_BLAS_DOT(cublasCdotc, cuComplex, CUDA_C_32F, true)
LAUNCHLAB_BLAS_DOT(cublasZdotu, cuDoubleComplex, CUDA_C_64F, false)
LAUNCHLAB_BLAS_DOT(cublasZdotc, cuDoubleComplex, CUDA_C_64F, true)

LAUNCHLAB_BLAS(cublasCsscal, (cublasHandle_t handle, int n, const float* alpha, cuComplex* x, int incx),
               blasScal(blas, n, blas.scalar("alpha", alpha, CUDA_R_32F), {x, CUDA_C_32F, incx}))
LAUNCHLAB_BLAS(cublasZdscal, (cublasHandle_t handle, int n, const double* alpha, cuDoubleComplex* x, int incx),
               blasScal(blas, n, blas.scalar("alpha", alpha, CUDA_R_64F), {x, CUDA_C_64F, incx}))

LAUNCHLAB_BLAS(cublasAxpyEx,
               (cublasHandle_t handle, int n, const void* alpha, cudaDataType alphaType, const void* x,
                cudaDataType xType, int incx, void* y, cudaDataType yType, int incy, cudaDataType working),
               requireVectorTypes(blas, xType, yType, working);
               blasAxpy(blas, n, blas.scalar("alpha", alpha, alphaType), {x, xType, incx}, {y, yType, incy}))
LAUNCHLAB_BLAS(cublasScalEx,
               (cublasHandle_t handle, int n, const void* alpha, cudaDataType alphaType, void* x, cudaDataType xType,
                int incx, cudaDataType working),
               requireVectorTypes(blas, xType, xType, working);
               blasScal(blas, n, blas.scalar("alpha", alpha, alphaType), {x, xType, incx}))
LAUNCHLAB_BLAS(cublasDotEx,
               (cublasHandle_t handle, int n, const void* x, cudaDataType xType, int incx, const void* y,
                cudaDataType yType, int incy, void* result, cudaDataType resultType, cudaDataType working),
               requireVectorTypes(blas, xType, yType, working);
               requireVectorTypes(blas, xType, resultType, working);
               blasDot(blas, false, n, {x, xType, incx}, {y, yType, incy}, result))
// NOLINTEND(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name,readability-identifier-naming)

}  // namespace launchlab::runtime
