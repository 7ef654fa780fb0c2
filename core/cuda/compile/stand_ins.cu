// What device code takes from headers that NVRTC cannot read. A program gets only the entries that it mentions.
// "//#" starts an entry and lists its names, and $ stands for each of them in turn. A plain name gives way to the
// program's own declaration, "name()" adds overloads, "name:" must look like a type, "<name>" is a header that was not
// found, and "*" is always there. Under "//# each", a line is an entry named by its second word.
// clang-format off

//# *
#define __linux__ 1
#define __unix__ 1
#define _LLJOIN(a, b) a##b
#define _LLNAME(number) _LLJOIN(launchlab_slot_, number)
#define _LLSLOT __device__ virtual void _LLNAME(__COUNTER__)() {}
namespace std { namespace literals {} namespace numbers {} }
namespace thrust {}
namespace launchlab_std {
template <bool, class _R> struct If {};
template <class _R> struct If<true, _R> { using Type = _R; };
template <class _A> struct Number { static constexpr bool whole = false, any = false; };
#define _LLNUMBER(type, isWhole) template <> struct Number<type> { static constexpr bool whole = isWhole, any = true; };
_LLNUMBER(bool, true) _LLNUMBER(char, true) _LLNUMBER(signed char, true) _LLNUMBER(unsigned char, true)
_LLNUMBER(short, true) _LLNUMBER(unsigned short, true) _LLNUMBER(int, true) _LLNUMBER(unsigned, true)
_LLNUMBER(long, true) _LLNUMBER(unsigned long, true) _LLNUMBER(long long, true) _LLNUMBER(unsigned long long, true)
_LLNUMBER(float, false) _LLNUMBER(double, false)
template <class _A, class _R> using IfWhole = typename If<Number<_A>::whole, _R>::Type;
template <class _A, class _B> using IfNumbers = typename If<Number<_A>::any && Number<_B>::any, double>::Type;
template <int _Words> struct HostObject { void* _words[_Words]; HostObject() = default; HostObject(const char*); };
}

//# __half __half2 half: half2: __float2half __float2half_rn __half2float
#include <cuda_fp16.h>
//# __nv_bfloat16 __nv_bfloat162 nv_bfloat16 nv_bfloat162
#include <cuda_bf16.h>
//# cuComplex cuFloatComplex cuDoubleComplex cufftComplex cufftDoubleComplex make_cuComplex make_cuDoubleComplex
#include <cuComplex.h>
//# curandState curandState_t curandStatePhilox4_32_10_t curand_init
#include <curand_kernel.h>
//# CUDART_PI CUDART_PI_F CUDART_INF CUDART_INF_F CUDART_NAN CUDART_NAN_F
#include <math_constants.h>
//# CUtensorMap CUtensorMap_st
typedef struct CUtensorMap_st { alignas(__CUDACC_VER_MAJOR__ >= 13 ? 128 : 64) unsigned long long opaque[16]; } CUtensorMap;
//# cub
namespace cub {}
//# cub::BlockReduce
#include <cub/block/block_reduce.cuh>
//# cub::BlockScan
#include <cub/block/block_scan.cuh>
//# cub::BlockLoad cub::LoadDirectBlocked cub::LoadDirectStriped
#include <cub/block/block_load.cuh>
//# cub::BlockStore cub::StoreDirectBlocked cub::StoreDirectStriped
#include <cub/block/block_store.cuh>
//# cub::BlockRadixSort
#include <cub/block/block_radix_sort.cuh>
//# cub::BlockMergeSort
#include <cub/block/block_merge_sort.cuh>
//# cub::BlockExchange
#include <cub/block/block_exchange.cuh>
//# cub::BlockHistogram
#include <cub/block/block_histogram.cuh>
//# cub::BlockDiscontinuity
#include <cub/block/block_discontinuity.cuh>
//# cub::BlockAdjacentDifference
#include <cub/block/block_adjacent_difference.cuh>
//# cub::WarpReduce
#include <cub/warp/warp_reduce.cuh>
//# cub::WarpScan
#include <cub/warp/warp_scan.cuh>

