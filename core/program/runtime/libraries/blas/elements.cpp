#include "core/program/runtime/libraries/blas/elements.h"

#include <cstring>

#include "core/base/half.h"

namespace launchlab::runtime {
namespace {

template <class Body>
void withStoredType(cudaDataType type, const Body& body) {
  switch (type) {
    case CUDA_R_16F: return body(Half());
    case CUDA_R_16BF: return body(BFloat16());
    case CUDA_R_8I: return body(int8_t{});
    case CUDA_R_32I: return body(int32_t{});
    case CUDA_R_32F:
    case CUDA_R_64F:
    case CUDA_C_32F:
    case CUDA_C_64F: return withWorkingType(type, body);
    default: return;
  }
}

template <class T>
constexpr bool hasTwoParts = requires(T value) { value.imag(); };

}  // namespace

uint64_t bytesOf(cudaDataType type) {
  uint64_t bytes = 0;
  withStoredType(type, [&](auto value) { bytes = sizeof value; });
  return bytes;
}

Number loadElement(cudaDataType type, const char* from) {
  Number number;
  withStoredType(type, [&]<class T>(T value) {
    std::memcpy(static_cast<void*>(&value), from, sizeof value);
    if constexpr (hasTwoParts<T>)
      number = value;
    else
      number = static_cast<double>(value);
  });
  return number;
}

void storeElement(cudaDataType type, char* to, Number value) {
  withStoredType(type, [&]<class T>(T stored) {
    if constexpr (hasTwoParts<T>)
      stored = T(value);
    else if constexpr (std::is_integral_v<T>)
      stored = static_cast<T>(static_cast<int64_t>(value.real()));
    else
      stored = T(value.real());
    std::memcpy(to, &stored, sizeof stored);
  });
}

}  // namespace launchlab::runtime
