#pragma once

#include <library_types.h>

#include <complex>
#include <cstdint>

namespace launchlab::runtime {

/// It holds an element of any type exactly.
using Number = std::complex<double>;

/// Zero for a type that the stand-in does not compute with.
uint64_t bytesOf(cudaDataType type);
Number loadElement(cudaDataType type, const char* from);
void storeElement(cudaDataType type, char* to, Number value);

template <class T>
inline constexpr cudaDataType typeOf = CUDA_R_32F;
template <>
inline constexpr cudaDataType typeOf<double> = CUDA_R_64F;
template <>
inline constexpr cudaDataType typeOf<std::complex<float>> = CUDA_C_32F;
template <>
inline constexpr cudaDataType typeOf<std::complex<double>> = CUDA_C_64F;

/// The type of such an element's magnitude.
constexpr cudaDataType realTypeOf(cudaDataType type) {
  if (type == CUDA_C_32F) return CUDA_R_32F;
  return type == CUDA_C_64F ? CUDA_R_64F : type;
}

template <class T>
T narrowed(Number value) {
  if constexpr (std::is_floating_point_v<T>)
    return static_cast<T>(value.real());
  else
    return T(value);
}

/// Calls `body` with a zero of the type in which the CPU works on such elements.
template <class Body>
void withWorkingType(cudaDataType type, const Body& body) {
  switch (type) {
    case CUDA_C_32F: return body(std::complex<float>());
    case CUDA_C_64F: return body(std::complex<double>());
    case CUDA_R_32I:
    case CUDA_R_64F: return body(0.0);
    default: return body(0.0F);
  }
}

}  // namespace launchlab::runtime
