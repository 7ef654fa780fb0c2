#pragma once

#include <array>
#include <complex>
#include <string>
#include <type_traits>

namespace launchlab::runtime::cblas {

/// The numbers that the CBLAS standard gives its options.
inline constexpr int columnMajor = 102, noTranspose = 111, upper = 121, lower = 122, nonUnit = 131, left = 141;

/// Loads the CPU's BLAS when first asked. Throws an UnsupportedError where there is none.
void* find(const std::string& routine);

template <class T>
inline constexpr bool isComplex = !std::is_floating_point_v<T>;
template <class T>
using Real = decltype(std::abs(T{}));
/// "s", "d", "c" or "z"
template <class T>
inline constexpr const char* letter = std::array{"s", "d", "c", "z"}[(2 * isComplex<T>)+(sizeof(Real<T>) / 8)];

/// A complex scalar goes by address.
template <class T>
auto passed(const T& value) {
  static_assert(!std::is_integral_v<T> || std::is_same_v<T, int>);
  if constexpr (std::is_class_v<T>)
    return &value;
  else
    return value;
}

/// By its whole name, such as "isamax".
template <class Result, class... Arguments>
Result callNamed(const std::string& routine, const Arguments&... arguments) {
  return reinterpret_cast<Result (*)(decltype(passed(arguments))...)>(find(routine))(passed(arguments)...);
}

/// The routine's form for T: "gemm" is sgemm for float.
template <class T, class... Arguments>
void call(const std::string& routine, const Arguments&... arguments) {
  callNamed<void>(letter<T> + routine, arguments...);
}

}  // namespace launchlab::runtime::cblas