// The 64-bit types are those of <cuda/std/cstdint>, which a program may include as well.
//# each
using int8_t = signed char;
using int16_t = short;
using int32_t = int;
using int64_t = long long;
using uint8_t = unsigned char;
using uint16_t = unsigned short;
using uint32_t = unsigned;
using uint64_t = unsigned long long;
using intptr_t = long long;
using uintptr_t = unsigned long long;
using intmax_t = long long;
using uintmax_t = unsigned long long;
using ssize_t = long;
using time_t = long;
using uchar = unsigned char;
using ushort = unsigned short;
using uint = unsigned;
using ulong = unsigned long;
using u_char = unsigned char;
using u_short = unsigned short;
using u_int = unsigned;
using u_long = unsigned long;
using u_int8_t = unsigned char;
using u_int16_t = unsigned short;
using u_int32_t = unsigned;
using u_int64_t = unsigned long long;
using float_t = float;
using double_t = double;
using BYTE = unsigned char;
using WORD = unsigned short;
using DWORD = unsigned;
using UINT = unsigned;
using BOOL = int;
using GLfloat = float;
using GLint = int;
using GLuint = unsigned;
using GLubyte = unsigned char;
using FILE = struct launchlab_file;
using cublasHandle_t = struct launchlab_handle*;
using cudnnHandle_t = struct launchlab_handle*;
using cusparseHandle_t = struct launchlab_handle*;
using curandGenerator_t = struct launchlab_handle*;
using cufftHandle = int;
using cufftReal = float;
using cufftDoubleReal = double;
using cufftComplex = float2;
using cufftDoubleComplex = double2;
using cuuint32_t = unsigned;
using cuuint64_t = unsigned long long;
using CUdeviceptr = unsigned long long;
#define __int64 long long
#define __int32 int
#define __forceinline __forceinline__
#define TRUE 1
#define FALSE 0
#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1
#define RAND_MAX 2147483647
#define CLOCKS_PER_SEC 1000000L
#define CHAR_BIT 8
#define CHAR_MIN (-128)
#define CHAR_MAX 127
#define SCHAR_MIN (-128)
#define SCHAR_MAX 127
#define UCHAR_MAX 255
#define SHRT_MIN (-32768)
#define SHRT_MAX 32767
#define USHRT_MAX 65535
#define INT_MIN (-2147483647 - 1)
#define INT_MAX 2147483647
#define UINT_MAX 4294967295U
#define LONG_MIN (-9223372036854775807L - 1)
#define LONG_MAX 9223372036854775807L
#define ULONG_MAX 18446744073709551615UL
#define LLONG_MIN (-9223372036854775807LL - 1)
#define LLONG_MAX 9223372036854775807LL
#define ULLONG_MAX 18446744073709551615ULL
#define SIZE_MAX 18446744073709551615UL
#define INT8_MIN (-128)
#define INT8_MAX 127
#define UINT8_MAX 255
#define INT16_MIN (-32768)
#define INT16_MAX 32767
#define UINT16_MAX 65535
#define INT32_MIN (-2147483647 - 1)
#define INT32_MAX 2147483647
#define UINT32_MAX 4294967295U
#define INT64_MIN (-9223372036854775807LL - 1)
#define INT64_MAX 9223372036854775807LL
#define UINT64_MAX 18446744073709551615ULL
#define INT32_C(value) value
#define UINT32_C(value) value##U
#define INT64_C(value) value##LL
#define UINT64_C(value) value##ULL
#define FLT_MAX 3.40282346638528859812e+38F
#define FLT_MIN 1.17549435082228750797e-38F
#define FLT_EPSILON 1.1920928955078125e-7F
#define FLT_MANT_DIG 24
#define MAXFLOAT 3.40282346638528859812e+38F
#define DBL_MAX 1.79769313486231570815e+308
#define DBL_MIN 2.22507385850720138309e-308
#define DBL_EPSILON 2.22044604925031308085e-16
#define DBL_MANT_DIG 53
#define INFINITY (1.0f / 0.0f)
#define HUGE_VALF (1.0f / 0.0f)
#define HUGE_VAL (1.0 / 0.0)
#define NAN __builtin_bit_cast(float, 0x7fc00000)
#define M_E 2.7182818284590452354
#define M_LOG2E 1.4426950408889634074
#define M_LOG10E 0.43429448190325182765
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.78539816339744830962
#define M_1_PI 0.31830988618379067154
#define M_2_PI 0.63661977236758134308
#define M_2_SQRTPI 1.12837916709551257390
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define offsetof(type, member) ((size_t)__INTADDR__(&((type*)0)->member))
#define PRId32 "d"
#define PRIu32 "u"
#define PRIx32 "x"
#define PRId64 "lld"
#define PRIu64 "llu"
#define PRIx64 "llx"
#define C10_WARP_SIZE 32
#define CUDA_KERNEL_ASSERT(condition) assert(condition)
#define CUDA_KERNEL_LOOP(i, n) for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < (n); i += blockDim.x * gridDim.x)

