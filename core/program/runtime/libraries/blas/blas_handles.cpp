#include <fmt/core.h>

#include "core/program/runtime/context.h"
#include "core/program/runtime/libraries/blas/blas_call.h"
#include "core/program/runtime/memory/transfers.h"
#include "core/program/runtime/queries/devices.h"

namespace launchlab::runtime {
namespace {

struct BlasStatusText {
  cublasStatus_t status;
  const char* name;
  const char* wording;
};

BlasStatusText blasStatusText(cublasStatus_t status) {
  constexpr auto texts = std::to_array<BlasStatusText>({
      {CUBLAS_STATUS_SUCCESS, "CUBLAS_STATUS_SUCCESS", "success"},
      {CUBLAS_STATUS_NOT_INITIALIZED, "CUBLAS_STATUS_NOT_INITIALIZED", "the library was not initialized"},
      {CUBLAS_STATUS_ALLOC_FAILED, "CUBLAS_STATUS_ALLOC_FAILED", "the resource allocation failed"},
      {CUBLAS_STATUS_INVALID_VALUE, "CUBLAS_STATUS_INVALID_VALUE",
       "an unsupported value or parameter was passed to the function"},
      {CUBLAS_STATUS_ARCH_MISMATCH, "CUBLAS_STATUS_ARCH_MISMATCH",
       "the function requires an architectural feature absent from the device"},
      {CUBLAS_STATUS_MAPPING_ERROR, "CUBLAS_STATUS_MAPPING_ERROR", "an access to GPU memory space failed"},
      {CUBLAS_STATUS_EXECUTION_FAILED, "CUBLAS_STATUS_EXECUTION_FAILED", "the function failed to launch on the GPU"},
      {CUBLAS_STATUS_INTERNAL_ERROR, "CUBLAS_STATUS_INTERNAL_ERROR", "an internal operation failed"},
      {CUBLAS_STATUS_NOT_SUPPORTED, "CUBLAS_STATUS_NOT_SUPPORTED", "the requested functionality is not supported"},
      {CUBLAS_STATUS_LICENSE_ERROR, "CUBLAS_STATUS_LICENSE_ERROR", "the license check failed"},
  });
  const auto* found = std::ranges::find(texts, status, &BlasStatusText::status);
  return found != texts.end() ? *found : BlasStatusText{status, "unrecognized status", "unrecognized status"};
}

/// Columns of elements, on their way to or from the device. A vector has one row.
struct BlasTransfer {
  int rows;
  int columns;
  int elementBytes;
  const void* from;
  int fromLeading;
  void* to;
  int toLeading;
};

cublasStatus_t transferForBlas(const char* name, Step::Kind kind, const BlasTransfer& given,
                               std::optional<cudaStream_t> stream = std::nullopt,
                               const void* returnAddress = __builtin_return_address(0)) {
  const bool isValid = std::min(given.rows, given.columns) >= 0 &&
                       std::min({given.elementBytes, given.fromLeading, given.toLeading}) > 0;
  const auto copy = [&](Call& call) {
    if (!isValid)
      call.refuse(cudaErrorInvalidValue,
                  Finding{.kind = FindingKind::Refused,
                          .message = fmt::format("{} copies nothing: a count is negative, or the element's size ({}) "
                                                 "or a step ({} and {}) is not positive.",
                                                 name, given.elementBytes, given.fromLeading, given.toLeading),
                          .fixes = {{.label = "Give a step of 1 for elements that lie together"}}});
    const uint64_t size = given.elementBytes;
    Extent extent{size * given.rows, static_cast<uint64_t>(given.columns)};
    Copy whole{{given.to, size * given.toLeading}, {given.from, size * given.fromLeading}, extent};
    if (given.columns == 1 || (given.fromLeading == given.rows && given.toLeading == given.rows))
      whole = {given.to, given.from, {extent.bytes()}};
    if (extent.bytes() != 0) submitCopy(call, whole, stream.value_or(nullptr), stream.has_value());
  };
  const auto mappingError = [](cudaError_t) { return cublasGetStatusName(CUBLAS_STATUS_MAPPING_ERROR); };
  if (enter({name, kind, false, isValid ? +mappingError : blasStatusName}, copy, returnAddress) == cudaSuccess)
    return CUBLAS_STATUS_SUCCESS;
  return isValid ? CUBLAS_STATUS_MAPPING_ERROR : CUBLAS_STATUS_INVALID_VALUE;
}

}  // namespace

/// A setting, which is no step of the program's.
#define LAUNCHLAB_BLAS_SETTING(name, parameters, ...)                                       \
  extern "C" cublasStatus_t name parameters {                                               \
    return enterBlas(__func__, handle, [&](BlasCall& blas) { __VA_ARGS__; }, std::nullopt); \
  }

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,readability-identifier-naming): they are NVIDIA's
extern "C" cublasStatus_t cublasCreate(cublasHandle_t* handle) {
  const cudaError_t error = enter({.name = "cublasCreate", .statusName = blasStatusName},
                                  [&](Call& call) { answer(handle, createBlasHandle(call)); });
  return error == cudaSuccess ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_NOT_INITIALIZED;
}

/// Freeing the handle's workspace waits for the device, as cuBLAS's manual says.
LAUNCHLAB_BLAS(cublasDestroy, (cublasHandle_t handle), destroyBlasHandle(blas.call, handle);
               blas.call.context.streams.waitForAll(blas.call))

