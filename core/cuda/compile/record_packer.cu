// Appended to the user's source when a struct is given as a list of fields. The compiler knows the struct's layout,
// so a one-thread kernel builds it.
namespace launchlab_records {

template <bool>
struct Only {};
template <>
struct Only<true> {
  using Type = int;
};

template <int Position, class Function>
struct Parameter;
template <int Position, class First, class... Rest>
struct Parameter<Position, void(First, Rest...)> : Parameter<Position - 1, void(Rest...)> {};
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

  template <class Member>
  __device__ Member* read(Member**) {
    refused = kind != address;
    return (Member*)bits;
  }
  template <class Member>
  __device__ Member read(Member*) {
    if constexpr (__is_class(Member)) {
      refused = kind == address;
      return Member(float(number));
    } else {
      constexpr bool isReal = double(Member(0.25)) == 0.25;
      refused = kind == address || (!isReal && (kind == real || (long long)Member(bits) != bits));
      return isReal ? Member(number) : Member(bits);
    }
  }

  // Refusing aggregates makes the braces descend into nested structs and arrays.
  template <class Member, typename Only<!__is_aggregate(Member)>::Type = 0>
  __device__ operator Member() {
    return read((Member*)nullptr);
  }
};

}  // namespace launchlab_records