//# int_fast8_t int_fast16_t int_fast32_t int_fast64_t uint_fast8_t uint_fast16_t uint_fast32_t uint_fast64_t
//# int_least8_t int_least16_t int_least32_t int_least64_t uint_least8_t uint_least16_t uint_least32_t uint_least64_t
#include <cuda/std/cstdint>
namespace std { using ::$; }
//# std::int8_t std::int16_t std::int32_t std::int64_t std::uint8_t std::uint16_t std::uint32_t std::uint64_t
//# std::intptr_t std::uintptr_t std::intmax_t std::uintmax_t std::size_t std::ptrdiff_t std::clock_t
//# std::abs std::labs std::llabs std::printf std::memcpy std::memset std::malloc std::free std::frexp std::modf
//# std::fma std::sqrtf std::expf std::logf std::powf std::sinf std::cosf std::tanf std::tanhf std::fabsf std::floorf
//# std::ceilf std::fmaxf std::fminf std::roundf std::fmodf std::atan2f std::acosf std::log2f
namespace std { using ::$; }
//# std::nullptr_t
namespace std { using nullptr_t = decltype(nullptr); }

//# sqrt() cbrt() exp() exp2() expm1() log() log2() log10() log1p() sin() cos() tan() asin() acos() atan() sinh() cosh()
//# tanh() asinh() acosh() atanh() erf() erfc() tgamma() lgamma() fabs() floor() ceil() trunc() round() rint() nearbyint()
//# lround() llround() lrint() isnan() isinf() isfinite() signbit()
template <class _A> __device__ launchlab_std::IfWhole<_A, decltype($(0.0))> $(_A _a) { return $(double(_a)); }
namespace std { using ::$; }
//# pow() atan2() fmod() fmin() fmax() fdim() hypot() copysign() remainder() nextafter()
template <class _A, class _B> __device__ launchlab_std::IfNumbers<_A, _B> $(_A _a, _B _b) { return $(double(_a), double(_b)); }
namespace std { using ::$; }
//# ldexp() scalbn()
template <class _A> __device__ launchlab_std::IfWhole<_A, double> $(_A _a, int _b) { return $(double(_a), _b); }
namespace std { using ::$; }
// Under nvcc, int64_t is long and uint64_t is size_t, so programs mix them.
//# int64_t uint64_t
#define _LLMIX(name, a, b) \
  template <class = void> __device__ a name(a _a, b _b) { return name(_a, (a)_b); } \
  template <class = void> __device__ a name(b _a, a _b) { return name((a)_a, _b); }
_LLMIX(min, long long, long) _LLMIX(min, unsigned long long, unsigned long)
_LLMIX(max, long long, long) _LLMIX(max, unsigned long long, unsigned long)