LAUNCHLAB_BLAS_SETTING(cublasSetStream, (cublasHandle_t handle, cudaStream_t stream), blas.handle.stream = stream)
LAUNCHLAB_BLAS_SETTING(cublasGetStream, (cublasHandle_t handle, cudaStream_t* stream),
                       answer(stream, blas.handle.stream))
LAUNCHLAB_BLAS_SETTING(cublasSetPointerMode, (cublasHandle_t handle, cublasPointerMode_t mode),
                       blas.option("the mode", mode, 0, 2);
                       blas.handle.pointerMode = mode)
LAUNCHLAB_BLAS_SETTING(cublasGetPointerMode, (cublasHandle_t handle, cublasPointerMode_t* mode),
                       answer(mode, blas.handle.pointerMode))
// The CPU works at full precision in every mode, which each of them allows.
LAUNCHLAB_BLAS_SETTING(cublasSetMathMode, (cublasHandle_t handle, cublasMath_t mode),
                       blas.option("the mode", mode, 0, 2 * CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION);
                       blas.handle.mathMode = mode)
LAUNCHLAB_BLAS_SETTING(cublasGetMathMode, (cublasHandle_t handle, cublasMath_t* mode),
                       answer(mode, blas.handle.mathMode))
LAUNCHLAB_BLAS_SETTING(cublasSetAtomicsMode, (cublasHandle_t handle, cublasAtomicsMode_t mode),
                       blas.option("the mode", mode, 0, 2);
                       blas.handle.atomicsMode = mode)
LAUNCHLAB_BLAS_SETTING(cublasGetAtomicsMode, (cublasHandle_t handle, cublasAtomicsMode_t* mode),
                       answer(mode, blas.handle.atomicsMode))
LAUNCHLAB_BLAS_SETTING(cublasSetSmCountTarget, (cublasHandle_t handle, int count),
                       blas.option("the count", count, 0, static_cast<int>(blas.call.context.device.sms) + 1);
                       blas.handle.smCountTarget = count)
LAUNCHLAB_BLAS_SETTING(cublasGetSmCountTarget, (cublasHandle_t handle, int* count),
                       answer(count, blas.handle.smCountTarget))
LAUNCHLAB_BLAS_SETTING(cublasSetWorkspace, (cublasHandle_t handle, void* workspace, size_t /*bytes*/),
                       if (reinterpret_cast<uintptr_t>(workspace) % 256 != 0)
                           blas.refuse("the workspace is not aligned to 256 bytes", "Pass memory from cudaMalloc"))

extern "C" {

cublasStatus_t cublasGetVersion(cublasHandle_t /*handle*/, int* version) {
  if (version == nullptr) return CUBLAS_STATUS_INVALID_VALUE;
  *version = CUBLAS_VERSION;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasGetProperty(libraryPropertyType type, int* value) {
  constexpr std::array parts{CUBLAS_VER_MAJOR, CUBLAS_VER_MINOR, CUBLAS_VER_PATCH};
  if (value == nullptr || static_cast<size_t>(type) >= parts.size()) return CUBLAS_STATUS_INVALID_VALUE;
  *value = parts.at(type);
  return CUBLAS_STATUS_SUCCESS;
}

size_t cublasGetCudartVersion() { return CUDART_VERSION; }
const char* cublasGetStatusName(cublasStatus_t status) { return blasStatusText(status).name; }
const char* cublasGetStatusString(cublasStatus_t status) { return blasStatusText(status).wording; }

cublasStatus_t cublasSetVector(int n, int size, const void* x, int incx, void* y, int incy) {
  return transferForBlas(__func__, Step::Kind::Upload, {1, n, size, x, incx, y, incy});
}

cublasStatus_t cublasSetMatrix(int rows, int columns, int size, const void* a, int lda, void* b, int ldb) {
  return transferForBlas(__func__, Step::Kind::Upload, {rows, columns, size, a, lda, b, ldb});
}

cublasStatus_t cublasSetVectorAsync(int n, int size, const void* x, int incx, void* y, int incy, cudaStream_t stream) {
  return transferForBlas(__func__, Step::Kind::Upload, {1, n, size, x, incx, y, incy}, stream);
}

cublasStatus_t cublasSetMatrixAsync(int rows, int columns, int size, const void* a, int lda, void* b, int ldb,
                                    cudaStream_t stream) {
  return transferForBlas(__func__, Step::Kind::Upload, {rows, columns, size, a, lda, b, ldb}, stream);
}

cublasStatus_t cublasGetVector(int n, int size, const void* x, int incx, void* y, int incy) {
  return transferForBlas(__func__, Step::Kind::Download, {1, n, size, x, incx, y, incy});
}

cublasStatus_t cublasGetMatrix(int rows, int columns, int size, const void* a, int lda, void* b, int ldb) {
  return transferForBlas(__func__, Step::Kind::Download, {rows, columns, size, a, lda, b, ldb});
}

cublasStatus_t cublasGetVectorAsync(int n, int size, const void* x, int incx, void* y, int incy, cudaStream_t stream) {
  return transferForBlas(__func__, Step::Kind::Download, {1, n, size, x, incx, y, incy}, stream);
}

cublasStatus_t cublasGetMatrixAsync(int rows, int columns, int size, const void* a, int lda, void* b, int ldb,
                                    cudaStream_t stream) {
  return transferForBlas(__func__, Step::Kind::Download, {rows, columns, size, a, lda, b, ldb}, stream);
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name,readability-identifier-naming)

}  // namespace launchlab::runtime
