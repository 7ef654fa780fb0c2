// Appended to the user's source when a struct is given as a list of fields. The compiler knows the struct's layout,
// so a one-thread kernel builds it.
namespace launchlab_records {

template <bool>
struct Only {};
template <>
struct Only<true> {
  using Type = int;
};

template <int N, class Function>
struct Parameter;
template <int N, class First, class... Rest>
struct Parameter<N, void(First, Rest...)> : Parameter<N - 1, void(Rest...)> {};
template <class First, class... Rest>
struct Parameter<0, void(First, Rest...)> {
  using Type = First;
};

enum Kind : int { integer, real, address };

// Laid out as PackedField is on the host.
struct Field {
  long long bits;
  double number;
  Kind kind;
  int refused;

  template <class T>
  __device__ T* read(T**) {
    refused = kind != address;
    return (T*)bits;
  }
  template <class T>
  __device__ T read(T*) {
    if constexpr (__is_class(T)) {
      refused = kind == address;
      return T(float(number));
    } else {
      constexpr bool isReal = double(T(0.25)) == 0.25;
      refused = kind == address || (!isReal && (kind == real || (long long)T(bits) != bits));
      return isReal ? T(number) : T(bits);
    }
  }

  // Refusing aggregates makes the braces descend into nested structs and arrays.
  template <class T, typename Only<!__is_aggregate(T)>::Type = 0>
  __device__ operator T() {
    return read((T*)nullptr);
  }
};

}  // namespace launchlab_records