//# std::min
namespace std {
template <class _A> __device__ constexpr const _A& min(const _A& _a, const _A& _b) { return _b < _a ? _b : _a; }
template <class _A> __device__ constexpr _A min(initializer_list<_A> _all) { _A _r = *_all.begin(); for (_A _a : _all) _r = _a < _r ? _a : _r; return _r; }
}
//# std::max
namespace std {
template <class _A> __device__ constexpr const _A& max(const _A& _a, const _A& _b) { return _a < _b ? _b : _a; }
template <class _A> __device__ constexpr _A max(initializer_list<_A> _all) { _A _r = *_all.begin(); for (_A _a : _all) _r = _r < _a ? _a : _r; return _r; }
}
//# std::clamp
namespace std { template <class _A> __device__ constexpr const _A& clamp(const _A& _a, const _A& _low, const _A& _high) { return _a < _low ? _low : _high < _a ? _high : _a; } }
//# std::swap
namespace std { template <class _A> __device__ void swap(_A& _a, _A& _b) { _A _kept = _a; _a = _b; _b = _kept; } }
//# thrust::swap
namespace thrust { template <class _A> __device__ void swap(_A& _a, _A& _b) { _A _kept = _a; _a = _b; _b = _kept; } }
//# std::numeric_limits
#include <cuda/std/limits>
namespace std { using ::cuda::std::numeric_limits; }
//# std::is_same std::is_same_v std::enable_if std::enable_if_t std::conditional std::conditional_t std::is_integral
//# std::is_integral_v std::is_floating_point std::is_floating_point_v std::is_arithmetic std::is_arithmetic_v
//# std::is_signed std::is_signed_v std::is_unsigned std::is_unsigned_v std::is_pointer std::is_pointer_v std::decay
//# std::decay_t std::remove_cv std::remove_cv_t std::remove_const std::remove_const_t std::remove_reference
//# std::remove_reference_t std::remove_pointer std::remove_pointer_t std::make_unsigned std::make_unsigned_t
//# std::make_signed std::make_signed_t std::common_type std::common_type_t std::integral_constant std::bool_constant
//# std::true_type std::false_type std::void_t std::is_convertible std::is_convertible_v std::is_base_of std::is_base_of_v
//# std::is_trivially_copyable std::is_trivially_copyable_v std::underlying_type std::underlying_type_t std::declval
#include <cuda/std/type_traits>
namespace std { using ::cuda::std::$; }
//# std::pair std::make_pair std::index_sequence std::make_index_sequence std::integer_sequence
#include <cuda/std/utility>
namespace std { using ::cuda::std::$; }
//# std::tuple std::make_tuple std::tie std::get
#include <cuda/std/tuple>
namespace std { using ::cuda::std::$; }
//# std::array
#include <cuda/std/array>
namespace std { using ::cuda::std::array; }
//# std::complex
#include <cuda/std/complex>
namespace std { using ::cuda::std::complex; }
//# thrust::pair thrust::make_pair thrust::tuple thrust::make_tuple thrust::get thrust::tie
#include <cuda/std/tuple>
#include <cuda/std/utility>
namespace thrust { using ::cuda::std::$; }
//# thrust::complex thrust::abs thrust::norm thrust::conj thrust::arg thrust::polar thrust::exp thrust::sqrt thrust::pow
#include <cuda/std/complex>
namespace thrust { using ::cuda::std::$; }

// A class that the device shares may have such members. They have libstdc++'s sizes, and nothing else.
//# std::string
namespace std { using string = launchlab_std::HostObject<4>; }
//# std::vector
namespace std { template <class _A> struct vector { void* _words[3]; }; template <> struct vector<bool> { void* _words[5]; }; }
//# std::shared_ptr
namespace std { template <class> struct shared_ptr { void* _words[2]; }; }
//# std::unique_ptr
namespace std { template <class> struct unique_ptr { void* _words[1]; }; }

