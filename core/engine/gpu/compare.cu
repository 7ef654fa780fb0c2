// Tells whether every element of an output passes, by the rule of core/data/compare.cpp. When one does not, the host
// works out which and why.
using Bits = unsigned long long;

// Laid out as DeviceComparison is on the host.
struct Comparison {
  const void* got;
  const void* want;
  const unsigned char* checked;
  Bits count;
  Bits poison;
  double relative;
  double absolute;
  unsigned stride;
  unsigned char type;
};

struct Tally {
  Bits passed;
  Bits unchecked;
};

// In the order of ElementType. The integers alternate signed and unsigned, and double in width.
enum { float16 = 8, float32, float64, bfloat16 };

__device__ Bits load(const void* array, Bits index, int bytes) {
  if (bytes == 4) return static_cast<const unsigned*>(array)[index];
  if (bytes == 8) return static_cast<const Bits*>(array)[index];
  return bytes == 2 ? static_cast<const unsigned short*>(array)[index]
                    : static_cast<const unsigned char*>(array)[index];
}

__device__ double floatOf(Bits bits, int type) {
  if (type == float64) return __longlong_as_double(bits);
  float value = __uint_as_float(type == bfloat16 ? bits << 16 : bits);
  if (type == float16) asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(static_cast<unsigned short>(bits)));
  return value;
}

__device__ bool isCloseEnough(const Comparison& job, Bits got, Bits want, int bytes) {
  double error, size;
  if (job.type >= float16) {
    const double a = floatOf(got, job.type), b = floatOf(want, job.type);
    if (a == b || (a != a && b != b)) return true;
    error = fabs(a - b);
    size = fabs(b);
  } else {
    // Adding half the range puts signed values in unsigned order.
    const Bits zero = job.type % 2 == 0 ? Bits(1) << (8 * bytes - 1) : 0, a = got ^ zero, b = want ^ zero;
    error = double(a > b ? a - b : b - a);
    size = double(b > zero ? b - zero : zero - b);
  }
  return isfinite(error) && error <= job.absolute + __dmul_rn(job.relative, size);  // unfused, as on the host
}

// One loop serves every type, because this is compiled while the first sweep waits for it.
extern "C" __global__ void launchlab_compare(Comparison job, Tally* tally) {
  const int bytes = job.type == bfloat16 ? 2 : job.type >= float16 ? 2 << (job.type - float16) : 1 << (job.type / 2);
  const Bits poison = job.poison >> (64 - 8 * bytes);
  unsigned passed = 0, unchecked = 0;
#pragma unroll 1
  for (Bits i = Bits(blockIdx.x) * blockDim.x + threadIdx.x; i < job.count; i += Bits(gridDim.x) * blockDim.x) {
    const Bits got = load(job.got, i * job.stride, bytes), want = load(job.want, i * job.stride, bytes);
    if (poison != 0 && got == poison && got != want) continue;
    if (job.checked != nullptr && job.checked[i] == 0)
      ++unchecked;
    else if (got == want || isCloseEnough(job, got, want, bytes))
      ++passed;
  }
  for (int distance = 16; distance > 0; distance /= 2) {
    passed += __shfl_down_sync(~0u, passed, distance);
    unchecked += __shfl_down_sync(~0u, unchecked, distance);
  }
  if (threadIdx.x % 32 != 0) return;
  if (passed != 0) atomicAdd(&tally->passed, Bits(passed));
  if (unchecked != 0) atomicAdd(&tally->unchecked, Bits(unchecked));
}
