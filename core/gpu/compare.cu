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
  unsigned char type;
};

struct Tally {
  Bits passed;
  Bits unchecked;
};

struct Half {};

// Each gives the difference of two elements that are not the same bits, and the size of the expected one.
template <class Integer, class Raw>
__device__ double2 difference(Integer, Raw got, Raw want) {
  const Raw gap = Integer(got) > Integer(want) ? got - want : want - got;
  return {double(gap), fabs(double(Integer(want)))};
}

__device__ double2 difference(double got, double want) {
  return {got == want || (got != got && want != want) ? 0 : fabs(got - want), fabs(want)};
}

__device__ double2 difference(double, Bits got, Bits want) {
  return difference(__longlong_as_double(got), __longlong_as_double(want));
}

__device__ double2 difference(float, unsigned got, unsigned want) {
  return difference(__uint_as_float(got), __uint_as_float(want));
}

__device__ double2 difference(Half, unsigned short got, unsigned short want) {
  float wideGot, wideWant;
  asm("cvt.f32.f16 %0, %1;" : "=f"(wideGot) : "h"(got));
  asm("cvt.f32.f16 %0, %1;" : "=f"(wideWant) : "h"(want));
  return difference(wideGot, wideWant);
}

template <class Element, class Raw>
__device__ void compare(const Comparison& job, unsigned& passed, unsigned& unchecked) {
  for (Bits i = Bits(blockIdx.x) * blockDim.x + threadIdx.x; i < job.count; i += Bits(gridDim.x) * blockDim.x) {
    const Raw got = static_cast<const Raw*>(job.got)[i];
    const Raw want = static_cast<const Raw*>(job.want)[i];
    if (job.poison != 0 && got == Raw(job.poison) && got != want) continue;
    if (job.checked != nullptr && job.checked[i] == 0) {
      ++unchecked;
    } else if (got == want) {
      ++passed;
    } else {
      const double2 gap = difference(Element{}, got, want);
      // The host does not fuse the multiply and the add.
      if (gap.x == 0 || (isfinite(gap.x) && gap.x <= job.absolute + __dmul_rn(job.relative, gap.y))) ++passed;
    }
  }
}

extern "C" __global__ void launchlab_compare(Comparison job, Tally* tally) {
  unsigned passed = 0, unchecked = 0;
  switch (job.type) {  // in the order of ElementType
    case 0: compare<signed char, unsigned char>(job, passed, unchecked); break;
    case 1: compare<unsigned char, unsigned char>(job, passed, unchecked); break;
    case 2: compare<short, unsigned short>(job, passed, unchecked); break;
    case 3: compare<unsigned short, unsigned short>(job, passed, unchecked); break;
    case 4: compare<int, unsigned>(job, passed, unchecked); break;
    case 5: compare<unsigned, unsigned>(job, passed, unchecked); break;
    case 6: compare<long long, Bits>(job, passed, unchecked); break;
    case 7: compare<Bits, Bits>(job, passed, unchecked); break;
    case 8: compare<Half, unsigned short>(job, passed, unchecked); break;
    case 9: compare<float, unsigned>(job, passed, unchecked); break;
    case 10: compare<double, Bits>(job, passed, unchecked); break;
  }
  for (int distance = 16; distance > 0; distance /= 2) {
    passed += __shfl_down_sync(~0u, passed, distance);
    unchecked += __shfl_down_sync(~0u, unchecked, distance);
  }
  if (threadIdx.x % 32 != 0) return;
  if (passed != 0) atomicAdd(&tally->passed, Bits(passed));
  if (unchecked != 0) atomicAdd(&tally->unchecked, Bits(unchecked));
}