// What kernels of PyTorch extensions take from it. An accessor has its pointer, its sizes and its strides.
//# at::Half c10::Half torch::Half at::BFloat16 c10::BFloat16 torch::BFloat16
#include <cuda_bf16.h>
#include <cuda_fp16.h>
namespace c10 { using Half = __half; using BFloat16 = __nv_bfloat16; }
namespace at { using namespace c10; }
namespace torch { using namespace at; }
#define _LLWITH(type, op) \
  template <class _A, class = launchlab_std::IfNumbers<_A, _A>> __device__ auto operator op(type _a, _A _b) { return float(_a) op _b; } \
  template <class _A, class = launchlab_std::IfNumbers<_A, _A>> __device__ auto operator op(_A _a, type _b) { return _a op float(_b); }
#define _LLMIXES(op) _LLWITH(__half, op) _LLWITH(__nv_bfloat16, op)
_LLMIXES(+) _LLMIXES(-) _LLMIXES(*) _LLMIXES(/) _LLMIXES(<) _LLMIXES(>) _LLMIXES(<=) _LLMIXES(>=) _LLMIXES(==) _LLMIXES(!=)
//# at::PackedTensorAccessor at::PackedTensorAccessor32 at::PackedTensorAccessor64 at::TensorAccessor
//# torch::PackedTensorAccessor torch::PackedTensorAccessor32 torch::PackedTensorAccessor64 torch::TensorAccessor
namespace at {
template <class _A> struct DefaultPtrTraits {};
template <class _A> struct RestrictPtrTraits {};
template <class _A, size_t _Rank, template <class> class _Traits = DefaultPtrTraits, class _Index = long long> struct TensorAccessor {
  _A* _data; const _Index* _sizes; const _Index* _strides;
  __device__ _Index size(int _i) const { return _sizes[_i]; }
  __device__ _Index stride(int _i) const { return _strides[_i]; }
  __device__ _A* data() const { return _data; }
  __device__ decltype(auto) operator[](_Index _i) const {
    if constexpr (_Rank == 1) return (_data[_i * _strides[0]]);
    else return TensorAccessor<_A, _Rank - 1, _Traits, _Index>{_data + _i * _strides[0], _sizes + 1, _strides + 1};
  }
};
template <class _A, size_t _Rank, template <class> class _Traits = DefaultPtrTraits, class _Index = long long> struct PackedTensorAccessor {
  _A* _data; _Index _sizes[_Rank]; _Index _strides[_Rank];
  __device__ _Index size(int _i) const { return _sizes[_i]; }
  __device__ _Index stride(int _i) const { return _strides[_i]; }
  __device__ _A* data() const { return _data; }
  __device__ decltype(auto) operator[](_Index _i) const { return TensorAccessor<_A, _Rank, _Traits, _Index>{_data, _sizes, _strides}[_i]; }
};
template <class _A, size_t _Rank, template <class> class _Traits = DefaultPtrTraits> using PackedTensorAccessor32 = PackedTensorAccessor<_A, _Rank, _Traits, int>;
template <class _A, size_t _Rank, template <class> class _Traits = DefaultPtrTraits> using PackedTensorAccessor64 = PackedTensorAccessor<_A, _Rank, _Traits>;
}
namespace torch { using namespace at; }
//# gpuAtomicAdd
template <class _A, class _B> __device__ _A gpuAtomicAdd(_A* _a, _B _b) { return atomicAdd(_a, _A(_b)); }

