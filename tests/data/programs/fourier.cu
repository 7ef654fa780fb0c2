// A library of NVIDIA's own, which looks for the driver by itself.
#include <cufft.h>

int main() {
  cufftHandle plan;
  return cufftPlan1d(&plan, 16, CUFFT_C2C, 1);
}
