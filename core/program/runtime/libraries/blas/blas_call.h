#pragma once

#include <cublas_v2.h>

#include <functional>

#include "core/program/runtime/call.h"
#include "core/program/runtime/libraries/blas/operands.h"
#include "core/program/runtime/libraries/lacking.h"

namespace launchlab::runtime {

struct BlasHandle {
  cudaStream_t stream = nullptr;
  cublasPointerMode_t pointerMode = CUBLAS_POINTER_MODE_HOST;
  cublasMath_t mathMode = CUBLAS_DEFAULT_MATH;
  cublasAtomicsMode_t atomicsMode = CUBLAS_ATOMICS_NOT_ALLOWED;
  int smCountTarget = 0;
};

cublasHandle_t createBlasHandle(Call& call);
void destroyBlasHandle(Call& call, cublasHandle_t handle);

/// A matrix as a call's arguments give it.
struct MatrixArgument {
  const void* pointer;
  cudaDataType type;
  int leading;
};

struct VectorArgument {
  const void* pointer;
  cudaDataType type;
  int increment;
};

/// A call of cuBLAS that has a handle. What takes an argument checks it, and refuses the call as cuBLAS would.
class BlasCall {
 public:
  using Computation = std::function<void(OperandAccess&)>;
  struct Cost {
    double multiplyAdds = 0;
    cudaDataType type = CUDA_R_32F;
  };

  BlasCall(Call& entered, cublasHandle_t given);

  [[noreturn]] void refuse(const std::string& why, const std::string& fix, cudaError_t error = cudaErrorInvalidValue);
  void requireSizes(std::initializer_list<std::pair<const char*, int>> sizes);
  /// CBLAS's number for an option whose `count` values start at `first` there, and at zero in cuBLAS.
  int option(const char* name, int value, int first, int count);
  /// The call works on `rows` by `columns`, after transposing it if `operation` says so.
  Operand matrix(const char* name, const MatrixArgument& given, int rows, int columns, Role role,
                 cublasOperation_t operation = CUBLAS_OP_N);
  Scalar scalar(const char* name, const void* pointer, cudaDataType type);

  /// In the handle's stream.
  void submit(const std::vector<Operand>& operands, Cost cost, Computation compute);
  /// The same for a call that gives one number. The host waits for it, unless the pointer mode is the device's.
  void submitForResult(std::vector<Operand> operands, Cost cost, void* result, cudaDataType type,
                       const std::function<Number(OperandAccess&)>& compute);

  Call& call;
  BlasHandle& handle;

 private:
  void requireOnHost(const char* name, const void* pointer);

  std::vector<Operand> m_deviceScalars;
};

cublasStatus_t blasStatusOf(cudaError_t error);
const char* blasStatusName(cudaError_t error);

/// The whole of one of cuBLAS's entry points, as `enter` is of the runtime's. The body takes a BlasCall&.
template <class Body>
cublasStatus_t enterBlas(const char* name, cublasHandle_t handle, const Body& body,
                         std::optional<Step::Kind> kind = Step::Kind::Library,
                         const void* returnAddress = __builtin_return_address(0)) {
  const auto withHandle = [&](Call& call) {
    BlasCall blas(call, handle);
    body(blas);
  };
  return blasStatusOf(enter({nameAsWritten(name), kind, !kind, blasStatusName}, withHandle, returnAddress));
}

}  // namespace launchlab::runtime

/// Defines an entry point, whose first parameter is `handle`, by one expression that uses `blas`.
#define LAUNCHLAB_BLAS(name, parameters, ...)                                 \
  extern "C" cublasStatus_t name parameters {                                 \
    return enterBlas(__func__, handle, [&](BlasCall& blas) { __VA_ARGS__; }); \
  }