//# <helper_math.h> <cutil_math.h>
namespace launchlab_std {
template <class _V> struct Vector {};
#define _LLVECTOR(name, part, count) template <> struct Vector<name##count> { using Type = name##count; using Part = part; static constexpr int size = count; };
#define _LLVECTORS(name, part) _LLVECTOR(name, part, 2) _LLVECTOR(name, part, 3) _LLVECTOR(name, part, 4)
_LLVECTORS(float, float) _LLVECTORS(int, int) _LLVECTORS(uint, unsigned)
template <class _V> using Same = typename Vector<_V>::Type;
template <class _V> using Part = typename Vector<_V>::Part;
template <class _V> __device__ Part<_V>& part(_V& _v, int _i) { return (&_v.x)[_i]; }
template <class _V, class _F> __device__ _V build(_F _f) { _V _r; for (int _i = 0; _i < Vector<_V>::size; ++_i) part(_r, _i) = _f(_i); return _r; }
}
#define _LLAT(v) launchlab_std::part(v, _i)
#define _LLBUILD(type, value) { return launchlab_std::build<type>([&](int _i) { return value; }); }
#define _LLFUNCTION template <class _V> __device__ launchlab_std::Same<_V>
#define _LLOPERATOR(op) \
  _LLFUNCTION operator op(_V _a, _V _b) _LLBUILD(_V, _LLAT(_a) op _LLAT(_b)) \
  _LLFUNCTION operator op(_V _a, launchlab_std::Part<_V> _b) _LLBUILD(_V, _LLAT(_a) op _b) \
  _LLFUNCTION operator op(launchlab_std::Part<_V> _a, _V _b) _LLBUILD(_V, _a op _LLAT(_b)) \
  template <class _V, class _B> __device__ launchlab_std::Same<_V>& operator op##=(_V& _a, _B _b) { return _a = _a op _b; }
_LLOPERATOR(+) _LLOPERATOR(-) _LLOPERATOR(*) _LLOPERATOR(/)
_LLFUNCTION operator-(_V _a) _LLBUILD(_V, -_LLAT(_a))
#define _LLONE(name) _LLFUNCTION name(_V _a) _LLBUILD(_V, name(_LLAT(_a)))
#define _LLTWO(name) _LLFUNCTION name(_V _a, _V _b) _LLBUILD(_V, name(_LLAT(_a), _LLAT(_b)))
_LLONE(floorf) _LLONE(fabs) _LLONE(abs) _LLTWO(fminf) _LLTWO(fmaxf) _LLTWO(fmodf) _LLTWO(min) _LLTWO(max)
template <class _V> __device__ launchlab_std::Part<_V> dot(_V _a, _V _b) { launchlab_std::Part<_V> _r = 0; for (int _i = 0; _i < launchlab_std::Vector<_V>::size; ++_i) _r += _LLAT(_a) * _LLAT(_b); return _r; }
template <class _V> __device__ launchlab_std::Part<_V> length(_V _a) { return sqrtf(dot(_a, _a)); }
_LLFUNCTION normalize(_V _a) { return _a * rsqrtf(dot(_a, _a)); }
_LLFUNCTION reflect(_V _a, _V _n) { return _a - 2.0f * _n * dot(_n, _a); }
template <class _A> __device__ _A lerp(_A _a, _A _b, float _t) { return _a + _t * (_b - _a); }
template <class _A, class _B> __device__ typename launchlab_std::If<launchlab_std::Number<_A>::any, _A>::Type clamp(_A _a, _B _low, _B _high) { return max(_A(_low), min(_a, _A(_high))); }
_LLFUNCTION clamp(_V _a, _V _low, _V _high) { return max(_low, min(_a, _high)); }
_LLFUNCTION clamp(_V _a, launchlab_std::Part<_V> _low, launchlab_std::Part<_V> _high) _LLBUILD(_V, clamp(_LLAT(_a), _low, _high))
template <class = void> __device__ float3 cross(float3 _a, float3 _b) { return {_a.y * _b.z - _a.z * _b.y, _a.z * _b.x - _a.x * _b.z, _a.x * _b.y - _a.y * _b.x}; }
#define _LLMAKE(type) \
  template <class = void> __device__ type make_##type(launchlab_std::Part<type> _a) _LLBUILD(type, _a) \
  template <class _V, int _Size = launchlab_std::Vector<_V>::size> __device__ type make_##type(_V _a, launchlab_std::Part<type> _rest = 0) _LLBUILD(type, _i < _Size ? launchlab_std::Part<type>(_LLAT(_a)) : _rest)
_LLMAKE(float2) _LLMAKE(float3) _LLMAKE(float4) _LLMAKE(int2) _LLMAKE(int3) _LLMAKE(int4) _LLMAKE(uint2) _LLMAKE(uint3) _LLMAKE(uint4)
